//===- FloatNames.cpp - How code names its float type ---------------------===//

#include "FloatNames.h"
#include "TextUses.h"

#include "clang/AST/ExprCXX.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace gpurw {

const Expr *findCounterpart(const Stmt *body, const Expr *value) {
  auto *expression = dyn_cast_if_present<Expr>(body);
  if (expression && expression->getSourceRange() == value->getSourceRange() &&
      isa<ImplicitCastExpr>(expression) == isa<ImplicitCastExpr>(value))
    return expression;
  if (body)
    for (const Stmt *child : body->children())
      if (const Expr *found = findCounterpart(child, value))
        return found;
  return nullptr;
}

/// The variable, member or function that `value` has its type from.
static const DeclaratorDecl *getDeclaration(const Expr *value) {
  value = value->IgnoreParenImpCasts();
  if (auto *element = dyn_cast<ArraySubscriptExpr>(value))
    return getDeclaration(element->getBase());
  if (auto *op = dyn_cast<UnaryOperator>(value))
    return getDeclaration(op->getSubExpr());
  if (auto *call = dyn_cast<CallExpr>(value))
    return call->getDirectCallee();
  return dyn_cast_if_present<DeclaratorDecl>(
      value->getReferencedDeclOfCallee());
}

static bool isHidden(StringRef name, const FunctionDecl *function) {
  auto hides = [&](const Decl *local) {
    auto *variable = dyn_cast<VarDecl>(local);
    return variable && variable->getName() == name;
  };
  return llvm::any_of(function->decls(), hides) ||
         llvm::any_of(function->parameters(), hides);
}

/// The name that the type of `value` is written with, if `function` can use it.
/// Sets `hasName` if there is one at all.
static FloatName getWrittenName(const Expr *value, const FunctionDecl *function,
                                bool &hasName) {
  const ASTContext &context = function->getASTContext();
  const SourceManager &sources = context.getSourceManager();
  QualType type = value->getType();
  if (auto *parameter = type->getAs<SubstTemplateTypeParmType>()) {
    StringRef name = parameter->getReplacedParameter()->getName();
    QualType bound = findTemplateArgument(function, name);
    if (isValidAsciiIdentifier(name) && !bound.isNull() &&
        ASTContext::hasSameUnqualifiedType(bound, type))
      return {name.str(), true};
  }
  if (auto *alias = type->getAs<TypedefType>();
      alias && !sources.isInSystemHeader(alias->getDecl()->getLocation())) {
    const TypedefNameDecl *declaration = alias->getDecl();
    const DeclContext *scope =
        declaration->getDeclContext()->getRedeclContext();
    hasName = true;
    if (scope->Encloses(function) &&
        !isHidden(declaration->getName(), function))
      return {declaration->getNameAsString()};
    if (scope->isNamespace() && !declaration->isInAnonymousNamespace())
      return {declaration->getQualifiedNameAsString()};
  }
  const DeclaratorDecl *source = getDeclaration(value);
  SourceLocation written =
      source ? source->getTypeSpecStartLoc() : SourceLocation();
  const LangOptions &language = context.getLangOpts();
  if (written.isMacroID() && !sources.isMacroArgExpansion(written) &&
      !sources.isInSystemMacro(written) &&
      Lexer::isAtStartOfMacroExpansion(written, sources, language) &&
      Lexer::isAtEndOfMacroExpansion(written, sources, language))
    return {Lexer::getImmediateMacroName(written, sources, language).str()};
  return {};
}

static void findName(const Stmt *node, const FunctionDecl *function,
                     FloatName &found, bool &hasName) {
  auto *value = dyn_cast_if_present<Expr>(node);
  if (!value || found.isTemplateParameter)
    return;
  if (value->getType()->isSpecificBuiltinType(BuiltinType::Float))
    if (FloatName name = getWrittenName(value, function, hasName);
        name.isTemplateParameter || found.name.empty())
      found = name;
  for (const Stmt *child : node->children())
    findName(child, function, found, hasName);
}

FloatName findFloatName(const DoubleExpression &accident) {
  FloatName found;
  bool hasName = false;
  for (const Expr *value : accident.floats)
    findName(value, accident.function, found, hasName);
  const ASTContext &context = accident.function->getASTContext();
  if (!found.name.empty() || !context.getLangOpts().CPlusPlus)
    return found;

  // The type has no name that can be used here, so the compiler is asked for
  // it.
  const FunctionDecl *pattern =
      accident.function->getTemplateInstantiationPattern();
  for (const Expr *value : accident.floats) {
    const Expr *generic =
        pattern ? findCounterpart(pattern->getBody(), value) : nullptr;
    StringRef text = Lexer::getSourceText(
        CharSourceRange::getTokenRange(value->getSourceRange()),
        context.getSourceManager(), context.getLangOpts());
    if ((hasName || (generic && generic->isTypeDependent())) &&
        !isa<ImplicitCastExpr>(value) && !text.empty())
      return {isa<BinaryOperator, ConditionalOperator>(value)
                  ? "decltype(+(" + text.str() + "))"
                  : "decltype(+" + text.str() + ")"};
  }
  return found;
}

} // namespace gpurw
