//===- PromotionFixes.cpp - Edits that keep float code in float -----------===//

#include "MainFile.h"
#include "TextUses.h"
#include "gpu-rewrite/Source/Promotions.h"

#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace gpurw {
namespace {

/// How an accident's own text names its float type.
struct FloatName {
  /// Empty for plain `float`.
  std::string name;
  bool isTemplateParameter = false;
};

class Fixer {
public:
  Fixer(ASTContext &context, ArrayRef<const DoubleExpression *> accidents);
  Fix fix(const DoubleExpression &expression);

private:
  FloatName findName() const;
  std::optional<Patch> findText(SourceRange range) const;
  void fixConstant(const Expr *constant);
  void fixInMacro(const Expr *constant, Patch patch, bool isLiteral);
  bool isInText(SourceLocation location, const Patch &patch) const;
  StringRef getText(const Patch &patch) const;
  void fixCall(const CallExpr *call);
  void addCast(Patch patch, const Expr *expression);
  bool othersStayDouble() const;

  ASTContext &context;
  const SourceManager &sources;
  TextUses uses;
  /// The literals, and the places of the culprits, in all the accidents.
  std::set<std::pair<const Expr *, const FunctionDecl *>> culpritLiterals;
  std::set<std::pair<SourceLocation, const FunctionDecl *>> culpritPlaces;

  const DoubleExpression *accident = nullptr;
  FloatName type;
  Fix result;
};

} // namespace

static void
forEachLiteral(const Stmt *node,
               llvm::function_ref<void(const FloatingLiteral *)> visit) {
  if (auto *literal = dyn_cast<FloatingLiteral>(node);
      literal && isDouble(literal->getType()))
    visit(literal);
  for (const Stmt *child : node->children())
    if (child)
      forEachLiteral(child, visit);
}

Fixer::Fixer(ASTContext &context, ArrayRef<const DoubleExpression *> accidents)
    : context(context), sources(context.getSourceManager()), uses(context) {
  for (const DoubleExpression *each : accidents) {
    for (const Expr *culprit : each->culprits) {
      culpritPlaces.emplace(culprit->getExprLoc(), each->function);
      if (!llvm::is_contained(each->promotingCalls, culprit))
        forEachLiteral(culprit, [&](const FloatingLiteral *literal) {
          culpritLiterals.emplace(literal, each->function);
        });
    }
  }
}

/// Looks through `expression` for a float whose type has a name of the user's.
static void findNames(const Stmt *node, const FunctionDecl *function,
                      FloatName &found) {
  auto *expression = dyn_cast_if_present<Expr>(node);
  if (!expression || found.isTemplateParameter)
    return;
  QualType type = expression->getType();
  if (type->isSpecificBuiltinType(BuiltinType::Float)) {
    const SourceManager &sources = function->getASTContext().getSourceManager();
    auto *parameter = type->getAs<SubstTemplateTypeParmType>();
    auto *alias = type->getAs<TypedefType>();
    StringRef name =
        parameter ? parameter->getReplacedParameter()->getName() : "";
    if (QualType bound =
            name.empty() ? QualType() : findTemplateArgument(function, name);
        !bound.isNull() && bound->isSpecificBuiltinType(BuiltinType::Float))
      found = {name.str(), true};
    else if (alias && found.name.empty() &&
             alias->getDecl()->getDeclContext()->getRedeclContext()->Encloses(
                 function) &&
             !sources.isInSystemHeader(alias->getDecl()->getLocation()))
      found.name = alias->getDecl()->getName();
  }
  for (const Stmt *child : node->children())
    findNames(child, function, found);
}

FloatName Fixer::findName() const {
  FloatName found;
  for (const Expr *value : accident->floats)
    findNames(value, accident->function, found);
  for (const Expr *value : accident->floats) {
    auto *use = dyn_cast<DeclRefExpr>(value);
    auto *variable = use ? dyn_cast<VarDecl>(use->getDecl()) : nullptr;
    if (!found.name.empty() || !variable || !variable->getTypeSourceInfo())
      continue;
    // A precision that a macro chooses, or that a template works out.
    SourceLocation written = variable->getTypeSpecStartLoc();
    if (isInstantiated(accident->function) &&
        (variable->getType()->getAs<SubstTemplateTypeParmType>() ||
         variable->getType()->getAs<TypedefType>() ||
         variable->getType()->getContainedAutoType()))
      found.name = "decltype(+" + variable->getNameAsString() + ")";
    else if (written.isMacroID() && !sources.isMacroArgExpansion(written) &&
             Lexer::isAtStartOfMacroExpansion(written, sources,
                                              context.getLangOpts()) &&
             Lexer::isAtEndOfMacroExpansion(written, sources,
                                            context.getLangOpts()))
      found.name =
          Lexer::getImmediateMacroName(written, sources, context.getLangOpts());
  }
  return found;
}

/// The user's text for `range`: in a file as it stands, or in a macro's body.
std::optional<Patch> Fixer::findText(SourceRange range) const {
  const LangOptions &language = context.getLangOpts();
  auto getPatch = [&](SourceLocation begin, SourceLocation end,
                      bool isInMacroBody) {
    return Patch{sources.getFilename(begin).str(),
                 {sources.getFileOffset(begin), sources.getFileOffset(end)},
                 "",
                 "",
                 std::nullopt,
                 isInMacroBody};
  };
  CharSourceRange bytes = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(range), sources, language);
  if (bytes.isValid() && !sources.isInSystemHeader(bytes.getBegin()))
    return getPatch(bytes.getBegin(), bytes.getEnd(), false);

  auto getLength = [&](SourceLocation token) {
    return static_cast<int>(Lexer::MeasureTokenLength(
        sources.getSpellingLoc(token), sources, language));
  };
  // Each end may itself be a macro that the body names, such as `M_PI`.
  SmallVector<SourceLocation> begins{range.getBegin()};
  SmallVector<SourceLocation> ends{range.getEnd()};
  for (SourceLocation outer;
       begins.back().isMacroID() &&
       sources.isAtStartOfImmediateMacroExpansion(begins.back(), &outer);)
    begins.push_back(outer);
  for (SourceLocation outer;
       ends.back().isMacroID() &&
       sources.isAtEndOfImmediateMacroExpansion(
           ends.back().getLocWithOffset(getLength(ends.back())), &outer);)
    ends.push_back(outer);
  for (SourceLocation begin : llvm::reverse(begins))
    for (SourceLocation end : llvm::reverse(ends))
      if (SourceLocation first = sources.getSpellingLoc(begin);
          sources.getFileID(begin) == sources.getFileID(end) &&
          sources.isMacroBodyExpansion(begin) &&
          sources.isWrittenInMainFile(first))
        return getPatch(
            first, sources.getSpellingLoc(end).getLocWithOffset(getLength(end)),
            true);
  return std::nullopt;
}

void Fixer::addCast(Patch patch, const Expr *expression) {
  std::string name = type.name.empty() ? "float" : type.name;
  bool isGrouped =
      isa<ParenExpr>(expression) && expression->getBeginLoc().isFileID();
  patch.before = context.getLangOpts().CPlusPlus ? name : "(" + name + ")";
  if (!isGrouped &&
      (context.getLangOpts().CPlusPlus ||
       !isa<DeclRefExpr, FloatingLiteral, IntegerLiteral>(expression))) {
    patch.before += "(";
    patch.after = ")";
  }
  result.patches.push_back(std::move(patch));
}

static bool isExactInFloat(const FloatingLiteral *literal) {
  double value = literal->getValueAsApproximateDouble();
  return static_cast<float>(value) == value;
}

void Fixer::fixConstant(const Expr *constant) {
  while (auto *sign = dyn_cast<UnaryOperator>(constant))
    constant = getWritten(sign->getSubExpr());
  std::optional<Patch> patch = findText(constant->getSourceRange());
  if (!patch) {
    result.obstacle = "its text is in a macro of another file";
    return;
  }
  auto *literal = dyn_cast<FloatingLiteral>(constant);
  SourceLocation spelling = sources.getSpellingLoc(constant->getExprLoc());
  bool isSpelledThere = literal &&
                        sources.getFilename(spelling) == patch->file &&
                        sources.getFileOffset(spelling) == patch->span.begin;
  if (isSpelledThere && type.name.empty())
    patch->replacement = spellAsFloat(
        Lexer::getSourceText(CharSourceRange::getTokenRange(spelling), sources,
                             context.getLangOpts()),
        literal->getValue());
  if (patch->isInMacroBody)
    fixInMacro(constant, *patch, isSpelledThere);
  else if (patch->replacement)
    result.patches.push_back(*patch);
  else
    addCast(*patch, constant);
}

/// The macro's other expansions, in host code too, must compute what they did.
void Fixer::fixInMacro(const Expr *constant, Patch patch, bool isLiteral) {
  bool hasLiteral = false;
  bool allAreAccidents = true;
  bool suitsSuffix = isLiteral;
  bool suitsParameter = type.isTemplateParameter;
  forEachLiteral(constant, [&](const FloatingLiteral *literal) {
    hasLiteral = true;
    for (const TextUses::LiteralUse &use : uses.getUses(literal)) {
      if (!isInText(use.literal->getLocation(), patch))
        continue;
      bool isAccident = culpritLiterals.contains({use.literal, use.function});
      QualType bound = use.function
                           ? findTemplateArgument(use.function, type.name)
                           : QualType();
      allAreAccidents &= isAccident && !isInstantiated(use.function);
      suitsSuffix &= isExactInFloat(literal) && (isAccident || use.meetsDouble);
      suitsParameter &=
          !bound.isNull() &&
          (isAccident ? bound->isRealFloatingType() : isDouble(bound));
    }
  });
  allAreAccidents &= hasLiteral;
  if (suitsSuffix || (allAreAccidents && isLiteral && type.name.empty())) {
    patch.replacement = spellAsFloat(
        getText(patch), cast<FloatingLiteral>(constant)->getValue());
    result.patches.push_back(std::move(patch));
  } else if ((suitsParameter && hasLiteral) || allAreAccidents) {
    patch.replacement.reset();
    addCast(std::move(patch), constant);
  } else {
    result.obstacle = "the macro is also used where the double counts";
  }
}

/// Whether the token at `location` was expanded through the text of `patch`.
bool Fixer::isInText(SourceLocation location, const Patch &patch) const {
  for (; location.isMacroID();
       location = sources.getImmediateMacroCallerLoc(location)) {
    SourceLocation spelling = sources.getSpellingLoc(location);
    unsigned offset = sources.getFileOffset(spelling);
    if (sources.getFilename(spelling) == patch.file &&
        offset >= patch.span.begin && offset < patch.span.end)
      return true;
  }
  return false;
}

StringRef Fixer::getText(const Patch &patch) const {
  return sources.getBufferData(sources.getMainFileID())
      .slice(patch.span.begin, patch.span.end);
}

void Fixer::fixCall(const CallExpr *call) {
  const MathFunction &function = *getMathFunction(call);
  auto edit = [&](const Expr *part, llvm::function_ref<void(Patch)> change) {
    std::optional<Patch> patch = findText(part->getSourceRange());
    if (patch && !patch->isInMacroBody)
      change(*patch);
    else
      result.obstacle = "the call is inside a macro";
  };
  for (auto [kind, argument] :
       llvm::zip(function.parameters, call->arguments()))
    if (const Expr *written = getWritten(argument);
        kind == 'f' && written->getType()->isIntegralOrEnumerationType())
      edit(written, [&](Patch patch) { addCast(std::move(patch), written); });

  const FunctionDecl *callee = call->getDirectCallee();
  bool hasMixedArguments =
      llvm::any_of(call->arguments(), [](const Expr *argument) {
        return !getWritten(argument)->getType()->isSpecificBuiltinType(
            BuiltinType::Float);
      });
  if ((context.getLangOpts().CUDA || !callee->isExternC()) && hasMixedArguments)
    return;
  // No overload would take the floats.
  if (isInstantiated(accident->function) && context.getLangOpts().CUDA)
    result.obstacle = "the function has no overload for float";
  edit(call->getCallee()->IgnoreImpCasts(), [&](Patch patch) {
    patch.replacement = isInstantiated(accident->function)
                            ? "std::" + callee->getNameAsString()
                            : callee->getNameAsString() + "f";
    result.patches.push_back(std::move(patch));
  });
}

/// Whether `node` has a double in the place of `value`.
static bool hasDoubleAt(const Stmt *node, const Expr *value) {
  auto *expression = dyn_cast<Expr>(node);
  if (expression && expression->getStmtClass() == value->getStmtClass() &&
      expression->getSourceRange() == value->getSourceRange())
    return isDouble(expression->getType());
  return llvm::any_of(node->children(), [&](const Stmt *child) {
    return child && hasDoubleAt(child, value);
  });
}

/// Whether the edit means nothing to the instantiations without the accident.
bool Fixer::othersStayDouble() const {
  SourceLocation place = accident->culprits.front()->getExprLoc();
  return llvm::all_of(
      uses.getInstantiations(accident->function),
      [&](const FunctionDecl *other) {
        if (culpritPlaces.contains({place, other}))
          return true;
        if (type.isTemplateParameter) {
          QualType bound = findTemplateArgument(other, type.name);
          return !bound.isNull() && isDouble(bound);
        }
        // Another name has to be a double there, as it is where the same
        // variable is.
        return !type.name.empty() &&
               hasDoubleAt(other->getBody(), accident->floats.front());
      });
}

Fix Fixer::fix(const DoubleExpression &expression) {
  accident = &expression;
  type = findName();
  result = {};
  for (const Expr *culprit : expression.culprits) {
    if (llvm::is_contained(expression.promotingCalls, culprit))
      fixCall(cast<CallExpr>(culprit));
    else
      fixConstant(culprit);
  }
  if (!othersStayDouble() &&
      !llvm::all_of(result.patches,
                    [](const Patch &patch) { return patch.isInMacroBody; }))
    result.obstacle = "the edit would change another use of the template";
  if (!result.obstacle.empty())
    result.patches.clear();
  return result;
}

std::vector<Fix> findFixes(ASTContext &context,
                           ArrayRef<const DoubleExpression *> accidents) {
  Fixer fixer(context, accidents);
  std::vector<Fix> fixes;
  for (const DoubleExpression *accident : accidents)
    fixes.push_back(fixer.fix(*accident));
  return fixes;
}

std::vector<Edit> getEdits(ArrayRef<Patch> patches, StringRef file) {
  // What is wrapped later ends up further out.
  std::map<std::pair<unsigned, unsigned>, const Patch *> byLength;
  for (const Patch &patch : patches)
    if (patch.file == file)
      byLength.try_emplace(
          {patch.span.end - patch.span.begin, patch.span.begin}, &patch);
  EditList edits;
  for (const Patch *patch : llvm::make_second_range(byLength)) {
    if (patch->replacement)
      edits.replace(patch->span, *patch->replacement);
    else
      edits.wrap(patch->span, patch->before, patch->after);
  }
  return edits.getSorted();
}

} // namespace gpurw
