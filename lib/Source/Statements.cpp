//===- Statements.cpp - Edits of declarations and statements --------------===//

#include "BodyRewriter.h"
#include "clang/AST/ASTLambda.h"
#include "clang/Lex/Lexer.h"

#include "Vectors.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw {

void BodyRewriter::rewriteSignature(const FunctionDecl *declaration,
                                    const FunctionDecl *function) {
  // What depends on the precision follows it without an edit.
  if (QualType type = types.getResult(function);
      !type.isNull() && !hasDeducedResult(declaration) &&
      !declaration->getReturnType()->isDependentType()) {
    FunctionTypeLoc written = declaration->getFunctionTypeLoc();
    edits.replace(written ? text.findType(written.getReturnLoc(), change.reach)
                          : std::nullopt,
                  spellLike(declaration->getReturnType(), type));
  }
  for (auto [index, parameter] : llvm::enumerate(declaration->parameters())) {
    QualType type = types.getParameter(function, index);
    if (type.isNull() || parameter->getType()->isDependentType())
      continue;
    edits.replace(text.findType(parameter, change.reach),
                  spellLike(parameter->getType(), type));
    if (parameter->hasDefaultArg() && !parameter->hasInheritedDefaultArg() &&
        !parameter->hasUnparsedDefaultArg() &&
        !parameter->hasUninstantiatedDefaultArg() && isFloat(type))
      rewriteLiterals(getWritten(parameter->getDefaultArg()));
  }
}

void BodyRewriter::rewriteDefinition(const FunctionDecl *function) {
  findLocalConstants(function);
  size_t earlier = edits.size();
  for (bool isSettled = false; !isSettled;) {
    edits.undo(earlier);
    usesAsFloat.clear();
    castsOfParameter.clear();
    wrapped.clear();
    bareProducts.clear();
    rewriteBody(function);
    isSettled = true;
    for (const auto &[variable, uses] : types.inventory.uses)
      if (floatConstants.contains(variable) &&
          !llvm::all_of(
              uses, [&](const Expr *use) { return usesAsFloat.contains(use); }))
        isSettled &= !floatConstants.erase(variable);
    isSettled = isSettled && !addFloatCopies(function);
  }
  declareFloatCopies(function);
}

void BodyRewriter::rewriteBody(const FunctionDecl *function) {
  llvm::SaveAndRestore inside(enclosing, function);
  if (auto *constructor = dyn_cast<CXXConstructorDecl>(function);
      constructor && change.placement != Placement::DeviceBranch) {
    for (const CXXCtorInitializer *initializer : constructor->inits()) {
      const Expr *value = initializer->getInit();
      if (!initializer->isWritten())
        continue;
      loose.insert(getWritten(value));
      if (value->getType()->isRealType() && value->isPRValue() &&
          !isa<InitListExpr>(value))
        assign(value, value->getType());
      else
        restore(value);
    }
  }
  llvm::SaveAndRestore inBody(isInBody, true);
  rewriteStatement(function->getBody());
}

void BodyRewriter::rewriteStatement(const Stmt *statement) {
  if (!statement)
    return;
  if (auto *expression = dyn_cast<Expr>(statement)) {
    rewrite(expression);
  } else if (auto *declarations = dyn_cast<DeclStmt>(statement)) {
    rewriteDeclarations(declarations);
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

QualType BodyRewriter::getNewType(const VarDecl *variable) const {
  return floatConstants.contains(variable) ? context.FloatTy
                                           : types.get(variable);
}

/// Ends the declaration at the comma after `previous`, and begins one of
/// `type`.
void BodyRewriter::splitBefore(const Decl *previous, const DeclStmt *statement,
                               const std::string &type) {
  const SourceManager &sources = context.getSourceManager();
  auto getNext = [&](SourceLocation token) {
    std::optional<Token> next =
        Lexer::findNextToken(token, sources, context.getLangOpts());
    return next ? next->getLocation() : SourceLocation();
  };
  SourceLocation comma = getNext(previous->getEndLoc());
  std::optional<Piece> sign = text.find(comma, MacroReach::None);
  std::optional<Piece> next =
      sign ? text.find(getNext(comma), MacroReach::None) : std::nullopt;
  std::optional<Piece> start = text.findExpanded(statement->getBeginLoc());
  std::optional<Piece> oldType =
      text.findType(cast<VarDecl>(*statement->decl_begin()), MacroReach::None);
  if (!next || !start || !oldType || sign->getText() != ",")
    return edits.fail();
  StringRef before = next->buffer.take_front(next->span.begin).rtrim(" \t");
  edits.replace(sign, ";");
  edits.replace(
      next->with(before.size(), next->span.begin),
      (before.ends_with("\n")
           ? getIndentation(start->buffer, start->span.begin).str()
           : " ") +
          start->with(start->span.begin, oldType->span.begin).getText().str() +
          type + " ");
}

void BodyRewriter::rewriteDeclarations(const DeclStmt *statement) {
  const VarDecl *previous = nullptr;
  std::string previousType;
  for (const Decl *declaration : statement->decls()) {
    auto *variable = dyn_cast<VarDecl>(declaration);
    if (!variable)
      continue;
    std::optional<Piece> written = text.findType(variable, change.reach);
    QualType narrow = getNewType(variable);
    bool keepsText = narrow.isNull() ||
                     (variable->getType()->getContainedAutoType() != nullptr);
    std::string type = keepsText ? (written ? written->getText().str() : "")
                                 : spellLike(variable->getType(), narrow);
    if (!previous && !keepsText)
      edits.replace(written, type);
    else if (previous && type != previousType && written)
      splitBefore(previous, statement, type);
    // A constant of the precision's type narrows with it, whether its uses may
    // or not.
    if (change.rebinds && narrow.isNull() && type == change.precision &&
        types.inventory.uses.contains(variable))
      edits.fail();
    rewriteVariable(variable);
    if (isPaired(variable))
      declarePair(variable);
    previous = variable;
    previousType = type;
  }
}

void BodyRewriter::rewriteVariable(const VarDecl *variable) {
  const Expr *initializer = variable->getInit();
  if (!initializer)
    return;
  QualType narrow = getNewType(variable);
  bool isDeduced = variable->getType()->getContainedAutoType();
  loose.insert(getWritten(initializer));
  if (countDoubles(variable->getType()) > 0) {
    if (auto *empty = dyn_cast<CXXConstructExpr>(initializer);
        !empty || empty->getNumArgs() > 0)
      rewriteVector(initializer, !narrow.isNull());
  } else if (!narrow.isNull()) {
    rewriteInitializer(initializer, narrow, isDeduced);
  } else if (isDeduced || !variable->getType()->isRealType()) {
    restore(initializer);
  } else {
    assign(initializer, variable->getType());
  }
}

void BodyRewriter::rewriteInitializer(const Expr *initializer, QualType type,
                                      bool mustBeExact) {
  if (auto *list = dyn_cast<InitListExpr>(getWritten(initializer))) {
    // Braces forbid a conversion from an integer variable too.
    for (const Expr *element : list->inits())
      if (!isa<ImplicitValueInitExpr>(element))
        rewriteInitializer(element, type,
                           mustBeExact ||
                               !isa<IntegerLiteral>(getWritten(element)));
  } else if (mustBeExact) {
    makeExactly(initializer, type);
  } else {
    rewrite(initializer, type);
  }
}

void BodyRewriter::rewriteReturn(const Expr *value) {
  loose.insert(getWritten(value));
  QualType narrow = types.get(enclosing);
  if (countDoubles(enclosing->getReturnType()) > 0)
    rewriteVector(value, !narrow.isNull());
  else if (!narrow.isNull())
    rewriteInitializer(value, narrow, hasDeducedResult(enclosing));
  else if (hasDeducedResult(enclosing) ||
           !enclosing->getReturnType()->isRealType())
    restore(value);
  else
    assign(value, enclosing->getReturnType());
}

} // namespace gpurw
