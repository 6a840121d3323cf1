//===- PromotionFixes.cpp - Edits that keep float code in float -----------===//

#include "FloatNames.h"
#include "Inventory.h"
#include "Overloads.h"
#include "SourceText.h"
#include "Syntax.h"
#include "TextUses.h"
#include "gpu-rewrite/Source/Promotions.h"

#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Source/Preprocessing.h"
#include "clang/Basic/SourceManager.h"

#include <cmath>

using namespace clang;

namespace gpurw {
namespace {

class Fixer {
public:
  Fixer(const SourceUnit &unit, ArrayRef<const DoubleExpression *> accidents);
  Fix fix(const DoubleExpression &expression);

private:
  std::optional<Patch> findText(SourceRange range) const;
  void fixConstant(const Expr *constant);
  void fixInMacro(const Expr *constant, Patch patch, bool isLiteral);
  bool isInText(SourceLocation location, const Patch &patch) const;
  bool isSpelledIn(SourceLocation spelling, const Patch &patch) const;
  std::string addSuffix(const FloatingLiteral *literal) const;
  void fixCall(const CallExpr *call);
  void addCast(Patch patch, const Expr *expression);
  bool othersStayDouble() const;
  std::set<std::string> findTemplatesAround() const;
  bool isUsedOnlyByAccidents(const Expr *constant, const Patch &patch) const;
  bool isNamedInSkippedText(StringRef name) const {
    return preprocessing.isInSkippedText(name);
  }

  ASTContext &context;
  const SourceManager &sources;
  const Preprocessing &preprocessing;
  TextUses uses;
  Inventory inventory;
  /// The literals, and the places of the culprits, in all the accidents.
  std::set<std::pair<const Expr *, const FunctionDecl *>> culpritLiterals;
  std::set<std::pair<SourceLocation, const FunctionDecl *>> culpritPlaces;

  const DoubleExpression *accident = nullptr;
  FloatName type;
  Fix result;
};

} // namespace

/// Visits the literals and the names that are doubles.
static void forEachLiteral(const Stmt *node,
                           llvm::function_ref<void(const Expr *)> visit) {
  if (isa<FloatingLiteral, DeclRefExpr>(node) &&
      isDouble(cast<Expr>(node)->getType()))
    visit(cast<Expr>(node));
  for (const Stmt *child : node->children())
    if (child)
      forEachLiteral(child, visit);
}

Fixer::Fixer(const SourceUnit &unit,
             ArrayRef<const DoubleExpression *> accidents)
    : context(unit.context), sources(context.getSourceManager()),
      preprocessing(unit.preprocessing), uses(context), inventory(unit) {
  for (const DoubleExpression *each : accidents) {
    for (const Expr *culprit : each->culprits) {
      culpritPlaces.emplace(culprit->getExprLoc(), each->function);
      if (!llvm::is_contained(each->promotingCalls, culprit))
        forEachLiteral(culprit, [&](const Expr *literal) {
          culpritLiterals.emplace(literal, each->function);
        });
    }
  }
}

/// The user's text for `range`: in a file as it stands, or in a macro's body.
std::optional<Patch> Fixer::findText(SourceRange range) const {
  const LangOptions &language = context.getLangOpts();
  auto getPatch = [&](SourceLocation begin, SourceLocation end) {
    return Patch{getRealPath(sources, sources.getFileID(begin)),
                 {sources.getFileOffset(begin), sources.getFileOffset(end)},
                 "",
                 "",
                 std::nullopt};
  };
  CharSourceRange bytes = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(range), sources, language);
  if (bytes.isValid() && !sources.isInSystemHeader(bytes.getBegin()))
    return getPatch(bytes.getBegin(), bytes.getEnd());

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
          !sources.isInSystemHeader(first) &&
          sources.getFileEntryRefForID(sources.getFileID(first))) {
        Patch patch = getPatch(
            first,
            sources.getSpellingLoc(end).getLocWithOffset(getLength(end)));
        patch.macros = preprocessing.findMacrosAround(
            Lexer::getImmediateMacroName(begin, sources, language));
        return patch;
      }
  return std::nullopt;
}

void Fixer::addCast(Patch patch, const Expr *expression) {
  std::string name = type.name.empty() ? "float" : type.name;
  bool isGrouped =
      isa<ParenExpr>(expression) && expression->getBeginLoc().isFileID();
  bool isCpp = context.getLangOpts().CPlusPlus &&
               !mayBeReadAsC(accident->function, patch.file);
  patch.before = isCpp ? name : "(" + name + ")";
  if (!isGrouped &&
      (isCpp ||
       !isa<DeclRefExpr, FloatingLiteral, IntegerLiteral>(expression))) {
    patch.before += "(";
    patch.after = ")";
  }
  result.patches.push_back(std::move(patch));
}

static bool isExactInFloat(const Expr *constant) {
  auto *literal = dyn_cast<FloatingLiteral>(constant);
  double value = literal ? literal->getValueAsApproximateDouble() : NAN;
  return static_cast<float>(value) == value;
}

void Fixer::fixConstant(const Expr *constant) {
  while (auto *sign = dyn_cast<UnaryOperator>(constant))
    constant = getWritten(sign->getSubExpr());
  std::optional<Patch> patch = findText(constant->getSourceRange());
  if (!patch) {
    result.obstacle = "its text is in a macro of a system header";
    return;
  }
  auto *literal = dyn_cast<FloatingLiteral>(constant);
  SourceLocation spelling = sources.getSpellingLoc(constant->getExprLoc());
  bool isSpelledThere = literal && isSpelledIn(spelling, *patch) &&
                        sources.getFileOffset(spelling) == patch->span.begin;
  if (isSpelledThere && type.name.empty())
    patch->replacement = addSuffix(literal);
  if (patch->isInMacroBody())
    fixInMacro(constant, *patch, isSpelledThere);
  else if (!isUsedOnlyByAccidents(constant, *patch))
    result.obstacle =
        "the macro also uses this argument where the double counts";
  else if (patch->replacement)
    result.patches.push_back(*patch);
  else
    addCast(*patch, constant);
}

/// A macro may expand its argument several times.
bool Fixer::isUsedOnlyByAccidents(const Expr *constant,
                                  const Patch &patch) const {
  bool isSo = true;
  forEachLiteral(constant, [&](const Expr *literal) {
    for (const TextUses::LiteralUse &use : uses.getUses(literal))
      if (use.function == accident->function &&
          isInText(use.literal->getExprLoc(), patch))
        isSo &= culpritLiterals.contains({use.literal, use.function});
  });
  return isSo;
}

/// The macro's other expansions, in host code too, must compute what they did.
void Fixer::fixInMacro(const Expr *constant, Patch patch, bool isLiteral) {
  bool hasLiteral = false;
  bool allAreAccidents = true;
  bool suitsSuffix = isLiteral;
  bool suitsParameter = type.isTemplateParameter;
  forEachLiteral(constant, [&](const Expr *literal) {
    hasLiteral = true;
    for (const TextUses::LiteralUse &use : uses.getUses(literal)) {
      if (!isInText(use.literal->getExprLoc(), patch))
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
  allAreAccidents &=
      hasLiteral && !StringRef(type.name).starts_with("decltype");
  if (llvm::any_of(patch.macros, [&](StringRef macro) {
        return isNamedInSkippedText(macro);
      })) {
    result.obstacle = "an inactive #if branch uses the macro too";
  } else if (suitsSuffix ||
             (allAreAccidents && isLiteral && type.name.empty())) {
    patch.replacement = addSuffix(cast<FloatingLiteral>(constant));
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
       location = sources.getImmediateMacroCallerLoc(location))
    if (isSpelledIn(sources.getSpellingLoc(location), patch))
      return true;
  return false;
}

bool Fixer::isSpelledIn(SourceLocation spelling, const Patch &patch) const {
  auto [file, offset] = sources.getDecomposedLoc(spelling);
  return offset >= patch.span.begin && offset < patch.span.end &&
         getRealPath(sources, file) == patch.file;
}

std::string Fixer::addSuffix(const FloatingLiteral *literal) const {
  SourceLocation spelling = sources.getSpellingLoc(literal->getLocation());
  return spellAsFloat(
      Lexer::getSourceText(CharSourceRange::getTokenRange(spelling), sources,
                           context.getLangOpts()),
      literal->getValue());
}

void Fixer::fixCall(const CallExpr *call) {
  const MathFunction &function = *getMathFunction(call);
  auto edit = [&](const Expr *part, llvm::function_ref<void(Patch)> change) {
    std::optional<Patch> patch = findText(part->getSourceRange());
    if (patch && !patch->isInMacroBody() &&
        !sources.isMacroBodyExpansion(call->getRParenLoc()))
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
  if (hasFloatOverload(callee))
    return;

  if (isInstantiated(accident->function) && context.getLangOpts().CUDA)
    result.obstacle = "the function has no overload for float";
  edit(call->getCallee()->IgnoreImpCasts(), [&](Patch patch) {
    patch.replacement = isInstantiated(accident->function)
                            ? "std::" + callee->getNameAsString()
                            : callee->getNameAsString() + "f";
    result.patches.push_back(std::move(patch));
  });
}

/// Whether the edit means nothing to the instantiations without the accident.
bool Fixer::othersStayDouble() const {
  // This parse cannot see what an inactive branch, such as the host's, would
  // instantiate. Only a template parameter is likely to suit that.
  auto *method = dyn_cast<CXXMethodDecl>(accident->function);
  if (accident->isInTemplate && !type.isTemplateParameter &&
      (isNamedInSkippedText(accident->functionName) ||
       (method && isNamedInSkippedText(method->getParent()->getName()))))
    return false;
  SourceLocation place = accident->culprits.front()->getExprLoc();
  return llvm::all_of(uses.getInstantiations(accident->function),
                      [&](const FunctionDecl *other) {
                        if (culpritPlaces.contains({place, other}))
                          return true;
                        if (type.isTemplateParameter) {
                          QualType bound =
                              findTemplateArgument(other, type.name);
                          return !bound.isNull() && isDouble(bound);
                        }
                        // Another name has to be a double there, as it is where
                        // the same variable is.
                        const Expr *counterpart = findCounterpart(
                            other->getBody(), accident->floats.front());
                        return !type.name.empty() && counterpart &&
                               isDouble(counterpart->getType());
                      });
}

std::set<std::string> Fixer::findTemplatesAround() const {
  std::set<std::string> names;
  llvm::SetVector<const FunctionDecl *> templates;
  templates.insert(getPattern(accident->function));
  for (size_t next = 0; next < templates.size(); ++next) {
    const FunctionDecl *inner = templates[next];
    auto *method = dyn_cast<CXXMethodDecl>(inner);
    names.insert(inner->getNameAsString());
    if (method)
      names.insert(method->getParent()->getNameAsString());
    for (const auto &[function, contents] : inventory.functions) {
      if (contents.owner && getPattern(function) == inner)
        templates.insert(getPattern(contents.owner));
      if (function && getPattern(function)->isTemplated() &&
          llvm::any_of(contents.references, [&](const Reference &reference) {
            return getPattern(reference.target) == inner;
          }))
        templates.insert(getPattern(function));
    }
  }
  return names;
}

Fix Fixer::fix(const DoubleExpression &expression) {
  accident = &expression;
  type = findFloatName(expression);
  result = {{}, "", type.isTemplateParameter ? type.name : ""};
  if (expression.isInTemplate)
    result.templates = findTemplatesAround();
  result.isDeviceOnly = expression.isDeviceOnly;
  for (const Expr *culprit : expression.culprits) {
    if (llvm::is_contained(expression.promotingCalls, culprit))
      fixCall(cast<CallExpr>(culprit));
    else
      fixConstant(culprit);
  }
  if (!othersStayDouble() &&
      !llvm::all_of(result.patches,
                    [](const Patch &patch) { return patch.isInMacroBody(); }))
    result.obstacle = "the edit would change another use of the template";
  if (!result.obstacle.empty())
    result.patches.clear();
  return result;
}

std::vector<Fix> findFixes(const SourceUnit &unit,
                           ArrayRef<const DoubleExpression *> accidents) {
  Fixer fixer(unit, accidents);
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
