//===- Syntax.cpp - Questions about syntax --------------------------------===//

#include "Syntax.h"
#include "Vectors.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace gpurw {

const Expr *getWritten(const Expr *expression) {
  while (true) {
    auto *implicit = dyn_cast<ImplicitCastExpr>(expression);
    if (implicit && implicit->getSubExpr()->getType()->isRealType() &&
        implicit->getCastKind() != CK_UserDefinedConversion)
      expression = implicit->getSubExpr();
    else if (auto *full = dyn_cast<FullExpr>(expression))
      expression = full->getSubExpr();
    else if (auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expression))
      expression = temporary->getSubExpr();
    else
      return expression;
  }
}

/// The array, or the parameter, that `pointer` is.
static const DeclRefExpr *getBase(const Expr *pointer) {
  pointer = pointer->IgnoreParenImpCasts();
  auto *use = dyn_cast<DeclRefExpr>(pointer);
  if (use && isa<ParmVarDecl>(use->getDecl()))
    return use;
  return pointer->getType()->isArrayType() ? getAccessedVariable(pointer)
                                           : nullptr;
}

const DeclRefExpr *getAccessedVariable(const Expr *expression) {
  expression = expression->IgnoreParens();
  if (auto *element = dyn_cast<ArraySubscriptExpr>(expression))
    return getBase(element->getBase());
  if (auto *member = dyn_cast<MemberExpr>(expression)) {
    auto *vector = dyn_cast<DeclRefExpr>(member->getBase()->IgnoreParens());
    return vector && countDoubles(vector->getType()) > 0 &&
                   isDouble(member->getType())
               ? getAccessedVariable(vector)
               : nullptr;
  }
  if (auto *op = dyn_cast<UnaryOperator>(expression);
      op && op->getOpcode() == UO_Deref)
    return getBase(op->getSubExpr());
  auto *use = dyn_cast<DeclRefExpr>(expression);
  return use && isa<VarDecl>(use->getDecl()) && !use->getType()->isPointerType()
             ? use
             : nullptr;
}

const DeclRefExpr *getAddressedVariable(const Expr *argument) {
  auto *address = dyn_cast<UnaryOperator>(argument->IgnoreParenImpCasts());
  return address && address->getOpcode() == UO_AddrOf
             ? getAccessedVariable(address->getSubExpr())
             : getBase(argument);
}

QualType getNumberType(const VarDecl *variable) {
  QualType type = variable->getType().getNonReferenceType();
  if (countDoubles(variable->getType()) > 0)
    return variable->getASTContext().DoubleTy;
  return variable->getASTContext().getBaseElementType(
      type->isPointerType() ? type->getPointeeType() : type);
}

bool isDoubleConstant(const VarDecl *variable) {
  ASTContext &context = variable->getASTContext();
  QualType type = context.getBaseElementType(variable->getType());
  const Expr *initializer = variable->getInit();
  return isDouble(type) && variable->getType().isConstant(context) &&
         !type.isVolatileQualified() && !isa<ParmVarDecl>(variable) &&
         initializer && !initializer->isInstantiationDependent() &&
         initializer->isConstantInitializer(context, /*ForRef=*/false);
}

bool isLiteralArithmetic(const Expr *expression) {
  expression = getWritten(expression);
  return isa<FloatingLiteral, IntegerLiteral, ParenExpr, UnaryOperator,
             BinaryOperator>(expression) &&
         llvm::all_of(expression->children(), [](const Stmt *part) {
           return isLiteralArithmetic(cast<Expr>(part));
         });
}

const CallExpr *getRootDivisor(const BinaryOperator *op) {
  auto *call = dyn_cast<CallExpr>(getWritten(op->getRHS()));
  const MathFunction *function = call ? getMathFunction(call) : nullptr;
  return op->getOpcode() == BO_Div && function && function->name == "sqrt"
             ? call
             : nullptr;
}

SourceLocation getNameLocation(const Expr *reference) {
  auto *name = dyn_cast<DeclRefExpr>(reference);
  return name ? name->getLocation() : reference->getExprLoc();
}

ArrayRef<const Expr *> getArguments(const CallExpr *call) {
  auto *method = dyn_cast_if_present<CXXMethodDecl>(call->getDirectCallee());
  return ArrayRef(call->getArgs(), call->getNumArgs())
      .drop_front(isa<CXXOperatorCallExpr>(call) && method &&
                  !method->isExplicitObjectMemberFunction());
}

SourcePosition getCallPosition(const Expr *call, const ASTContext &context) {
  const SourceManager &sources = context.getSourceManager();
  PresumedLoc position =
      sources.getPresumedLoc(sources.getFileLoc(call->getExprLoc()));
  if (position.isInvalid())
    return {};
  return {position.getFilename(), position.getLine(), position.getColumn()};
}

bool isConstantCall(const CallExpr *call, const ASTContext &context) {
  const FunctionDecl *callee = call->getDirectCallee();
  return callee && callee->isConstexpr() && !call->isInstantiationDependent() &&
         call->isCXX11ConstantExpr(context);
}

const FunctionDecl *getPattern(const FunctionDecl *function) {
  const FunctionDecl *pattern = function->getTemplateInstantiationPattern();
  return pattern ? pattern : function;
}

bool hasDeducedResult(const FunctionDecl *function) {
  FunctionTypeLoc type = function->getFunctionTypeLoc();
  return function->getDeclaredReturnType()->getContainedAutoType() ||
         (isLambdaCallOperator(function) &&
          (!type || type.getReturnLoc().getBeginLoc().isInvalid() ||
           !type.getTypePtr()
                ->castAs<FunctionProtoType>()
                ->hasTrailingReturn()));
}

bool isAllZero(const Expr *initializer, const ASTContext &context) {
  if (auto *list = dyn_cast<InitListExpr>(initializer))
    return llvm::all_of(list->inits(), [&](const Expr *element) {
      return isAllZero(element, context);
    });
  llvm::APFloat value(0.0);
  return isa<ImplicitValueInitExpr>(initializer) ||
         (initializer->EvaluateAsFloat(value, context) && value.isZero());
}

bool runsOnHost(const FunctionDecl *function) {
  return !function->hasAttr<CUDAGlobalAttr>() &&
         (!function->hasAttr<CUDADeviceAttr>() ||
          function->hasAttr<CUDAHostAttr>());
}

bool mayBeReadAsC(const FunctionDecl *function, StringRef path) {
  return path.ends_with(".h") && !getPattern(function)->isTemplated() &&
         function->getDeclContext()->getRedeclContext()->isTranslationUnit();
}

std::string spellAsFloat(StringRef spelling, llvm::APFloat value) {
  bool losesDigits = false;
  value.convert(llvm::APFloat::IEEEsingle(), llvm::APFloat::rmNearestTiesToEven,
                &losesDigits);
  llvm::APFloat reread(llvm::APFloat::IEEEsingle());
  std::string digits = spelling.str();
  llvm::erase(digits, '\'');
  if (!llvm::errorToBool(
          reread.convertFromString(digits, llvm::APFloat::rmNearestTiesToEven)
              .takeError()) &&
      reread.bitwiseIsEqual(value))
    return (spelling + "f").str();
  llvm::SmallString<24> exact;
  value.toString(exact, /*FormatPrecision=*/9, /*FormatMaxPadding=*/0,
                 /*TruncateZero=*/false);
  return (exact + "f").str();
}

} // namespace gpurw
