//===- Vectors.cpp - CUDA's double2 and its kin ---------------------------===//

#include "Vectors.h"
#include "Overloads.h"
#include "Syntax.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace gpurw {

/// A longer operand is not worth reading several times.
static constexpr unsigned longestRepeated = 40;

static unsigned countMembers(QualType type, StringRef element) {
  const RecordDecl *record = type.isNull() ? nullptr : type->getAsRecordDecl();
  if (!record || !record->getIdentifier() ||
      !record->getASTContext().getSourceManager().isInSystemHeader(
          record->getLocation()))
    return 0;
  StringRef name = record->getName();
  name.consume_back("_16a");
  name.consume_back("_32a");
  return name.consume_front(element) &&
                 llvm::is_contained({"2", "3", "4"}, name)
             ? name.front() - '0'
             : 0;
}

unsigned countDoubles(QualType type) { return countMembers(type, "double"); }

unsigned countReals(QualType type) {
  return countDoubles(type) + countMembers(type, "float");
}

const Expr *getVectorSource(const Expr *value) {
  while (true) {
    value = value->IgnoreImplicit()->IgnoreParens();
    auto *copy = dyn_cast<CXXConstructExpr>(value);
    if (copy && copy->getNumArgs() == 1 &&
        copy->getParenOrBraceRange().isInvalid())
      value = copy->getArg(0);
    else if (value == value->IgnoreImplicit())
      return value;
  }
}

bool isVectorMaker(const Expr *source) {
  if (auto *list = dyn_cast<InitListExpr>(source))
    return llvm::all_of(list->inits(), [](const Expr *member) {
      return isDouble(member->getType());
    });
  auto *call = dyn_cast<CallExpr>(source);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getIdentifier() &&
         callee->getName().starts_with("make_double") &&
         call->getNumArgs() == countDoubles(call->getType()) &&
         callee->getASTContext().getSourceManager().isInSystemHeader(
             callee->getLocation());
}

bool canTakeApart(const Expr *source, const SourceText &text) {
  std::optional<Piece> piece =
      text.find(source->getSourceRange(), MacroReach::None);
  return isa<DeclRefExpr, ArraySubscriptExpr, MemberExpr>(source) &&
         source->isLValue() && piece &&
         piece->getText().size() <= longestRepeated &&
         !piece->getText().contains('\n') &&
         !source->HasSideEffects(
             source->getType()->getAsRecordDecl()->getASTContext());
}

const CXXOperatorCallExpr *getVectorAssignment(const Expr *expression) {
  auto *call = dyn_cast<CXXOperatorCallExpr>(expression);
  return call && call->getOperator() == OO_Equal &&
                 countDoubles(call->getType()) > 0
             ? call
             : nullptr;
}

namespace {

class VectorLinker : public ConstDynamicRecursiveASTVisitor {
public:
  VectorLinker(const FunctionDecl *function, const SourceUnit &unit,
               const SourceText &text, FunctionRecord &record)
      : function(function), unit(unit), text(text), record(record) {}

  /// Its body has a record of its own.
  bool TraverseLambdaExpr(const LambdaExpr *lambda) override {
    for (const Expr *captured : lambda->capture_inits())
      TraverseStmt(captured);
    return true;
  }

  bool VisitVarDecl(const VarDecl *variable) override {
    if (countDoubles(variable->getType()) > 0 && variable->getInit() &&
        !isa<ParmVarDecl>(variable)) {
      auto *construction = dyn_cast<CXXConstructExpr>(variable->getInit());
      if (!construction || construction->getNumArgs() > 0 ||
          construction->getParenOrBraceRange().isValid())
        addFlow(variable->getInit(), unit.sites.get(variable));
    }
    return true;
  }

  bool VisitReturnStmt(const ReturnStmt *exit) override {
    if (exit->getRetValue() && countDoubles(function->getReturnType()) > 0)
      addFlow(exit->getRetValue(), unit.sites.get(function));
    return true;
  }

  bool VisitCompoundStmt(const CompoundStmt *block) override {
    for (const Stmt *statement : block->body())
      if (auto *expression = dyn_cast<Expr>(statement))
        statements.insert(expression->IgnoreImplicit());
    return true;
  }

  bool VisitIfStmt(const IfStmt *choice) override {
    for (const Stmt *arm : {choice->getThen(), choice->getElse()})
      if (auto *expression = dyn_cast_if_present<Expr>(arm))
        statements.insert(expression->IgnoreImplicit());
    return true;
  }

  bool VisitForStmt(const ForStmt *loop) override {
    if (auto *expression = dyn_cast<Expr>(loop->getBody()))
      statements.insert(expression->IgnoreImplicit());
    return true;
  }

  bool VisitCallExpr(const CallExpr *call) override {
    if (getVectorAssignment(call) && statements.contains(call)) {
      auto *target = dyn_cast<DeclRefExpr>(call->getArg(0)->IgnoreParens());
      understood.insert(target);
      addFlow(call->getArg(1), target ? getSite(target) : noSite);
    } else if (const FunctionDecl *callee = call->getDirectCallee()) {
      for (auto [parameter, argument] :
           llvm::zip(identify(callee)->parameters(), getArguments(call)))
        if (countDoubles(parameter->getType()) > 0)
          addFlow(argument, isOverloaded(callee) && !isChosenByVectors(callee)
                                ? noSite
                                : unit.sites.get(parameter));
    }
    return true;
  }

  bool VisitMemberExpr(const MemberExpr *member) override {
    if (auto *base = dyn_cast<DeclRefExpr>(member->getBase()->IgnoreParens()))
      understood.insert(base);
    return true;
  }

  bool VisitExpr(const Expr *expression) override {
    if (countDoubles(expression->getType()) > 0 &&
        getSite(expression) != noSite)
      sources.insert(expression);
    return true;
  }

  void finish() {
    for (const Expr *source : sources)
      if (!understood.contains(source))
        record.links.emplace_back(getSite(source), noSite);
  }

private:
  SiteId getSite(const Expr *source) const {
    // A kernel's parameter is as good as memory.
    if (auto *use = dyn_cast<DeclRefExpr>(source))
      return isa<ParmVarDecl>(use->getDecl()) &&
                     cast<Decl>(use->getDecl()->getDeclContext())
                         ->hasAttr<CUDAGlobalAttr>()
                 ? noSite
                 : unit.sites.get(use->getDecl());
    auto *call = dyn_cast<CallExpr>(source);
    return call && call->getDirectCallee()
               ? unit.sites.get(identify(call->getDirectCallee()))
               : noSite;
  }

  void addFlow(const Expr *value, SiteId target) {
    const Expr *source = getVectorSource(value);
    understood.insert(source);
    SiteId site = getSite(source);
    bool adapts = isVectorMaker(source)
                      ? text.find(source->getSourceRange()).has_value()
                      : canTakeApart(source, text) &&
                            (site == noSite || target == noSite);
    if (!adapts)
      record.links.emplace_back(site, target);
  }

  const FunctionDecl *function;
  const SourceUnit &unit;
  const SourceText &text;
  FunctionRecord &record;
  llvm::DenseSet<const Expr *> statements;
  llvm::DenseSet<const Expr *> understood;
  llvm::SetVector<const Expr *> sources;
};

} // namespace

void linkVectors(const FunctionDecl *function, const SourceUnit &unit,
                 const SourceText &text, FunctionRecord &record) {
  VectorLinker linker(function, unit, text, record);
  if (auto *constructor = dyn_cast<CXXConstructorDecl>(function))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      linker.TraverseStmt(initializer->getInit());
  linker.TraverseStmt(function->getBody());
  linker.finish();
}

} // namespace gpurw
