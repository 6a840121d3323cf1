//===- Statements.cpp - Retypes statements and variables ------------------===//

#include "BodyRewriter.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw {

void BodyRewriter::rewriteBody(const FunctionDecl *function) {
  llvm::SaveAndRestore inside(enclosing, function);
  rewriteStatement(function->getBody());
}

void BodyRewriter::rewriteStatement(const Stmt *statement) {
  if (!statement)
    return;
  if (auto *expression = dyn_cast<Expr>(statement)) {
    rewrite(expression);
  } else if (auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *declaration : declarations->decls())
      if (auto *variable = dyn_cast<VarDecl>(declaration))
        rewriteVariable(variable);
  } else if (auto *exit = dyn_cast<ReturnStmt>(statement)) {
    if (exit->getRetValue())
      rewriteReturn(exit->getRetValue());
  } else {
    auto *choice = dyn_cast<SwitchStmt>(statement);
    for (const Stmt *child : statement->children()) {
      if (child &&
          (isa<AsmStmt>(statement) || (choice && child == choice->getCond())))
        restore(cast<Expr>(child));
      else
        rewriteStatement(child);
    }
  }
}

void BodyRewriter::rewriteVariable(const VarDecl *variable) {
  QualType narrow = types.get(variable);
  bool isDeduced = variable->getType()->getContainedAutoType();
  if (std::optional<Span> type = file.findTypeSpan(variable);
      type && !narrow.isNull() && !isDeduced)
    edits.replace(*type, spell(narrow));

  const Expr *initializer = variable->getInit();
  if (!initializer)
    return;
  loose.insert(getWritten(initializer));
  if (!narrow.isNull())
    rewriteInitializer(initializer, narrow, isDeduced);
  else if (isDeduced || !variable->getType()->isRealType())
    restore(initializer);
  else
    assign(initializer, variable->getType());
}

void BodyRewriter::rewriteInitializer(const Expr *initializer, QualType type,
                                      bool mustBeExact) {
  auto *list = dyn_cast<InitListExpr>(getWritten(initializer));
  if (list) {
    // Braces forbid a conversion from an integer variable too.
    for (const Expr *element : list->inits())
      if (!isa<ImplicitValueInitExpr>(element))
        rewriteInitializer(element, type,
                           !isa<IntegerLiteral>(getWritten(element)));
  } else if (mustBeExact) {
    makeExactly(initializer, type);
  } else {
    narrowTo(initializer, type);
  }
}

void BodyRewriter::rewriteReturn(const Expr *value) {
  loose.insert(getWritten(value));
  QualType narrow = types.get(enclosing);
  if (!narrow.isNull())
    rewriteInitializer(value, narrow, /*mustBeExact=*/false);
  else if (isLambdaCallOperator(enclosing) ||
           enclosing->getDeclaredReturnType()->getContainedAutoType() ||
           !enclosing->getReturnType()->isRealType())
    restore(value);
  else
    assign(value, enclosing->getReturnType());
}

} // namespace gpurw
