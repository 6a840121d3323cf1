//===- Inventory.cpp - What each function's text contains -----------------===//

#include "Inventory.h"
#include "UserCodeVisitor.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw {
namespace {

class Collector : public UserCodeVisitor {
public:
  Collector(const SourceUnit &unit, Inventory &inventory)
      : UserCodeVisitor(unit.context), unit(unit), file(unit.context),
        inventory(inventory) {}

  void run() {
    visitUserCode();
    for (const DeclRefExpr *use : variableUses)
      if (!readOrAssigned.contains(use))
        inventory.pinned.insert(use->getDecl());
    for (const CallExpr *call : referenceCalls)
      if (!readOrAssigned.contains(call))
        inventory.outOfReach.insert(call);
  }

  bool TraverseDecl(Decl *declaration) override {
    auto *function = dyn_cast_if_present<FunctionDecl>(declaration);
    if (!function || !function->doesThisDeclarationHaveABody())
      return UserCodeVisitor::TraverseDecl(declaration);
    bool isPartOfOwner =
        isLambdaCallOperator(function) && owner &&
        !function->getPrimaryTemplate() &&
        !function->getDescribedFunctionTemplate() &&
        (unit.reached.contains(owner) || !unit.reached.contains(function));
    llvm::SaveAndRestore inFunction(owner, isPartOfOwner ? owner : function);
    llvm::SaveAndRestore beforeBody(isInBody, isPartOfOwner && isInBody);
    llvm::SaveAndRestore withBody(body,
                                  isPartOfOwner ? body : function->getBody());
    return UserCodeVisitor::TraverseDecl(declaration);
  }

  bool TraverseCompoundStmt(CompoundStmt *block) override {
    llvm::SaveAndRestore inBody(isInBody, isInBody || block == body);
    return UserCodeVisitor::TraverseCompoundStmt(block);
  }

  bool VisitFunctionDecl(FunctionDecl *function) override {
    if (function == owner)
      getContents();
    else if (isLambdaCallOperator(function))
      inventory.pinned.insert_range(function->parameters());
    return true;
  }

  bool VisitNamedDecl(NamedDecl *declaration) override {
    if (declaration->getIdentifier() && !declaration->isImplicit())
      inventory.declaredNames.insert(declaration->getName());
    return true;
  }

  bool VisitVarDecl(VarDecl *variable) override {
    if (unit.sites.get(variable))
      getContents().variables.push_back(variable);
    if (variable->isCXXForRangeDecl() || variable->isInitCapture())
      inventory.pinned.insert(variable);
    return true;
  }

  bool VisitDeclStmt(DeclStmt *statement) override {
    if (!statement->isSingleDecl())
      getContents().sharedDeclarations.push_back(statement);
    return true;
  }

  bool VisitExpr(Expr *expression) override {
    if (unit.sites.get(expression)) {
      getContents().expressions.push_back(expression);
      if (!isInBody)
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
    if (op->isAssignmentOp() && file.isWritten(op->getOperatorLoc()) &&
        file.hasSpan(op->getRHS()))
      readOrAssigned.insert(getAccessedVariable(op->getLHS()));
    return true;
  }

  bool VisitUnaryOperator(UnaryOperator *op) override {
    if (op->isIncrementDecrementOp())
      readOrAssigned.insert(getAccessedVariable(op->getSubExpr()));
    return true;
  }

  bool VisitCallExpr(CallExpr *call) override {
    callOfName[call->getCallee()->IgnoreParenImpCasts()] = call;
    if (const MathFunction *math =
            unit.sites.get(call) ? getMathFunction(call) : nullptr)
      for (auto [kind, argument] :
           llvm::zip(math->parameters, call->arguments()))
        if (kind == 'F')
          readOrAssigned.insert(getAddressedVariable(argument));
    if (unit.sites.get(call) && call->isGLValue())
      referenceCalls.push_back(call);
    for (const Expr *argument : call->arguments())
      if (auto *lambda =
              dyn_cast<LambdaExpr>(argument->IgnoreUnlessSpelledInSource()))
        inventory.argumentLambdas.insert(lambda->getCallOperator());
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *use) override {
    bool isEvaluated = use->isNonOdrUse() != NOUR_Unevaluated;
    noteFunction(use->getDecl(), use, isEvaluated);
    if (!unit.sites.get(use->getDecl()))
      return true;
    variableUses.push_back(use);
    if (!isInBody || !isEvaluated || !file.isWritten(use->getLocation()) ||
        use->refersToEnclosingVariableOrCapture())
      inventory.pinned.insert(use->getDecl());
    return true;
  }

  bool VisitMemberExpr(MemberExpr *member) override {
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
      noteFunction(candidate->getUnderlyingDecl(), overloads,
                   /*isEvaluated=*/false);
    return true;
  }

private:
  Contents &getContents() { return inventory.functions[owner]; }

  /// Looks through what passes an lvalue on: `a > b ? a : b`, a comma and
  /// `std::max`.
  void noteRead(const Expr *read) {
    read = getWritten(read->IgnoreParens());
    if (auto *choice = dyn_cast<ConditionalOperator>(read)) {
      noteRead(choice->getTrueExpr());
      noteRead(choice->getFalseExpr());
    } else if (auto *op = dyn_cast<BinaryOperator>(read);
               op && op->isCommaOp()) {
      noteRead(op->getRHS());
    } else if (auto *call = dyn_cast<CallExpr>(read);
               call && unit.sites.get(call)) {
      readOrAssigned.insert(call);
      for (const Expr *argument : call->arguments())
        noteRead(argument);
    } else {
      readOrAssigned.insert(getAccessedVariable(read));
    }
  }

  void noteFunction(const Decl *named, const Expr *name, bool isEvaluated) {
    if (auto *function = dyn_cast<FunctionDecl>(named);
        function && function->getDefinition())
      getContents().references.push_back(
          {function->getDefinition(), name,
           isEvaluated ? callOfName.lookup(name) : nullptr, isInBody});
  }

  const SourceUnit &unit;
  MainFile file;
  Inventory &inventory;
  const FunctionDecl *owner = nullptr;
  const Stmt *body = nullptr;
  bool isInBody = false;
  llvm::DenseMap<const Expr *, const CallExpr *> callOfName;
  llvm::DenseSet<const Expr *> readOrAssigned;
  std::vector<const DeclRefExpr *> variableUses;
  std::vector<const CallExpr *> referenceCalls;
};

} // namespace

Inventory::Inventory(const SourceUnit &unit) { Collector(unit, *this).run(); }

} // namespace gpurw
