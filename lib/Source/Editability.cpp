//===- Editability.cpp - Which sites may be edited ------------------------===//

#include "Editability.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace gpurw {

static constexpr llvm::StringLiteral fixedType = "its type has to stay";

Editability::Editability(const SourceUnit &unit)
    : unit(unit), file(unit.context), inventory(unit) {
  for (const auto &[function, contents] : inventory.functions)
    if (unit.reached.contains(function))
      functions[function].obstacle = findObstacle(function);
  findSharedFunctions();
  checkCalls();

  constraints.hasIntrinsics = unit.context.getLangOpts().CUDA;
  for (const auto &[function, contents] : inventory.functions) {
    StringRef obstacle = functions.contains(function)
                             ? functions[function].obstacle
                             : "it is outside the kernels' own text";
    if (obstacle.empty()) {
      addVariables(function, contents);
      for (const Expr *expression : contents.expressions)
        addExpression(expression);
      continue;
    }
    auto forbid = [&](const void *node) {
      // A pattern shares with its instantiations what does not depend on them.
      if (SiteId site = unit.sites.get(node);
          site && !(function && function->isTemplated()))
        constraints.uneditable[site] = obstacle;
    };
    llvm::for_each(contents.expressions, forbid);
    llvm::for_each(contents.variables, forbid);
    forbid(function);
  }
}

bool Editability::canRetype(const VarDecl *variable,
                            const FunctionDecl *function) const {
  QualType type = variable->getType();
  if (inventory.pinned.contains(variable) || type.isVolatileQualified() ||
      !file.isWritten(variable->getLocation()) ||
      file.isInSkippedText(variable->getName(), unit.skippedRanges,
                           file.getExpandedSpan(function->getSourceRange())))
    return false;
  if (auto *parameter = dyn_cast<ParmVarDecl>(variable)) {
    unsigned index = parameter->getFunctionScopeIndex();
    return !functions.lookup(function).keepsSignature &&
           !parameter->hasDefaultArg() &&
           parameter->getDeclContext() == function &&
           llvm::all_of(
               function->redecls(), [&](const FunctionDecl *declaration) {
                 return !file.isWritten(declaration->getLocation()) ||
                        (index < declaration->getNumParams() &&
                         file.findTypeSpan(declaration->getParamDecl(index)));
               });
  }
  // Clang puts a constant's value in place of its uses, which the plan then
  // cannot tell from literals.
  const Expr *initializer = variable->getInit();
  if (initializer &&
      (!file.hasSpan(initializer) ||
       (type.isConstQualified() && initializer->isEvaluatable(unit.context))))
    return false;
  // The elements of a constant list are copied in without passing a mark.
  if (initializer && type->isArrayType() &&
      initializer->isConstantInitializer(unit.context, false))
    return false;
  return type->getContainedAutoType() || file.findTypeSpan(variable);
}

void Editability::addVariables(const FunctionDecl *function,
                               const Contents &contents) {
  for (const VarDecl *variable : contents.variables) {
    SiteId site = unit.sites.get(variable);
    if (!canRetype(variable, function))
      constraints.uneditable[site] = fixedType;
    if (unit.context.getBaseElementType(variable->getType())
            ->isUnsignedIntegerType())
      constraints.unsignedSites.insert(site);
  }
  for (const DeclStmt *statement : contents.sharedDeclarations) {
    auto sites =
        llvm::map_to_vector(statement->decls(), [&](const Decl *declarator) {
          return unit.sites.get(declarator);
        });
    bool allEditable = llvm::none_of(sites, [&](SiteId site) {
      return site == noSite || constraints.uneditable.contains(site);
    });
    for (SiteId site : sites) {
      if (allEditable)
        constraints.ties.emplace_back(sites.front(), site);
      else if (site != noSite)
        constraints.uneditable[site] = fixedType;
    }
  }
  if (SiteId result = unit.sites.get(function))
    if (functions[function].keepsSignature ||
        llvm::any_of(function->redecls(), [&](const FunctionDecl *declaration) {
          return file.isWritten(declaration->getLocation()) &&
                 !file.findReturnTypeSpan(declaration);
        }))
      constraints.uneditable[result] = fixedType;
}

StringRef Editability::findObstacle(const Expr *expression) const {
  if (inventory.outOfReach.contains(expression))
    return "it is in an initialiser, or its result is used as a reference";
  SmallVector<const Stmt *> parts(expression->children());
  if (!file.isWritten(expression->getExprLoc()) ||
      !llvm::all_of(parts, [&](const Stmt *part) {
        return isa<CXXDefaultArgExpr>(part) || file.hasSpan(part);
      }))
    return "it is in a macro";
  for (const Stmt *part : parts) {
    const Expr *written = getWritten(cast<Expr>(part));
    if (auto *implicit = dyn_cast<ImplicitCastExpr>(written);
        implicit && implicit->getCastKind() == CK_UserDefinedConversion)
      return "an operand is converted from a class";
    if (auto *callee = dyn_cast<DeclRefExpr>(written->IgnoreImpCasts());
        callee && isa<FunctionDecl>(callee->getDecl()) &&
        callee->hasExplicitTemplateArgs())
      return "the call names its types";
  }
  return "";
}

/// `sincos` and `modf` have the type of the variables that they write to.
/// Returns the obstacle that the call then has.
StringRef Editability::tieResults(const CallExpr *call, StringRef obstacle) {
  const MathFunction *function = getMathFunction(call);
  if (!function || !isDouble(getMathType(call)))
    return obstacle;
  SmallVector<SiteId, 2> results;
  for (auto [kind, argument] :
       llvm::zip(function->parameters, call->arguments())) {
    if (kind != 'F')
      continue;
    const DeclRefExpr *use = getAddressedVariable(argument);
    results.push_back(use ? unit.sites.get(use->getDecl()) : noSite);
    if (results.back() == noSite ||
        constraints.uneditable.contains(results.back()))
      obstacle = "it writes to a value whose type has to stay";
  }
  for (SiteId variable : results)
    if (variable != noSite)
      constraints.ties.emplace_back(unit.sites.get(call), variable);
  if (!obstacle.empty() && !results.empty())
    constraints.pinned.insert(unit.sites.get(call));
  return obstacle;
}

void Editability::addExpression(const Expr *expression) {
  SiteId site = unit.sites.get(expression);
  QualType type = expression->getType();
  const Expr *updated = nullptr;
  if (auto *compound = dyn_cast<CompoundAssignOperator>(expression)) {
    type = compound->getComputationLHSType();
    updated = compound->getLHS();
  } else if (auto *binary = dyn_cast<BinaryOperator>(expression)) {
    type = binary->getLHS()->getType();
  } else if (auto *unary = dyn_cast<UnaryOperator>(expression);
             unary && unary->isIncrementDecrementOp()) {
    updated = unary->getSubExpr();
  }
  if (type->isUnsignedIntegerType())
    constraints.unsignedSites.insert(site);

  StringRef obstacle = findObstacle(expression);
  if (auto *call = dyn_cast<CallExpr>(expression))
    obstacle = tieResults(call, obstacle);
  if (auto *op = dyn_cast<BinaryOperator>(expression);
      op && getRootDivisor(op) && findObstacle(getRootDivisor(op)).empty())
    constraints.rootDivisions.insert(site);
  // `x += y` is computed in the type of `x` if that is wide.
  if (updated && unit.context.getTypeSize(updated->getType()) == 64) {
    const DeclRefExpr *use = getAccessedVariable(updated);
    SiteId variable = use ? unit.sites.get(use->getDecl()) : noSite;
    if (variable == noSite || constraints.uneditable.contains(variable))
      obstacle = "it updates a value whose type has to stay";
    else if (obstacle.empty())
      constraints.ties.emplace_back(site, variable);
  }
  if (!obstacle.empty())
    constraints.uneditable[site] = obstacle;
}

} // namespace gpurw
