//===- Steering.cpp - From comments and config to facts -------------------===//

#include "gpu-rewrite/Source/Steering.h"
#include "Syntax.h"
#include "UserCodeVisitor.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Expr.h"
#include "clang/Analysis/Analyses/ExprMutationAnalyzer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw {
namespace {

/// The user's functions, variables and statements, with their lines.
class Outline : public UserCodeVisitor {
public:
  struct Variable {
    VarDecl *declaration;
    const FunctionDecl *function;
  };

  explicit Outline(ASTContext &context) : UserCodeVisitor(context) {
    visitUserCode();
  }

  bool VisitFunctionDecl(FunctionDecl *function) override {
    if (function->doesThisDeclarationHaveABody())
      functions.push_back(function);
    else if (function->getDefinition())
      prototypes.push_back(function);
    note(function->getSourceRange());
    note({function->getLocation(), function->getEndLoc()});
    return true;
  }
  bool VisitFunctionTemplateDecl(FunctionTemplateDecl *pattern) override {
    note(pattern->getSourceRange());
    return true;
  }
  bool VisitDecl(Decl *declaration) override {
    if (isa<TagDecl, NamespaceDecl, ClassTemplateDecl>(declaration))
      note(declaration->getSourceRange());
    return true;
  }
  bool VisitExpr(Expr *expression) override {
    if (isa<BinaryOperator, CallExpr>(expression))
      operations.push_back(expression);
    return true;
  }
  bool VisitVarDecl(VarDecl *variable) override {
    auto *function = dyn_cast<FunctionDecl>(variable->getDeclContext());
    if (function && function->doesThisDeclarationHaveABody() &&
        variable->hasLocalStorage() && variable->getIdentifier())
      variables.push_back({variable, function});
    return true;
  }
  bool VisitStmt(Stmt *statement) override {
    note(statement->getSourceRange());
    if (isa<CompoundStmt>(statement))
      blocks.push_back(getLines(statement->getSourceRange()));
    return true;
  }

  LineRange getLines(SourceRange range) const {
    const SourceManager &sources = context.getSourceManager();
    PresumedLoc begin = sources.getPresumedLoc(range.getBegin());
    PresumedLoc end = sources.getPresumedLoc(range.getEnd());
    if (begin.isInvalid() || end.isInvalid())
      return {};
    return {begin.getFilename(), begin.getLine(),
            std::max(begin.getLine(), end.getLine())};
  }

  /// The line of `target`, and all of a function or statement that begins
  /// there.
  LineRange getCoveredLines(SourceLocation target) const {
    LineRange lines = getLines(target);
    if (auto found = lastLines.find({lines.file, lines.first});
        found != lastLines.end())
      lines.last = found->second;
    return lines;
  }

  /// Lets comments in these system headers cover whole declarations too.
  void addHeaders(const DeclContext &scope, const std::set<FileID> &files) {
    for (const Decl *declaration : scope.decls()) {
      auto *pattern = dyn_cast<TemplateDecl>(declaration);
      const Decl *inner = pattern ? pattern->getTemplatedDecl() : declaration;
      bool isThere = files.contains(
          context.getSourceManager().getFileID(declaration->getBeginLoc()));
      if (isThere)
        note(declaration->getSourceRange());
      if (isa_and_present<NamespaceDecl, LinkageSpecDecl>(inner) ||
          (isThere && isa_and_present<RecordDecl>(inner)))
        addHeaders(*cast<DeclContext>(inner), files);
    }
  }

  std::vector<const FunctionDecl *> functions;
  std::vector<const FunctionDecl *> prototypes;
  std::vector<const Expr *> operations;
  std::vector<Variable> variables;
  std::vector<LineRange> blocks;

private:
  void note(SourceRange range) {
    LineRange lines = getLines(range);
    unsigned &last = lastLines[{lines.file, lines.first}];
    last = std::max(last, lines.last);
  }

  std::map<std::pair<std::string, unsigned>, unsigned> lastLines;
};

class Resolver {
public:
  Resolver(ASTContext &context, const Config *config, SiteTable &sites,
           SourceFacts &facts)
      : context(context), config(config), outline(context), sites(sites),
        facts(facts) {}

  void addComments(ArrayRef<SteeringComment> comments);
  void addEntry(ConfigEntry &entry);
  void addFunctions();

private:
  void addComment(const SteeringComment &comment);
  std::vector<LineRange> addDefinitions(const LineRange &lines) const;
  void addAction(Action action, const LineRange &lines);
  void report(const SteeringComment &comment, const Twine &text);
  bool addRange(const Outline::Variable &variable, const RangePromise &range,
                LineRange lines);
  LineRange findReach(const Outline::Variable &variable, LineRange lines) const;
  bool addToVariable(const Outline::Variable &variable,
                     const ConfigEntry &entry, const KernelFilter &kernels);

  ASTContext &context;
  const Config *config;
  Outline outline;
  SiteTable &sites;
  SourceFacts &facts;
};

} // namespace

static bool encloses(const LineRange &outer, const LineRange &inner) {
  return outer.file == inner.file && outer.first <= inner.first &&
         inner.first <= outer.last;
}

bool Resolver::addRange(const Outline::Variable &variable,
                        const RangePromise &range, LineRange lines) {
  QualType type = getNumberType(variable.declaration);
  if (variable.function->isTemplated())
    return type->isRealType() || type->isDependentType();
  if (type->isRealType())
    facts.ranges[sites.addRange(variable.declaration, std::move(lines))] =
        range;
  return type->isRealType();
}

/// A promise about a variable that never changes lasts to the end of its block.
LineRange Resolver::findReach(const Outline::Variable &variable,
                              LineRange lines) const {
  const VarDecl *declaration = variable.declaration;
  bool mayChange =
      declaration->getType()->isPointerType() ||
              declaration->getType()->isReferenceType()
          ? !getNumberType(declaration).isConstQualified()
          : ExprMutationAnalyzer(*variable.function->getBody(), context)
                .isMutated(declaration);
  if (mayChange)
    return lines;
  const LineRange *closest = nullptr;
  for (const LineRange &block : outline.blocks)
    if (encloses(block, lines) && (!closest || block.first >= closest->first))
      closest = &block;
  lines.last = closest ? std::max(closest->last, lines.last) : lines.last;
  return lines;
}

/// `lines`, and those that define the functions which are only declared there.
std::vector<LineRange> Resolver::addDefinitions(const LineRange &lines) const {
  std::vector<LineRange> all{lines};
  for (const FunctionDecl *prototype : outline.prototypes)
    if (encloses(lines, outline.getLines(prototype->getLocation())))
      all.push_back(
          outline.getLines(prototype->getDefinition()->getSourceRange()));
  return all;
}

void Resolver::report(const SteeringComment &comment, const Twine &text) {
  DiagnosticsEngine &diagnostics = context.getDiagnostics();
  diagnostics.Report(comment.written, diagnostics.getCustomDiagID(
                                          DiagnosticsEngine::Error, "%0"))
      << text.str();
}

/// What is only declared on `lines` is steered where it takes effect.
void Resolver::addAction(Action action, const LineRange &lines) {
  for (const LineRange &covered : addDefinitions(lines))
    facts.directives.push_back({action, covered, noSite, {}});

  auto isDefinedThere = [&](const Stmt *node) {
    const Expr *part = getWritten(cast<Expr>(node)->IgnoreParenImpCasts());
    auto *use = dyn_cast<DeclRefExpr>(part);
    auto *global = use ? dyn_cast<VarDecl>(use->getDecl()) : nullptr;
    SourceLocation location = part->getExprLoc();
    if (global && global->isFileVarDecl())
      location = global->getLocation();
    else if (!context.getSourceManager().isMacroBodyExpansion(location))
      return false;
    return encloses(
        lines,
        outline.getLines(context.getSourceManager().getSpellingLoc(location)));
  };
  for (const Expr *operation : outline.operations)
    if (SiteId site = sites.get(operation);
        site && (isDefinedThere(operation) ||
                 llvm::any_of(operation->children(), isDefinedThere)))
      facts.directives.push_back({action, {}, site, {}});
}

void Resolver::addComment(const SteeringComment &comment) {
  LineRange lines = outline.getCoveredLines(comment.target);
  if (comment.action) {
    addAction(*comment.action, lines);
    return;
  }
  if (!comment.context.empty()) {
    if (std::string text =
            Config::explainUnknownContext(config, comment.context);
        !text.empty())
      report(comment, text);
    for (const LineRange &covered : addDefinitions(lines))
      facts.attachments.push_back({comment.context, covered, {}});
    return;
  }
  bool isFound = false;
  for (const Outline::Variable &variable : outline.variables) {
    if (variable.declaration->getName() != comment.variable)
      continue;
    LineRange declared = outline.getLines(variable.declaration->getLocation());
    if (encloses(lines, declared))
      isFound |= addRange(variable, comment.range, {});
    else if (declared.first < lines.first &&
             encloses(outline.getLines(variable.function->getSourceRange()),
                      lines))
      isFound |= addRange(variable, comment.range,
                          variable.function->isTemplated()
                              ? lines
                              : findReach(variable, lines));
  }
  if (!isFound)
    report(comment,
           "'" + comment.variable +
               "' is no parameter or local variable here that holds numbers");
}

void Resolver::addComments(ArrayRef<SteeringComment> comments) {
  const SourceManager &sources = context.getSourceManager();
  std::set<FileID> headers;
  for (const SteeringComment &comment : comments)
    if (sources.isInSystemHeader(comment.target))
      headers.insert(sources.getFileID(comment.target));
  if (!headers.empty())
    outline.addHeaders(*context.getTranslationUnitDecl(), headers);
  for (const SteeringComment &comment : comments)
    addComment(comment);
}

bool hasName(const FunctionDecl *function, StringRef name) {
  name = name.starts_with("operator") ? name : name.split('<').first;
  name.consume_front("::");
  std::string qualified = function->getQualifiedNameAsString();
  // What is said of a function holds for the copies that a rewrite made of it.
  if (StringRef original = qualified;
      !name.ends_with("32") &&
      (original.consume_back("_f32") || original.consume_back("_i32")))
    qualified = original.str();
  auto *method = dyn_cast<CXXMethodDecl>(function);
  return name == qualified ||
         StringRef(qualified).ends_with(("::" + name).str()) ||
         (method && name == method->getParent()->getNameAsString() +
                                "::" + function->getNameAsString());
}

bool Resolver::addToVariable(const Outline::Variable &variable,
                             const ConfigEntry &entry,
                             const KernelFilter &kernels) {
  const VarDecl *declaration = variable.declaration;
  if (entry.range &&
      !addRange(variable, {entry.range->lo, entry.range->hi, kernels}, {}))
    return false;
  if (!entry.action)
    return true;
  if (SiteId site = sites.get(declaration))
    facts.directives.push_back({*entry.action, {}, site, kernels});
  if (!isa<ParmVarDecl>(declaration))
    facts.directives.push_back({*entry.action,
                                outline.getLines(declaration->getSourceRange()),
                                noSite, kernels});
  return true;
}

void Resolver::addEntry(ConfigEntry &entry) {
  KernelFilter kernels;
  if (!entry.kernel.empty()) {
    kernels.insert(entry.kernel);
    if (llvm::none_of(outline.functions, [&](const FunctionDecl *function) {
          return hasName(function, entry.kernel);
        }))
      return;
  }
  StringRef name = entry.function.empty() && entry.variable.empty()
                       ? entry.kernel
                       : entry.function;
  auto selects = [&](const FunctionDecl *function) {
    return (name.empty() || hasName(function, name)) &&
           config->selectsFile(entry,
                               outline.getLines(function->getLocation()).file);
  };
  for (const Outline::Variable &variable : outline.variables)
    if (variable.declaration->getName() == entry.variable &&
        selects(variable.function))
      entry.hasMatched |= addToVariable(variable, entry, kernels);
  if (!entry.variable.empty())
    return;

  std::set<std::tuple<std::string, unsigned, unsigned>> covered;
  for (const FunctionDecl *function : outline.functions)
    if (LineRange lines = outline.getLines(function->getSourceRange());
        selects(function))
      covered.emplace(lines.file, name.empty() ? 1 : lines.first,
                      name.empty() ? UINT_MAX : lines.last);
  for (const auto &[file, first, last] : covered) {
    if (entry.action)
      facts.directives.push_back(
          {*entry.action, {file, first, last}, noSite, kernels});
    // On the same lines, a comment and an earlier entry are further in.
    if (!entry.context.empty())
      facts.attachments.insert(
          facts.attachments.begin(),
          {entry.context,
           {file, first, last},
           entry.function.empty() ? KernelFilter() : kernels});
  }
  entry.hasMatched |= !covered.empty();
}

void Resolver::addFunctions() {
  for (const FunctionDecl *function : outline.functions) {
    if (function->isTemplateInstantiation() || function->isImplicit() ||
        isLambdaCallOperator(function))
      continue;
    std::string name = function->getNameAsString();
    if (auto *method = dyn_cast<CXXMethodDecl>(function))
      name = method->getParent()->getNameAsString() + "::" + name;
    facts.functions.emplace_back(outline.getLines(function->getSourceRange()),
                                 name);
  }
}

void resolveSteering(ASTContext &context, ArrayRef<SteeringComment> comments,
                     Config *config, SiteTable &sites, SourceFacts &facts) {
  Resolver resolver(context, config, sites, facts);
  resolver.addFunctions();
  if (config)
    for (const auto &[anchor, isThere] :
         Anchors(facts).apply(config->tuned, facts))
      config->tunedMatches[anchor] |= isThere;
  resolver.addComments(comments);
  if (config)
    for (ConfigEntry &entry : config->entries)
      resolver.addEntry(entry);
  std::multimap<unsigned, Attachment, std::greater<>> byLength;
  for (Attachment &each : std::exchange(facts.attachments, {}))
    byLength.emplace(each.lines.last - each.lines.first, std::move(each));
  llvm::append_range(facts.attachments, llvm::make_second_range(byLength));
}

void markAsUsed(ASTContext &context, ArrayRef<std::string> names) {
  if (names.empty())
    return;
  for (const FunctionDecl *function : Outline(context).functions)
    if (!function->isTemplated() && llvm::any_of(names, [&](StringRef name) {
          return hasName(function, name);
        }))
      const_cast<FunctionDecl *>(function)->addAttr(
          UsedAttr::CreateImplicit(context));
}

} // namespace gpurw
