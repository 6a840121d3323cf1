//===- Pairs.cpp - Writes a running sum with Kahan's correction -----------===//
//
// `sum += x;` becomes one expression, so that it needs no braces:
//
//   sum_low += x, sum_old = sum, sum += sum_low, sum_low -= sum - sum_old;
//
//===----------------------------------------------------------------------===//

#include "Pairs.h"
#include "BodyRewriter.h"
#include "clang/AST/ParentMapContext.h"
#include "clang/Analysis/Analyses/ExprMutationAnalyzer.h"

using namespace clang;

namespace gpurw {

template <class Parent, class Node>
static const Parent *getParent(const Node &node, ASTContext &context) {
  DynTypedNodeList parents = context.getParents(node);
  return parents.size() == 1 ? parents[0].template get<Parent>() : nullptr;
}

static bool isUpdate(const Stmt *node, const Expr *target,
                     ASTContext &context) {
  auto *update = dyn_cast_if_present<CompoundAssignOperator>(node);
  if (!update || update->getLHS() != target ||
      !llvm::is_contained({BO_AddAssign, BO_SubAssign}, update->getOpcode()))
    return false;
  const Stmt *around = getParent<Stmt>(*update, context);
  auto *branch = dyn_cast_if_present<IfStmt>(around);
  auto *loop = dyn_cast_if_present<WhileStmt>(around);
  auto *counted = dyn_cast_if_present<ForStmt>(around);
  return isa_and_present<CompoundStmt, CXXForRangeStmt>(around) ||
         (branch && branch->getCond() != update) ||
         (loop && loop->getBody() == update) ||
         (counted &&
          (counted->getBody() == update || counted->getInc() == update));
}

const VarDecl *findPairedVariable(const CompoundAssignOperator *op,
                                  const SourceText &text,
                                  const Inventory &inventory) {
  auto *target = dyn_cast<DeclRefExpr>(op->getLHS());
  auto *variable = target ? dyn_cast<VarDecl>(target->getDecl()) : nullptr;
  if (!variable || !variable->isLocalVarDecl() ||
      !variable->hasLocalStorage() ||
      !variable->getType()->isRealFloatingType() ||
      variable->getType()->getContainedAutoType() ||
      inventory.pinned.contains(variable) ||
      inventory.captors.contains(variable) ||
      !text.isPlain(variable->getLocation()) ||
      !text.isPlain(variable->getEndLoc()))
    return nullptr;
  for (StringRef ending : {"_low", "_old"})
    if (inventory.declaredNames.contains((variable->getName() + ending).str()))
      return nullptr;
  // Any other write would leave the low part behind.
  ASTContext &context = variable->getASTContext();
  auto isReadOrUpdate = [&](const DeclRefExpr *use) {
    const Stmt *user = getParent<Stmt>(*use, context);
    // In braces, a use has a parent as written and one as understood.
    return llvm::any_of(context.getParents(*use),
                        [](const DynTypedNode &parent) {
                          const auto *read = parent.get<ImplicitCastExpr>();
                          return read &&
                                 read->getCastKind() == CK_LValueToRValue;
                        }) ||
           (isUpdate(user, use, context) && text.isPlain(use->getLocation()) &&
            text.find(user->getSourceRange(), MacroReach::None));
  };
  auto uses = inventory.uses.lookup(variable);
  return !uses.empty() && llvm::all_of(uses, isReadOrUpdate) ? variable
                                                             : nullptr;
}

static const CompoundAssignOperator *getUpdate(const DeclRefExpr *use) {
  return getParent<CompoundAssignOperator>(*use,
                                           use->getDecl()->getASTContext());
}

bool BodyRewriter::isPaired(const VarDecl *variable) const {
  // Where the type is the precision's name, double gets the same correction.
  return llvm::any_of(
      types.inventory.uses.lookup(variable), [&](const DeclRefExpr *use) {
        const CompoundAssignOperator *update = getUpdate(use);
        return update && types.getCheaperMath(update).math == Rule::FloatPair;
      });
}

void BodyRewriter::declarePair(const VarDecl *variable) {
  std::string name = variable->getNameAsString();
  edits.wrap(text.find({variable->getLocation(), variable->getEndLoc()},
                       MacroReach::None),
             "", ", " + name + "_low = 0, " + name + "_old");
}

QualType BodyRewriter::rewriteAsPair(const CompoundAssignOperator *op) {
  std::string sum =
      cast<DeclRefExpr>(op->getLHS())->getDecl()->getNameAsString();
  std::string low = sum + "_low";
  std::string old = sum + "_old";
  edits.replace(find(op->getLHS()), low);
  narrowTo(op->getRHS(), context.FloatTy);
  edits.wrap(find(op), "",
             ", " + old + " = " + sum + ", " + sum + " += " + low + ", " + low +
                 " -= " + sum + " - " + old);
  return context.FloatTy;
}

} // namespace gpurw
