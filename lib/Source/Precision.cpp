//===- Precision.cpp - Code that serves float and double ------------------===//

#include "Overloads.h"
#include "Surveyor.h"
#include "Syntax.h"
#include "TextUses.h"
#include "gpu-rewrite/Source/Preprocessing.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace gpurw {

namespace {

struct DependenceFinder : ConstDynamicRecursiveASTVisitor {
  bool VisitExpr(const Expr *expression) override {
    if (expression->isTypeDependent())
      tokens.insert(getOwnToken(expression));
    return true;
  }

  bool VisitVarDecl(const VarDecl *variable) override {
    if (variable->getType()->isDependentType())
      tokens.insert(variable->getLocation());
    return true;
  }

  llvm::DenseSet<SourceLocation> tokens;
};

/// Counts the mentions of a template's parameter that are more than the type
/// of a plain number.
struct MentionCounter : ConstDynamicRecursiveASTVisitor {
  explicit MentionCounter(StringRef name) : name(name) {}

  void allow(TypeSourceInfo *written) {
    if (written)
      allow(written->getTypeLoc());
  }

  void allow(TypeLoc type) {
    type = type.getUnqualifiedLoc();
    if (auto reference = type.getAs<LValueReferenceTypeLoc>();
        reference && reference.getPointeeLoc().getType().isConstQualified())
      type = reference.getPointeeLoc().getUnqualifiedLoc();
    if (type.getAs<TemplateTypeParmTypeLoc>())
      allowed.insert(type.getBeginLoc());
  }

  bool VisitVarDecl(const VarDecl *variable) override {
    TypeSourceInfo *written = variable->getTypeSourceInfo();
    if (!written || !variable->hasLocalStorage() ||
        (!isa<ParmVarDecl>(variable) && variable->getType()->isReferenceType()))
      return true;
    TypeLoc type = written->getTypeLoc().getUnqualifiedLoc();
    while (!isa<ParmVarDecl>(variable) && type.getAs<ArrayTypeLoc>())
      type = type.getNextTypeLoc().getUnqualifiedLoc();
    allow(type);
    return true;
  }

  bool VisitExplicitCastExpr(const ExplicitCastExpr *cast) override {
    if (!isa<BuiltinBitCastExpr>(cast) &&
        !cast->getTypeAsWritten()->isReferenceType())
      allow(cast->getTypeInfoAsWritten());
    return true;
  }

  bool VisitCXXUnresolvedConstructExpr(
      const CXXUnresolvedConstructExpr *cast) override {
    if (!cast->isListInitialization())
      allow(cast->getTypeSourceInfo());
    return true;
  }

  bool VisitTemplateTypeParmTypeLoc(TemplateTypeParmTypeLoc type) override {
    others += type.getDecl() && type.getDecl()->getName() == name &&
              !allowed.contains(type.getBeginLoc());
    return true;
  }

  StringRef name;
  llvm::DenseSet<SourceLocation> allowed;
  unsigned others = 0;
};

/// Finds a name for float that an inactive branch gives another meaning.
struct SwitchFinder : ConstDynamicRecursiveASTVisitor {
  SwitchFinder(const FunctionDecl *function, const Preprocessing &notes)
      : function(function), notes(notes) {}

  void consider(StringRef candidate) {
    if (found.empty() && seen.insert(candidate).second &&
        notes.isInSkippedText(candidate))
      found = candidate;
  }

  void consider(const ValueDecl *named) {
    auto *value = dyn_cast<DeclaratorDecl>(named);
    if (!value || isa<FunctionDecl>(value))
      return;
    const ASTContext &context = function->getASTContext();
    const SourceManager &sources = context.getSourceManager();
    QualType type = value->getType().getNonReferenceType();
    type = context.getBaseElementType(
        type->isPointerType() ? type->getPointeeType() : type);
    if (!type->isSpecificBuiltinType(BuiltinType::Float))
      return;
    if (auto *alias = type->getAs<TypedefType>();
        alias && !sources.isInSystemHeader(alias->getDecl()->getLocation()) &&
        alias->getDecl()->getDeclContext()->getRedeclContext()->Encloses(
            function) &&
        !alias->getDecl()->getDeclContext()->isFunctionOrMethod())
      consider(alias->getDecl()->getName());
    SourceLocation written = value->getTypeSpecStartLoc();
    SourceLocation use;
    if (sources.isMacroBodyExpansion(written) &&
        sources.isAtStartOfImmediateMacroExpansion(written, &use))
      if (const MacroInfo *macro = notes.expansions.lookup(use);
          macro && macro->isObjectLike() && macro->getNumTokens() == 1)
        consider(Lexer::getImmediateMacroName(written, sources,
                                              context.getLangOpts()));
  }

  bool VisitValueDecl(const ValueDecl *value) override {
    consider(value);
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr *use) override {
    return VisitValueDecl(use->getDecl());
  }
  bool VisitMemberExpr(const MemberExpr *use) override {
    return VisitValueDecl(use->getMemberDecl());
  }

  const FunctionDecl *function;
  const Preprocessing &notes;
  llvm::DenseSet<StringRef> seen;
  std::string found;
};

} // namespace

llvm::DenseSet<SourceLocation>
findDependentTokens(const FunctionDecl *function) {
  DependenceFinder finder;
  // The text of a lambda belongs to the templates around it too.
  for (const DeclContext *scope = function; scope; scope = scope->getParent())
    if (auto *outer = dyn_cast<FunctionDecl>(scope))
      finder.TraverseDecl(getPattern(outer));
  return std::move(finder.tokens);
}

static bool canRebind(const FunctionDecl *function, StringRef name) {
  const FunctionDecl *pattern = getPattern(function);
  const FunctionTemplateDecl *own = pattern->getDescribedFunctionTemplate();
  if (!own || isOverloaded(function) || isSpecialized(function) ||
      !function->getIdentifier())
    return false;
  const TemplateParameterList *parameters = own->getTemplateParameters();
  const auto *named = llvm::find_if(*parameters, [&](const NamedDecl *each) {
    return each->getName() == name;
  });
  if (named == parameters->end() ||
      cast<TemplateTypeParmDecl>(*named)->hasDefaultArgument() ||
      own->hasAssociatedConstraints())
    return false;
  MentionCounter counter(name);
  if (FunctionTypeLoc type = pattern->getFunctionTypeLoc();
      type && !pattern->getReturnType()->isReferenceType())
    counter.allow(type.getReturnLoc());
  counter.TraverseDecl(own);
  return counter.others == 0;
}

std::vector<Precision>
Surveyor::findPrecisions(const FunctionDecl *function) const {
  std::vector<Precision> precisions;
  for (auto [name, type] : getTemplateArguments(function)) {
    Binding binding = isDouble(type) ? Binding::Double : Binding::Other;
    if (type->isSpecificBuiltinType(BuiltinType::Float))
      binding = Binding::Float;
    if (isValidAsciiIdentifier(name))
      precisions.push_back(
          {name.str(), type.hasQualifiers() ? Binding::Other : binding,
           binding == Binding::Double && canRebind(function, name)});
  }
  if (isInstantiated(function) || !unit.context.getLangOpts().CPlusPlus ||
      unit.preprocessing.getSkippedText().empty())
    return precisions;
  SwitchFinder finder(function, unit.preprocessing);
  finder.TraverseDecl(function);
  if (!finder.found.empty())
    precisions.push_back({finder.found, Binding::Float});
  return precisions;
}

} // namespace gpurw
