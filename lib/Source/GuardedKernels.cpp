//===- GuardedKernels.cpp - Kernels with a 32-bit copy --------------------===//

#include "GuardedKernels.h"
#include "GuardTest.h"
#include "Syntax.h"
#include "Twins.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace gpurw {

namespace {

/// The parts of `name<<<configuration>>>(arguments)`.
struct Launch {
  Piece name;
  Piece open;
  /// From `>>>` to the parenthesis.
  Piece close;
  unsigned configured;
};

} // namespace

/// The launcher follows the kernel's definition, so earlier launches cannot use
/// it.
static std::optional<Launch> findLaunch(const CUDAKernelCallExpr *launch,
                                        const SourceText &text) {
  const FunctionDecl *kernel = launch->getDirectCallee()->getDefinition();
  const SourceManager &sources = kernel->getASTContext().getSourceManager();
  const Expr *callee = launch->getCallee()->IgnoreImpCasts();
  auto *reference = dyn_cast<DeclRefExpr>(callee);
  std::optional<Piece> name =
      text.findSpelling(getNameLocation(callee), MacroReach::None);
  std::optional<Piece> all =
      text.find(launch->getSourceRange(), MacroReach::None);
  std::optional<Piece> named =
      text.find(callee->getSourceRange(), MacroReach::None);
  if (!reference || isa<UsingShadowDecl>(reference->getFoundDecl()) || !name ||
      !all || !named || !text.isPlain(launch->getConfig()->getRParenLoc()) ||
      !sources.isBeforeInTranslationUnit(getPattern(kernel)->getEndLoc(),
                                         launch->getBeginLoc()))
    return std::nullopt;
  StringRef source = all->buffer;
  StringRef open = source.drop_front(named->span.end).ltrim();
  StringRef close = source.drop_front(
      sources.getFileOffset(launch->getConfig()->getRParenLoc()));
  StringRef after = close.drop_front(3).ltrim();
  if (!open.starts_with("<<<") || !close.starts_with(">>>") ||
      !after.starts_with("("))
    return std::nullopt;
  auto getOffset = [&](StringRef rest) {
    return static_cast<unsigned>(source.size() - rest.size());
  };
  auto configured = static_cast<unsigned>(llvm::count_if(
      launch->getConfig()->arguments(),
      [](const Expr *argument) { return !isa<CXXDefaultArgExpr>(argument); }));
  return Launch{
      *name,
      all->with(named->span.end, getOffset(open.drop_front(3).ltrim(' '))),
      all->with(source.take_front(getOffset(close)).rtrim(' ').size(),
                getOffset(after) + 1),
      configured};
}

bool rewriteLaunch(const CUDAKernelCallExpr *launch,
                   const FunctionChange &change, const SourceText &text,
                   Editor &edits) {
  std::optional<Launch> parts = findLaunch(launch, text);
  if (!parts)
    return false;
  std::string rest;
  for (unsigned count = parts->configured;
       change.isLaunchedOnStream && count < 4; ++count)
    rest += ", 0";
  if (launch->getNumArgs() > 0 && !isa<CXXDefaultArgExpr>(launch->getArg(0)))
    rest +=
        llvm::isSpace(parts->close.buffer[parts->close.span.end]) ? "," : ", ";
  edits.replace(parts->name, change.launcherName);
  edits.replace(parts->open, "(");
  edits.replace(parts->close, rest);
  return true;
}

/// The text before a kernel on its first line.
static StringRef getLead(const Piece &all) {
  return all.buffer.slice(all.buffer.rfind('\n', all.span.begin) + 1,
                          all.span.begin);
}

/// The copy of a template would have none of these.
static bool hasExplicitSpecialization(const FunctionDecl *kernel) {
  const FunctionTemplateDecl *primary = kernel->getPrimaryTemplate();
  return primary &&
         llvm::any_of(primary->specializations(), [](const FunctionDecl *each) {
           return each->getTemplateSpecializationKind() ==
                  TSK_ExplicitSpecialization;
         });
}

static bool isPlainInteger(const NamedDecl *parameter) {
  auto *value = dyn_cast<NonTypeTemplateParmDecl>(parameter);
  return value && value->getType()->isIntegralOrEnumerationType();
}

static std::string findObstacle(const FunctionDecl *kernel,
                                const SourceText &text) {
  const FunctionDecl *pattern = getPattern(kernel);
  std::optional<Extent> extent = findExtent(pattern, text);
  std::optional<Piece> global = findAttribute<CUDAGlobalAttr>(pattern, text);
  if (!extent || !global || !text.isPlain(pattern->getLocation()) ||
      !text.isPlain(pattern->getEndLoc()) ||
      !llvm::is_contained({"", "extern \"C\"", "\xEF\xBB\xBF"},
                          getLead(extent->all).trim()) ||
      pattern->getQualifier() || isa<CXXMethodDecl>(pattern) ||
      hasExplicitSpecialization(kernel) ||
      extent->all.getText().split('{').first.contains('#') ||
      extent->all.getText().contains("#define"))
    return "it needs a guard, and the kernel's text cannot be copied";
  for (const ParmVarDecl *parameter : pattern->parameters())
    if (!parameter->getIdentifier() || parameter->hasInheritedDefaultArg() ||
        parameter->isParameterPack() ||
        parameter->hasAttr<CUDAGridConstantAttr>() ||
        !text.find(parameter->getSourceRange(), MacroReach::None))
      return "it needs a guard, and the kernel's parameters cannot be passed "
             "on";

  if (const FunctionTemplateDecl *header =
          pattern->getDescribedFunctionTemplate())
    for (const NamedDecl *parameter : *header->getTemplateParameters())
      if ((!isa<TemplateTypeParmDecl>(parameter) &&
           !isPlainInteger(parameter)) ||
          !parameter->getIdentifier() || parameter->isParameterPack())
        return "it needs a guard, which would depend on the template's "
               "arguments";
  return "";
}

static bool hasLocal(const FunctionDecl *kernel,
                     llvm::function_ref<bool(const VarDecl *)> matches) {
  return llvm::any_of(kernel->decls(), [&](const Decl *local) {
    auto *variable = dyn_cast<VarDecl>(local);
    return variable && variable->isStaticLocal() && matches(variable);
  });
}

void surveyKernel(const FunctionDecl *kernel, const SourceText &text,
                  const Inventory &inventory, FunctionRecord &record) {
  record.guardObstacle = findObstacle(kernel, text);
  if (hasLocal(kernel, [](const VarDecl *each) {
        return !each->hasAttr<CUDASharedAttr>() &&
               !each->getType().isConstQualified();
      }))
    record.guardObstacle = "it needs a guard, and a copy of the kernel would "
                           "have static variables of its own";
  if (hasLocal(kernel, [](const VarDecl *each) {
        return each->hasAttr<CUDASharedAttr>();
      }))
    record.innerGuardObstacle = "it needs a guard inside the kernel, whose "
                                "shared memory would then double";
  for (const auto &[function, contents] : inventory.functions)
    if (contents.owner == kernel &&
        cast<CXXMethodDecl>(function)->getParent()->isGenericLambda())
      record.guardObstacle =
          "it needs a guard, and the kernel's generic lambda cannot be copied";

  auto launches = inventory.launches.lookup(kernel);
  record.canEditLaunches = !launches.empty();
  for (const CUDAKernelCallExpr *launch : launches) {
    std::optional<Launch> parts = findLaunch(launch, text);
    record.canEditLaunches &= parts.has_value();
    record.isLaunchedOnStream |= parts && parts->configured > 2;
  }
}

/// Such as `<T>`, or nothing.
static std::string spellTemplateArguments(const FunctionDecl *pattern) {
  const FunctionTemplateDecl *header = pattern->getDescribedFunctionTemplate();
  if (!header)
    return "";
  return "<" +
         llvm::join(llvm::map_range(
                        *header->getTemplateParameters(),
                        [](const NamedDecl *each) { return each->getName(); }),
                    ", ") +
         ">";
}

/// Opens the `if` that chooses the copy. A guard has the constants of the
/// instantiations in it, which a later one need not share.
static std::string spellChoice(const FunctionDecl *pattern,
                               const FunctionChange &change) {
  std::set<std::string> known;
  if (const FunctionTemplateDecl *header =
          pattern->getDescribedFunctionTemplate()) {
    for (const FunctionDecl *instance : header->specializations()) {
      std::vector<std::string> tests;
      for (auto [parameter, argument] :
           llvm::zip(*header->getTemplateParameters(),
                     instance->getTemplateSpecializationArgs()->asArray()))
        if (isPlainInteger(parameter))
          tests.push_back(
              (argument.getIntegralType()->isEnumeralType() ? "(long long)"
                                                            : "") +
              parameter->getNameAsString() +
              " == " + llvm::toString(argument.getAsIntegral(), 10));
      if (!tests.empty() && instance->doesThisDeclarationHaveABody())
        known.insert(tests.size() > 1 ? "(" + llvm::join(tests, " && ") + ")"
                                      : tests.front());
    }
  }
  std::string instances = llvm::join(known, " || ");
  if (known.size() > 1)
    instances = "(" + instances + ")";
  return "if (" + instances + (known.empty() ? "" : " && ") + change.testName +
         "(";
}

static std::vector<std::string> getParameterNames(const FunctionDecl *pattern) {
  std::vector<std::string> names;
  for (const ParmVarDecl *parameter : pattern->parameters())
    names.push_back(parameter->getNameAsString());
  return names;
}

static std::string spellLauncher(const FunctionDecl *kernel,
                                 const FunctionChange &change,
                                 const Extent &extent, const SourceText &text,
                                 const GuardTest &test, const Style &style) {
  const FunctionDecl *pattern = getPattern(kernel);
  std::vector<std::string> arguments = getParameterNames(pattern);
  std::vector<std::string> parameters;
  std::vector<std::string> shape;
  std::pair<std::string, std::string> configuration[] = {
      {"dim3", "grid"},
      {"dim3", "block"},
      {"size_t", "sharedBytes"},
      {"cudaStream_t", "stream"}};
  for (const auto &[type, name] :
       ArrayRef(configuration).take_front(change.isLaunchedOnStream ? 4 : 2)) {
    shape.push_back(avoid(name, arguments));
    parameters.push_back(type + " " + shape.back());
  }
  for (const ParmVarDecl *parameter : pattern->parameters())
    parameters.push_back(
        text.find(parameter->getSourceRange(), MacroReach::None)
            ->getText()
            .str());

  StringRef header = extent.all.with(extent.all.span.begin, extent.specifiers)
                         .getText()
                         .trim();
  std::string launch = spellTemplateArguments(pattern) + "<<<" +
                       llvm::join(shape, ", ") + ">>>(";
  return (header.empty() ? "" : style.line(0, header.str())) +
         style.list(0, "static inline void " + change.launcherName + "(",
                    parameters, ") {") +
         style.list(1, spellChoice(pattern, change),
                    test.getArguments(shape[0], shape[1]), "))") +
         style.list(2, change.guardedName + launch, arguments, ");") +
         style.line(1, "else") +
         style.list(2, pattern->getNameAsString() + launch, arguments, ");") +
         style.line(0, "}");
}

/// The start of the comment lines that lead up to `offset`, which begins a
/// line.
static unsigned skipCommentsAbove(StringRef source, unsigned offset) {
  for (StringRef before = source.take_front(offset); !before.empty();) {
    before = before.drop_back();
    StringRef line = before.substr(before.rfind('\n') + 1).trim();
    if (line.ends_with("*/"))
      before = before.take_front(before.rfind("/*"));
    else if (!line.starts_with("//"))
      break;
    StringRef lead = before.substr(before.rfind('\n') + 1);
    if (line.ends_with("*/") && !lead.trim().empty())
      break;
    before = before.drop_back(lead.size());
    offset = before.size();
  }
  return offset == 0 && source.starts_with("\xEF\xBB\xBF") ? 3 : offset;
}

std::optional<Copy> makeGuardedKernel(const FunctionDecl *kernel,
                                      const FunctionChange &change,
                                      const SourceText &text, Editor &edits,
                                      Editor &fallback) {
  const FunctionDecl *pattern = getPattern(kernel);
  std::optional<GuardTest> test = GuardTest::make(*change.guard, kernel);
  std::optional<Extent> extent = findExtent(pattern, text);
  std::optional<Piece> body =
      text.findExpanded(pattern->getBody()->getSourceRange());
  if (!test || !extent || !body)
    return std::nullopt;
  const Piece &all = extent->all;
  Style style(all.buffer, all.span.begin, body->span.begin);
  std::string name = pattern->getNameAsString();
  std::string comment = style.line(
      0, "// " + name +
             " with 32-bit indices, for the launches in which they all fit.");
  auto insert = [&](unsigned at, const std::string &words) {
    fallback.wrap(all.with(at, at), "", words);
  };
  unsigned lineStart =
      all.span.begin - getLead(all).ltrim("\xEF\xBB\xBF").size();
  insert(lineStart, (style.line(0, "// gpu-rewrite: keep") + style.newline)
                        .substr(style.newline.size()));
  edits.replace(text.findSpelling(pattern->getLocation()), change.guardedName);

  Copy copy = placeAfter(all);
  if (change.guard->isOnHost) {
    if (!pattern->isStatic())
      edits.wrap(all.with(extent->specifiers, extent->specifiers), "",
                 "static ");
    copy.before = style.newline + comment + style.line(0, "");
    copy.after = style.newline +
                 test->spell("static inline", change.testName, style) +
                 style.newline +
                 spellLauncher(kernel, change, *extent, text, *test, style);
    return copy;
  }

  edits.replace(findAttribute<CUDAGlobalAttr>(pattern, text),
                pattern->isStatic() ? "__device__" : "static __device__");
  if (std::optional<Piece> bounds =
          findAttribute<CUDALaunchBoundsAttr>(pattern, text))
    removeWord(*bounds, edits);
  StringRef rest = body->getText().drop_front().take_until(
      [](char c) { return c == '\r' || c == '\n'; });
  bool endsLine = rest.trim().empty() || rest.ltrim().starts_with("//");
  insert(body->span.begin + 1 + (endsLine ? rest.size() : 0),
         style.list(1, spellChoice(pattern, change),
                    test->getArguments("gridDim", "blockDim"), "))") +
             style.list(2,
                        "return " + change.guardedName +
                            spellTemplateArguments(pattern) + "(",
                        getParameterNames(pattern), ");") +
             (endsLine ? "" : style.line(1, "")));
  copy.at = skipCommentsAbove(all.buffer, lineStart);
  copy.before = (comment + style.line(0, "")).substr(style.newline.size());
  copy.after = style.newline + style.line(0, "// gpu-rewrite: keep") +
               test->spell("static __device__", change.testName, style) +
               style.newline + style.newline;
  return copy;
}

} // namespace gpurw
