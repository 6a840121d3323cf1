//===- Sites.cpp - Numbers the parts of a parsed file ---------------------===//

#include "gpu-rewrite/Source/Sites.h"
#include "Overloads.h"
#include "SourceText.h"
#include "Syntax.h"
#include "UserCodeVisitor.h"
#include "Vectors.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace gpurw {

bool isDouble(QualType type) {
  return type->isSpecificBuiltinType(BuiltinType::Double);
}

bool isWideInteger(QualType type, const ASTContext &context) {
  return type->isBuiltinType() && type->isIntegerType() &&
         context.getTypeSize(type) == 64;
}

static bool isFloatOrDouble(QualType type) {
  return isDouble(type) || type->isSpecificBuiltinType(BuiltinType::Float);
}

/// The name of a function from a system header that `call` calls directly.
static StringRef getLibraryName(const CallExpr *call) {
  const FunctionDecl *callee = call->getDirectCallee();
  if (call->getStmtClass() != Stmt::CallExprClass || !callee ||
      !callee->getIdentifier())
    return "";
  const SourceManager &sources = callee->getASTContext().getSourceManager();
  bool isLibrary = callee->getBuiltinID() != 0 ||
                   sources.isInSystemHeader(callee->getLocation());
  const DeclContext *scope = callee->getDeclContext()->getRedeclContext();
  return isLibrary && (scope->isTranslationUnit() || scope->isStdNamespace())
             ? callee->getName()
             : "";
}

const MathFunction *getMathFunction(const CallExpr *call) {
  const MathFunction *function = findMathFunctionInSource(getLibraryName(call));
  if (!function || function->family == MathFamily::Pointer ||
      call->getNumArgs() != function->parameters.size())
    return nullptr;
  for (auto [kind, argument] :
       llvm::zip(function->parameters, call->arguments()))
    if (llvm::isUpper(kind) ? !argument->getType()->isPointerType()
                            : !argument->getType()->isRealType())
      return nullptr;
  return isFloatOrDouble(function->result == 'f' ? call->getType()
                                                 : call->getArg(0)->getType())
             ? function
             : nullptr;
}

QualType getMathType(const CallExpr *call) {
  return call->getType()->isRealFloatingType() ? call->getType()
                                               : call->getArg(0)->getType();
}

bool isDoubleShuffle(const CallExpr *call) {
  return getLibraryName(call).starts_with("__shfl") &&
         isDouble(call->getType());
}

class SiteFinder : public UserCodeVisitor {
public:
  SiteFinder(ASTContext &context, SiteTable &table, const EditScope *scope)
      : UserCodeVisitor(context), table(table), scope(scope) {}

  bool VisitBinaryOperator(BinaryOperator *op) override {
    if (op->isInstantiationDependent() || op->getOpcode() == BO_Assign ||
        op->isCommaOp() || op->isLogicalOp() || op->isPtrMemOp())
      return true;
    auto *compound = dyn_cast<CompoundAssignOperator>(op);
    QualType type =
        compound ? compound->getComputationLHSType() : op->getLHS()->getType();
    bool divides = op->getOpcode() == BO_Div && isFloatOrDouble(type);
    if ((isWide(type) || divides) && op->getRHS()->getType()->isRealType())
      add(op, nullptr, op->getOperatorLoc());
    return true;
  }

  bool VisitUnaryOperator(UnaryOperator *op) override {
    if (!op->isInstantiationDependent() &&
        (op->isIncrementDecrementOp()
             ? isWide(op->getType())
             : op->getOpcode() == UO_Minus && isDouble(op->getType())))
      add(op, nullptr, op->getOperatorLoc());
    return true;
  }

  bool VisitCallExpr(CallExpr *call) override {
    if (!call->isInstantiationDependent() &&
        (getMathFunction(call) || isDoubleShuffle(call) ||
         (scope && hasFloatForm(call) &&
          isInLibrary(call->getDirectCallee()->getLocation()))))
      add(call, nullptr, call->getBeginLoc());
    return true;
  }

  bool VisitVarDecl(VarDecl *variable) override {
    if (variable->hasLocalStorage() && !variable->isImplicit() &&
        !variable->isTemplated() && !variable->getType()->isDependentType() &&
        (isWide(context.getBaseElementType(variable->getType())) ||
         (scope &&
          (countDoubles(variable->getType()) > 0 ||
           (isa<ParmVarDecl>(variable) && isDouble(getNumberType(variable)))))))
      add(nullptr, variable, variable->getLocation());
    return true;
  }

  bool VisitFunctionDecl(FunctionDecl *function) override {
    if (function->doesThisDeclarationHaveABody() && !function->isTemplated() &&
        (scope || !isLambdaCallOperator(function)) &&
        (isDouble(function->getReturnType()) ||
         (scope && countDoubles(function->getReturnType()) > 0)))
      add(nullptr, function, function->getLocation());
    return true;
  }

private:
  bool isWide(QualType type) const {
    return isDouble(type) || isWideInteger(type, context);
  }

  bool isInLibrary(SourceLocation location) {
    const SourceManager &sources = context.getSourceManager();
    FileID file = sources.getFileID(sources.getExpansionLoc(location));
    auto [entry, isNew] = libraries.try_emplace(file);
    if (isNew)
      entry->second = sources.isInSystemHeader(location) ||
                      scope->isLibrary(getRealPath(sources, file));
    return entry->second;
  }

  void add(Expr *expression, Decl *declaration, SourceLocation location) {
    if (scope && isInLibrary(location))
      return;
    const void *node =
        expression ? static_cast<void *>(expression) : declaration;
    PresumedLoc position = context.getSourceManager().getPresumedLoc(location);
    if (position.isValid() &&
        table.ids.try_emplace(node, table.base + table.sites.size() + 1).second)
      table.sites.push_back(
          {expression,
           declaration,
           {position.getFilename(), position.getLine(), position.getColumn()}});
  }

  SiteTable &table;
  const EditScope *scope;
  llvm::DenseMap<FileID, bool> libraries;
};

void SiteTable::number(ASTContext &context, const EditScope *scope) {
  SiteFinder(context, *this, scope).visitUserCode();
  for (auto [index, site] : llvm::enumerate(sites)) {
    auto *variable = dyn_cast_if_present<VarDecl>(site.declaration);
    if (!variable || variable->getType()->isPointerType())
      continue;
    SiteId id = getSiteOfLine(index + 1);
    StringRef prefix = siteAnnotationPrefix;
    if (variable->getType()->isReferenceType()) {
      if (!variable->getType()->getPointeeType().isConstQualified())
        continue;
      // Its reads are marked like those of a promised range.
      prefix = rangeAnnotationPrefix;
      rangeLines[id] = {};
    }
    variable->addAttr(AnnotateAttr::CreateImplicit(
        context, (prefix + Twine(id)).str(), nullptr, 0));
  }
}

SiteId SiteTable::addRange(VarDecl *variable, LineRange lines) {
  ASTContext &context = variable->getASTContext();
  PresumedLoc position =
      context.getSourceManager().getPresumedLoc(variable->getLocation());
  sites.push_back(
      {nullptr,
       nullptr,
       {position.getFilename(), position.getLine(), position.getColumn()}});
  SiteId site = getSiteOfLine(sites.size());
  rangeLines[site] = std::move(lines);
  variable->addAttr(AnnotateAttr::CreateImplicit(
      context, (rangeAnnotationPrefix + Twine(site)).str(), nullptr, 0));
  return site;
}

static void setCallee(CallExpr *call, Expr *callee) {
  call->setCallee(callee);
  // A call caches where it begins, and this is what refreshes the cache.
  call->setUsesMemberSyntax(call->usesMemberSyntax());
}

/// Moves the operator of `expression` to `location` and returns where it was.
static SourceLocation moveOperator(Expr *expression, SourceLocation location) {
  SourceLocation old = expression->getExprLoc();
  if (auto *binary = dyn_cast<BinaryOperator>(expression))
    binary->setOperatorLoc(location);
  else
    cast<UnaryOperator>(expression)->setOperatorLoc(location);
  return old;
}

void SiteTable::withSyntheticLocations(
    ASTContext &context, llvm::function_ref<void()> generate) const {
  SourceManager &sources = context.getSourceManager();
  SourceLocation start = sources.getLocForStartOfFile(
      sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(
          std::string(sites.size() + 1, '\n'), siteFileName)));

  std::vector<SourceLocation> real(sites.size());
  for (auto [index, site] : llvm::enumerate(sites)) {
    SourceLocation line = start.getLocWithOffset(static_cast<int>(index));
    // A call is where its callee begins, so it gets parentheses that we place.
    if (auto *call = dyn_cast_if_present<CallExpr>(site.expression))
      setCallee(call, new (context) ParenExpr(line, line, call->getCallee()));
    else if (site.expression)
      real[index] = moveOperator(site.expression, line);
  }
  generate();
  for (auto [index, site] : llvm::enumerate(sites)) {
    if (auto *call = dyn_cast_if_present<CallExpr>(site.expression))
      setCallee(call, cast<ParenExpr>(call->getCallee())->getSubExpr());
    else if (site.expression)
      moveOperator(site.expression, real[index]);
  }
}

} // namespace gpurw
