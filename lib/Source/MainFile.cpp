//===- MainFile.cpp - From syntax to bytes of the main file ---------------===//

#include "MainFile.h"
#include "gpu-rewrite/Source/Sites.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace gpurw {

MainFile::MainFile(const ASTContext &context)
    : context(context), text(context.getSourceManager().getBufferData(
                            context.getSourceManager().getMainFileID())) {}

bool MainFile::isWritten(SourceLocation location) const {
  return location.isValid() && location.isFileID() &&
         context.getSourceManager().isWrittenInMainFile(location);
}

std::optional<Span> MainFile::findSpan(SourceRange range) const {
  const SourceManager &sources = context.getSourceManager();
  CharSourceRange bytes = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(range), sources, context.getLangOpts());
  if (bytes.isInvalid() || !isWritten(bytes.getBegin()))
    return std::nullopt;
  Span span{sources.getFileOffset(bytes.getBegin()),
            sources.getFileOffset(bytes.getEnd())};
  // A macro's argument may be expanded many times, or with more around it.
  return span == getExpandedSpan(range) ? std::optional(span) : std::nullopt;
}

Span MainFile::getExpandedSpan(SourceRange range) const {
  const SourceManager &sources = context.getSourceManager();
  CharSourceRange bytes = Lexer::getAsCharRange(
      sources.getExpansionRange(range), sources, context.getLangOpts());
  return {sources.getFileOffset(bytes.getBegin()),
          sources.getFileOffset(bytes.getEnd())};
}

std::optional<Span> MainFile::findTypeSpan(TypeLoc type) const {
  type = type.getUnqualifiedLoc();
  while (auto array = type.getAs<ArrayTypeLoc>())
    type = array.getElementLoc().getUnqualifiedLoc();
  // A typedef may hide an array or a qualifier that replacing it would lose.
  QualType named = type.getType().getCanonicalType();
  std::optional<Span> span = findSpan(type.getSourceRange());
  if (!span || !named->isBuiltinType() || named.hasQualifiers() ||
      getText(*span).contains("const"))
    return std::nullopt;
  return span;
}

std::optional<Span> MainFile::findTypeSpan(const VarDecl *variable) const {
  TypeSourceInfo *written = variable->getTypeSourceInfo();
  return written ? findTypeSpan(written->getTypeLoc()) : std::nullopt;
}

std::optional<Span>
MainFile::findReturnTypeSpan(const FunctionDecl *function) const {
  FunctionTypeLoc type = function->getFunctionTypeLoc();
  if (!type || function->getDeclaredReturnType()->getContainedAutoType())
    return std::nullopt;
  return findTypeSpan(type.getReturnLoc());
}

bool MainFile::isInSkippedText(StringRef name, ArrayRef<SourceRange> skipped,
                               Span within) const {
  for (SourceRange range : skipped) {
    Span span = getExpandedSpan(range);
    StringRef rest = getText(
        {std::max(span.begin, within.begin), std::min(span.end, within.end)});
    auto isPartOfName = [](char c) { return isAsciiIdentifierContinue(c); };
    while (!rest.empty()) {
      StringRef word = rest.take_while(isPartOfName);
      if (!word.empty() && word == name)
        return true;
      rest = rest.drop_front(std::max<size_t>(word.size(), 1));
    }
  }
  return false;
}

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

const DeclRefExpr *getAccessedVariable(const Expr *expression) {
  expression = expression->IgnoreParens();
  while (auto *element = dyn_cast<ArraySubscriptExpr>(expression)) {
    expression = element->getBase()->IgnoreParenImpCasts();
    if (!expression->getType()->isArrayType())
      return nullptr;
  }
  auto *use = dyn_cast<DeclRefExpr>(expression);
  return use && isa<VarDecl>(use->getDecl()) ? use : nullptr;
}

const DeclRefExpr *getAddressedVariable(const Expr *argument) {
  auto *address = dyn_cast<UnaryOperator>(argument->IgnoreParenImpCasts());
  return address && address->getOpcode() == UO_AddrOf
             ? getAccessedVariable(address->getSubExpr())
             : nullptr;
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

bool hasFloatOverload(const FunctionDecl *function) {
  return function->getPrimaryTemplate() ||
         llvm::any_of(
             function->getDeclContext()->getRedeclContext()->lookup(
                 function->getDeclName()),
             [](const NamedDecl *other) {
               auto *overload =
                   dyn_cast<FunctionDecl>(other->getUnderlyingDecl());
               return overload &&
                      llvm::any_of(
                          overload->parameters(),
                          [](const ParmVarDecl *parameter) {
                            return parameter->getType()->isSpecificBuiltinType(
                                BuiltinType::Float);
                          });
             });
}

bool isOverloaded(const FunctionDecl *function) {
  const DeclContext *scope = function->getDeclContext()->getRedeclContext();
  if (function->getPrimaryTemplate() || !function->getIdentifier())
    return true;
  // An outer scope's function may come in through the arguments or a directive.
  for (; scope; scope = scope->getParent())
    if (!scope->isTransparentContext() && !scope->isFunctionOrMethod())
      for (const NamedDecl *other : scope->lookup(function->getDeclName()))
        if (other->getUnderlyingDecl()->getCanonicalDecl() !=
            function->getCanonicalDecl())
          return true;
  return false;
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
