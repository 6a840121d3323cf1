//===- Inventory.cpp - What each function contains ------------------------===//

#include "Inventory.h"
#include "Syntax.h"
#include "UserCodeVisitor.h"
#include "clang/AST/ASTLambda.h"

#include "Vectors.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw {

const FunctionDecl *identify(const FunctionDecl *function) {
  const FunctionDecl *definition = function->getDefinition();
  return definition ? definition : function->getCanonicalDecl();
}

bool leadsToDoubles(const ParmVarDecl *parameter) {
  return parameter->getType()->isPointerOrReferenceType() &&
         isDouble(getNumberType(parameter));
}

const DeclRefExpr *getAliasedVariable(const Expr *argument,
                                      const ParmVarDecl *parameter) {
  return parameter->getType()->isPointerType()
             ? getAddressedVariable(argument)
             : getAccessedVariable(argument->IgnoreParenImpCasts());
}

namespace {

class Collector : public UserCodeVisitor {
public:
  Collector(const SourceUnit &unit, Inventory &inventory)
      : UserCodeVisitor(unit.context), unit(unit), inventory(inventory) {}

  void run() {
    getContents();
    visitUserCode();
    for (const auto &[variable, uses] : inventory.uses)
      if (!llvm::all_of(uses, [&](const Expr *use) {
            // What may be done with a whole vector is for its links to say.
            return understood.contains(use) ||
                   (countDoubles(use->getType()) > 0 && !members.contains(use));
          }))
        inventory.pinned.insert(variable);
    for (const CallExpr *call : referenceCalls)
      if (!understood.contains(call))
        inventory.outOfReach.insert(call);
  }

  bool TraverseDecl(Decl *declaration) override {
    auto *function = dyn_cast_if_present<FunctionDecl>(declaration);
    if (!function || !function->doesThisDeclarationHaveABody())
      return UserCodeVisitor::TraverseDecl(declaration);
    llvm::SaveAndRestore outerFunction(
        outer, part == Part::Elsewhere ? nullptr : current);
    llvm::SaveAndRestore inFunction(
        current, static_cast<const FunctionDecl *>(function));
    llvm::SaveAndRestore inSignature(part, Part::Elsewhere);
    return UserCodeVisitor::TraverseDecl(declaration);
  }

  bool TraverseCompoundStmt(CompoundStmt *block) override {
    inventory.blockDeclarations.insert_range(
        llvm::make_filter_range(block->body(), llvm::IsaPred<DeclStmt>));
    llvm::SaveAndRestore inBody(
        part, current && block == current->getBody() ? Part::Body : part);
    return UserCodeVisitor::TraverseCompoundStmt(block);
  }

  bool
  TraverseConstructorInitializer(CXXCtorInitializer *initializer) override {
    llvm::SaveAndRestore before(
        part, initializer->isWritten() ? Part::BeforeBody : Part::Elsewhere);
    return UserCodeVisitor::TraverseConstructorInitializer(initializer);
  }

  bool TraverseCXXDefaultArgExpr(CXXDefaultArgExpr *argument) override {
    llvm::SaveAndRestore elsewhere(part, Part::Elsewhere);
    return UserCodeVisitor::TraverseCXXDefaultArgExpr(argument);
  }

  bool TraverseCXXDefaultInitExpr(CXXDefaultInitExpr *initializer) override {
    llvm::SaveAndRestore elsewhere(part, Part::Elsewhere);
    return UserCodeVisitor::TraverseCXXDefaultInitExpr(initializer);
  }

  bool VisitFunctionDecl(FunctionDecl *function) override {
    if (function == current)
      getContents().owner = isLambdaCallOperator(function) ? outer : nullptr;
    else if (!function->isImplicit() && !function->isTemplated() &&
             !function->isTemplateInstantiation())
      inventory.functions[identify(function)];
    return true;
  }

  bool VisitNamedDecl(NamedDecl *declaration) override {
    if (declaration->getIdentifier() && !declaration->isImplicit())
      inventory.declaredNames.insert(declaration->getName());
    return true;
  }

  bool VisitVarDecl(VarDecl *variable) override {
    if (unit.sites.get(variable) && current &&
        variable->getDeclContext() == current)
      getContents().variables.push_back(variable);
    if (variable->isCXXForRangeDecl() || variable->isInitCapture())
      inventory.pinned.insert(variable);
    if (variable->isLocalVarDecl() && variable->getInit())
      if (auto *lambda = dyn_cast<LambdaExpr>(
              variable->getInit()->IgnoreUnlessSpelledInSource());
          lambda &&
          variable->getType()->getAsCXXRecordDecl() == lambda->getLambdaClass())
        inventory.localLambdas.insert(lambda->getCallOperator());
    return true;
  }

  bool VisitDeclStmt(DeclStmt *statement) override {
    if (!statement->isSingleDecl())
      getContents().sharedDeclarations.push_back(statement);
    return true;
  }

  bool VisitExpr(Expr *expression) override {
    if (unit.sites.get(expression)) {
      getContents().expressions.insert({expression, part});
      if (part == Part::Elsewhere)
        inventory.outOfReach.insert(expression);
    }
    return true;
  }

  bool VisitImplicitCastExpr(ImplicitCastExpr *cast) override {
    if (cast->getCastKind() == CK_LValueToRValue)
      noteRead(cast->getSubExpr());
    return true;
  }

  bool VisitBinaryOperator(BinaryOperator *op) override {
    if (op->isAssignmentOp())
      understood.insert(getAccessedVariable(op->getLHS()));
    return true;
  }

  bool VisitUnaryOperator(UnaryOperator *op) override {
    if (op->isIncrementDecrementOp())
      understood.insert(getAccessedVariable(op->getSubExpr()));
    return true;
  }

  /// The plan does not see what a mutable lambda does to its copies.
  bool VisitLambdaExpr(LambdaExpr *lambda) override {
    if (!lambda->isGenericLambda() && !lambda->isMutable())
      for (auto [capture, value] :
           llvm::zip(lambda->captures(), lambda->capture_inits()))
        if (value && !lambda->isInitCapture(&capture))
          understood.insert(value->IgnoreImpCasts());
    return true;
  }

  bool VisitCallExpr(CallExpr *call) override;
  bool VisitDeclRefExpr(DeclRefExpr *use) override;

  bool VisitMemberExpr(MemberExpr *member) override {
    members.insert(getAccessedVariable(member));
    noteFunction(member->getMemberDecl(), member,
                 member->isNonOdrUse() != NOUR_Unevaluated);
    return true;
  }

  bool VisitCXXConstructExpr(CXXConstructExpr *construction) override {
    noteFunction(construction->getConstructor(), construction,
                 /*isEvaluated=*/true);
    return true;
  }

  bool VisitOverloadExpr(OverloadExpr *overloads) override {
    for (NamedDecl *candidate : overloads->decls())
      noteFunction(candidate->getUnderlyingDecl()->getAsFunction(), overloads,
                   /*isEvaluated=*/false);
    return true;
  }

private:
  Contents &getContents() { return inventory.functions[current]; }
  void noteRead(const Expr *read);
  void noteFunction(const Decl *named, const Expr *name, bool isEvaluated);

  const SourceUnit &unit;
  Inventory &inventory;
  llvm::DenseSet<const DeclRefExpr *> listed;
  const FunctionDecl *current = nullptr;
  const FunctionDecl *outer = nullptr;
  Part part = Part::Elsewhere;
  llvm::DenseMap<const Expr *, const CallExpr *> callOfName;
  /// The uses of variables, and the calls, that would do with another type.
  llvm::DenseSet<const Expr *> understood;
  llvm::DenseSet<const Expr *> members;
  std::vector<const CallExpr *> referenceCalls;
};

} // namespace

bool Collector::VisitCallExpr(CallExpr *call) {
  callOfName[call->getCallee()->IgnoreParenImpCasts()] = call;
  if (unit.sites.get(call) && call->isGLValue())
    referenceCalls.push_back(call);
  for (const Expr *argument : call->arguments())
    if (auto *lambda =
            dyn_cast<LambdaExpr>(argument->IgnoreUnlessSpelledInSource()))
      inventory.argumentLambdas.insert(lambda->getCallOperator());

  const FunctionDecl *callee = call->getDirectCallee();
  if (!callee)
    return true;
  if (auto *launch = dyn_cast<CUDAKernelCallExpr>(call))
    inventory.launches[identify(callee)].push_back(launch);
  if (isa<CXXOperatorCallExpr>(call) && isLambdaCallOperator(callee))
    understood.insert(call->getArg(0)->IgnoreParenImpCasts());
  // The variables of these calls are linked to the parameters or to the call.
  bool isMath =
      unit.sites.get(call) && getMathFunction(call) && !call->isGLValue();
  if (isMath ||
      (!callee->isImplicit() && !callee->getBuiltinID() &&
       !context.getSourceManager().isInSystemHeader(callee->getLocation())))
    for (auto [parameter, argument] :
         llvm::zip(callee->parameters(), getArguments(call)))
      if (leadsToDoubles(parameter))
        understood.insert(getAliasedVariable(argument, parameter));
  return true;
}

bool Collector::VisitDeclRefExpr(DeclRefExpr *use) {
  bool isEvaluated = use->isNonOdrUse() != NOUR_Unevaluated;
  noteFunction(use->getDecl(), use, isEvaluated);
  auto *variable = dyn_cast<VarDecl>(use->getDecl());
  if (!variable)
    return true;
  if (auto *closure =
          variable->getType().getNonReferenceType()->getAsCXXRecordDecl();
      closure && closure->isLambda() && !understood.contains(use))
    inventory.localLambdas.erase(closure->getLambdaCallOperator());
  if (!unit.sites.get(variable) && !isDoubleConstant(variable))
    return true;
  if (listed.insert(use).second)
    inventory.uses[variable].push_back(use);
  if (part == Part::Elsewhere || !isEvaluated)
    inventory.pinned.insert(variable);
  if (current && variable->isLocalVarDeclOrParm() &&
      variable->getDeclContext() != current) {
    auto *lambda = dyn_cast<CXXMethodDecl>(current);
    inventory.captors[variable].push_back(current);
    if (!isLambdaCallOperator(current) ||
        lambda->getParent()->isGenericLambda() || !lambda->isConst())
      inventory.pinned.insert(variable);
  }
  return true;
}

/// Looks through what passes an lvalue on: `a > b ? a : b`, a comma and
/// `std::max`.
void Collector::noteRead(const Expr *read) {
  read = getWritten(read->IgnoreParens());
  if (auto *choice = dyn_cast<ConditionalOperator>(read)) {
    noteRead(choice->getTrueExpr());
    noteRead(choice->getFalseExpr());
  } else if (auto *op = dyn_cast<BinaryOperator>(read); op && op->isCommaOp()) {
    noteRead(op->getRHS());
  } else if (auto *call = dyn_cast<CallExpr>(read);
             call && unit.sites.get(call)) {
    understood.insert(call);
    for (const Expr *argument : call->arguments())
      noteRead(argument);
  } else {
    understood.insert(getAccessedVariable(read));
  }
}

void Collector::noteFunction(const Decl *named, const Expr *name,
                             bool isEvaluated) {
  auto *function = dyn_cast_if_present<FunctionDecl>(named);
  if (!function || function->getBuiltinID() ||
      context.getSourceManager().isInSystemHeader(function->getLocation()))
    return;
  inventory.functions[identify(function)];
  getContents().references.push_back(
      {identify(function), name, callOfName.lookup(name), isEvaluated, part});
}

Inventory::Inventory(const SourceUnit &unit) { Collector(unit, *this).run(); }

} // namespace gpurw
