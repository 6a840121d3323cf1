//===- Survey.cpp - The records of functions and calls --------------------===//

#include "GuardedKernels.h"
#include "Overloads.h"
#include "Surveyor.h"
#include "Syntax.h"
#include "TextUses.h"
#include "gpu-rewrite/Source/Preprocessing.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"

#include "llvm/Support/Regex.h"

using namespace clang;

namespace gpurw {

bool mayBeMadeUp(StringRef name) {
  return name.contains_insensitive("_f32") ||
         name.contains_insensitive("_i32") || name.starts_with("launch_");
}

void Surveyor::addPreprocessing(Survey &survey) const {
  const SourceManager &sources = unit.context.getSourceManager();
  for (unsigned index = 1; index < sources.local_sloc_entry_size(); ++index)
    if (const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index);
        entry.isFile() &&
        !SrcMgr::isSystem(entry.getFile().getFileCharacteristic()))
      survey.files.insert(
          text.getPath(SourceLocation::getFromRawEncoding(entry.getOffset())));
  survey.files.erase("");
  for (StringRef skipped : unit.preprocessing.getSkippedText())
    addWords(skipped, survey.skippedWords);
  for (const auto &entry : unit.context.Idents)
    if (mayBeMadeUp(entry.getKey()))
      survey.takenNames.insert(entry.getKey().str());
  if (IdentifierInfoLookup *precompiled =
          unit.context.Idents.getExternalIdentifierLookup()) {
    std::unique_ptr<IdentifierIterator> names(precompiled->getIdentifiers());
    for (StringRef name = names->Next(); !name.empty(); name = names->Next())
      if (mayBeMadeUp(name))
        survey.takenNames.insert(name.str());
  }

  for (const auto &[name, macro] : unit.preprocessing.definitions)
    for (const Token &token : macro->tokens())
      if (token.getIdentifierInfo())
        survey.macroWords[name.str()].insert(
            token.getIdentifierInfo()->getName().str());
  for (auto [use, macro] : unit.preprocessing.expansions)
    survey.uses[text.getKey(macro->getDefinitionLoc())].insert(
        text.getKey(use));
  for (const auto &[variable, uses] : inventory.uses)
    if (variable->isFileVarDecl())
      for (const DeclRefExpr *use : uses)
        survey.uses[text.getKey(variable->getBeginLoc())].insert(
            text.getKey(use->getLocation()));
}

/// Whether `function` is declared with others, as in `double f(int), g(int);`.
bool Surveyor::sharesDeclaration(const FunctionDecl *function) const {
  return llvm::any_of(function->redecls(), [&](const FunctionDecl
                                                   *declaration) {
    std::optional<Piece> piece = text.findExpanded(
        {declaration->getLocation(), declaration->getEndLoc()});
    return piece &&
           (piece->buffer.take_front(piece->span.begin)
                .rtrim()
                .ends_with(",") ||
            piece->buffer.drop_front(piece->span.end).ltrim().starts_with(","));
  });
}

static bool hasOtherDefinition(StringRef name, const Preprocessing &notes) {
  llvm::Regex definition(
      "[[:alnum:]_*&>][[:space:]:]+" + llvm::Regex::escape(name) +
      "[[:space:]]*\\([^;{}]*\\)[[:space:][:alpha:]]*(\\{|#)");
  return !name.empty() &&
         llvm::any_of(notes.getSkippedText(), [&](StringRef text) {
           return text.contains(name) && definition.match(text);
         });
}

static bool mayBeCalledInSkippedText(const FunctionDecl *function,
                                     const Preprocessing &notes) {
  if (!function->isOverloadedOperator())
    return notes.isInSkippedText(function->getNameAsString());
  return llvm::any_of(notes.getSkippedText(), [&](StringRef text) {
    return text.contains(
        getOperatorSpelling(function->getOverloadedOperator()));
  });
}

void Surveyor::addAbilities(const FunctionDecl *function,
                            FunctionRecord &record) const {
  const FunctionDecl *pattern = getPattern(function);
  auto *method = dyn_cast<CXXMethodDecl>(function);
  bool isPlain = !(method && method->isVirtual()) &&
                 !sharesDeclaration(pattern) && !record.hasOtherDefinition;
  record.canChangeTwinSignature =
      !function->isVariadic() &&
      llvm::none_of(pattern->parameters(), [](const ParmVarDecl *each) {
        return each->isParameterPack();
      });
  bool keepsItsCalls = isChosenByVectors(function) ||
                       (function->getIdentifier() && !isOverloaded(function));
  record.canChangeSignature =
      record.canChangeTwinSignature &&
      (inventory.localLambdas.contains(function) ||
       (isPlain && keepsItsCalls && !record.isDeclaredElsewhere &&
        !isSpecialized(function) &&
        !(function->isExternC() && record.isExternal) &&
        !mayBeCalledInSkippedText(function, unit.preprocessing)));

  auto *body = dyn_cast_if_present<CompoundStmt>(function->getBody());
  std::optional<Piece> all = text.findExpanded(pattern->getSourceRange());
  bool canCopy =
      body && all && text.isPlain(body->getLBracLoc()) &&
      text.isPlain(body->getRBracLoc()) &&
      !llvm::Regex("#[ \t]*define").match(all->getText()) &&
      llvm::none_of(function->decls(), [](const Decl *local) {
        auto *variable = dyn_cast<VarDecl>(local);
        return variable && variable->isStaticLocal() &&
               !variable->getType().isConstant(variable->getASTContext());
      });
  record.canHaveTwin =
      canCopy && isPlain && function->getIdentifier() &&
      !pattern->getFriendObjectKind() &&
      pattern->getTemplateSpecializationKind() != TSK_ExplicitSpecialization &&
      text.isPlain(pattern->getLocation()) &&
      (!pattern->getQualifier() ||
       text.isPlain(pattern->getFirstDecl()->getLocation()));
  record.canBranch = canCopy && record.isCuda && !record.isConstexpr &&
                     !function->hasAttr<CUDAGlobalAttr>();
}

void Surveyor::describe(const FunctionDecl *function,
                        FunctionRecord &record) const {
  const FunctionDecl *pattern = getPattern(function);
  auto *method = dyn_cast<CXXMethodDecl>(function);
  bool isLambda = isLambdaCallOperator(function);
  if (function->getIdentifier())
    record.name = function->getName();
  else if (method)
    record.name = method->getParent()->getName();
  record.file = text.getPath(pattern->getLocation());
  record.isPattern = function->isTemplated();
  record.isInstance = isInstantiated(function);
  record.isMethod = method != nullptr;
  record.isExternal = function->isExternallyVisible();
  record.isConstexpr = function->isConstexpr() && !isLambda;
  record.isCuda = unit.context.getLangOpts().CUDA;
  record.runsOnHost = runsOnHost(function);
  record.isLambda = isLambda;
  record.isArgument = inventory.argumentLambdas.contains(function);
  record.isGenericLambda = isLambda && method->getParent()->isGenericLambda();
  record.hasOtherDefinition =
      function->getIdentifier() &&
      hasOtherDefinition(record.name, unit.preprocessing);
  for (const FunctionDecl *declaration : pattern->redecls()) {
    record.homes.insert(text.getPath(declaration->getLocation()));
    record.isDeclaredElsewhere |=
        !text.findObstacle(declaration->getLocation()).empty();
  }
  addAbilities(function, record);
  if (!function->doesThisDeclarationHaveABody())
    return;
  record.key =
      text.getKey(function->getBody() ? function->getBody()->getBeginLoc()
                                      : function->getLocation());
  record.obstacle = text.findObstacle(pattern->getLocation());
  if (function->isImplicit() || function->isDefaulted() ||
      !isa_and_present<CompoundStmt>(function->getBody())) {
    record.key += "~" + record.symbol;
    record.obstacle = "the compiler writes this function";
  }
}

bool Surveyor::seesTwin(const Reference &reference, bool isLocal) const {
  if (auto *name = dyn_cast<DeclRefExpr>(reference.name);
      name && isa<UsingShadowDecl>(name->getFoundDecl()))
    return false;
  const FunctionDecl *pattern = getPattern(reference.target);
  if (isa<CXXMethodDecl>(pattern))
    return !isLocal;
  if (isLocal &&
      (pattern->getQualifier() || !pattern->doesThisDeclarationHaveABody()))
    return false;
  const SourceManager &sources = unit.context.getSourceManager();
  return llvm::any_of(pattern->redecls(), [&](const FunctionDecl *declaration) {
    SourceLocation name = declaration->getLocation();
    return text.isPlain(name) && !declaration->isLocalExternDecl() &&
           !declaration->getFriendObjectKind() &&
           (!isLocal || sources.isWrittenInMainFile(name)) &&
           sources.isBeforeInTranslationUnit(
               name, sources.getExpansionLoc(reference.name->getExprLoc()));
  });
}

CallRecord Surveyor::describe(const Reference &reference) const {
  CallRecord record;
  const CallExpr *call = reference.call;
  record.callee = inventory.getNumber(reference.target);
  record.isConstant =
      !reference.isEvaluated || (call && isConstantCall(call, unit.context));
  record.isBeforeBody = reference.part == Part::BeforeBody;
  record.position = getCallPosition(call ? call : reference.name, unit.context);
  if (!call)
    return record;
  auto isWithin = [&](MacroReach reach) {
    return (isa<CXXOperatorCallExpr>(call) ||
            text.findSpelling(getNameLocation(reference.name), reach)) &&
           llvm::all_of(getArguments(call), [&](const Expr *argument) {
             return isa<CXXDefaultArgExpr>(argument) ||
                    text.find(argument->getSourceRange(), reach);
           });
  };
  record.isEditable = reference.isEvaluated &&
                      reference.part != Part::Elsewhere &&
                      isWithin(MacroReach::Everywhere);
  record.isInMacro = !isWithin(MacroReach::None);
  record.seesTwin = seesTwin(reference, /*isLocal=*/false);
  record.seesLocalTwin = seesTwin(reference, /*isLocal=*/true);
  for (auto [index, pair] : llvm::enumerate(
           llvm::zip(reference.target->parameters(), getArguments(call)))) {
    auto [parameter, argument] = pair;
    if (!leadsToDoubles(parameter) || isa<MaterializeTemporaryExpr>(argument))
      continue;
    const DeclRefExpr *use = getAliasedVariable(argument, parameter);
    record.aliases[index] = use ? unit.sites.get(use->getDecl()) : noSite;
  }
  return record;
}

Survey Surveyor::run(llvm::DenseMap<const Decl *, unsigned> &numbers) {
  Survey survey;
  const SourceManager &sources = unit.context.getSourceManager();
  survey.file = getRealPath(sources, sources.getMainFileID());
  survey.isCuda = unit.context.getLangOpts().CUDA;
  addPreprocessing(survey);
  ASTNameGenerator symbols(unit.context);
  for (const auto &[function, contents] : inventory.functions) {
    numbers[function] = survey.functions.size();
    FunctionRecord &record = survey.functions.emplace_back();
    for (const Reference &reference : contents.references)
      record.calls.push_back(describe(reference));
    if (!function)
      continue;
    if (!function->isTemplated() && !isa<CXXDeductionGuideDecl>(function))
      record.symbol = symbols.getName(function);
    describe(function, record);
    if (contents.owner)
      record.owner = inventory.getNumber(contents.owner);
    if (record.isPattern || record.key.empty())
      continue;
    record.precisions = findPrecisions(function);
    addSites(function, contents, record);
    if (function->hasAttr<CUDAGlobalAttr>())
      surveyKernel(function, text, inventory, record);
  }
  return survey;
}

Survey surveyUnit(const SourceUnit &unit,
                  llvm::DenseMap<const Decl *, unsigned> &numbers) {
  return Surveyor(unit).run(numbers);
}

} // namespace gpurw
