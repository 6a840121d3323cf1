//===- Parse.cpp - From a source file to LLVM IR --------------------------===//

#include "gpu-rewrite/Frontend/Parse.h"
#include "Flags.h"
#include "HostFunctions.h"
#include "PlainFunctions.h"
#include "SiteMarks.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Source/Preprocessing.h"
#include "gpu-rewrite/Source/Promotions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclGroup.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/CodeGen/ModuleBuilder.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"

#include "Invocation.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "clang/AST/Attr.h"
#include "clang/Frontend/FrontendActions.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;

namespace gpurw {

namespace {

/// Holds the code generator back until the file is parsed. Only then can sites
/// be moved without a later instantiation copying their synthetic locations.
class DelayedCodeGen : public ASTConsumer {
public:
  using Prepare = llvm::function_ref<void(ASTContext &)>;

  DelayedCodeGen(CompilerInstance &compiler,
                 std::unique_ptr<CodeGenerator> generator,
                 const SiteTable &sites, SourceFacts &facts, Prepare prepare)
      : compiler(compiler), generator(std::move(generator)), sites(sites),
        facts(facts), prepare(prepare) {}

  void Initialize(ASTContext &context) override {
    generator->Initialize(context);
  }
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    delay(&ASTConsumer::HandleTopLevelDecl, group);
    if (compiler.getLangOpts().HIPStdPar)
      allowThrows(compiler);
    return true;
  }
  void HandleInlineFunctionDefinition(FunctionDecl *function) override {
    delay(&ASTConsumer::HandleInlineFunctionDefinition, function);
  }
  void HandleTagDeclDefinition(TagDecl *tag) override {
    delay(&ASTConsumer::HandleTagDeclDefinition, tag);
  }
  void HandleTagDeclRequiredDefinition(const TagDecl *tag) override {
    delay(&ASTConsumer::HandleTagDeclRequiredDefinition, tag);
  }
  void CompleteTentativeDefinition(VarDecl *variable) override {
    delay(&ASTConsumer::CompleteTentativeDefinition, variable);
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override {
    delay(&ASTConsumer::HandleCXXStaticMemberVarInstantiation, variable);
  }
  void HandleVTable(CXXRecordDecl *record) override {
    delay(&ASTConsumer::HandleVTable, record);
  }

  void HandleTranslationUnit(ASTContext &context) override {
    if (context.getDiagnostics().hasErrorOccurred())
      return;
    prepare(context);
    if (context.getDiagnostics().hasErrorOccurred())
      return;
    Named named = findContextFunctions(context);
    auto generate = [&] {
      sites.withSyntheticLocations(context, [&] {
        isDelaying = false;
        for (const std::function<void()> &event : events)
          event();
        for (auto [function, name] : named)
          name->symbols.push_back(
              generator->GetAddrOfGlobal(function, /*isForDefinition=*/false)
                  ->getName()
                  .str());
        generator->HandleTranslationUnit(context);
      });
    };
    const LangOptions &language = compiler.getLangOpts();
    if (language.CUDAIsDevice &&
        (language.HIPStdPar || llvm::any_of(named, [](const auto &each) {
           return isHostOnly(*each.first);
         })))
      withHostFunctions(compiler, generate);
    else
      generate();
  }

private:
  using Named = llvm::SetVector<std::pair<FunctionDecl *, FunctionName *>>;

  /// The hooks and replacements, which the code need not mention.
  Named findContextFunctions(ASTContext &context) {
    SmallVector<FunctionName *> names;
    for (Context &each : llvm::make_second_range(facts.contexts))
      for (CallRule &rule : each.rules)
        if (rule.kind != CallRule::Kind::Skip)
          names.push_back(&rule.function);
    Named named;
    if (!names.empty())
      forEachFunction(context, [&](FunctionDecl &function) {
        for (FunctionName *name : names)
          if (function.getIdentifier() && !function.isDeleted() &&
              !function.isCXXInstanceMember() &&
              !function.hasAttr<CUDAGlobalAttr>() &&
              StringRef(name->name).contains(function.getName()) &&
              hasName(&function, name->name))
            named.insert({function.getMostRecentDecl(), name});
      });
    return named;
  }

  template <typename Handler, typename Argument>
  void delay(Handler handler, Argument argument) {
    auto event = [=, this] { std::invoke(handler, generator, argument); };
    // Declarations of precompiled headers arrive when they are first needed.
    if (isDelaying)
      events.emplace_back(event);
    else
      event();
  }

  CompilerInstance &compiler;
  std::unique_ptr<CodeGenerator> generator;
  const SiteTable &sites;
  SourceFacts &facts;
  Prepare prepare;
  std::vector<std::function<void()>> events;
  bool isDelaying = true;
};

class ParseAction : public ASTFrontendAction {
public:
  ParseAction(llvm::LLVMContext &context, const SiteTable &sites,
              SourceFacts &facts, DelayedCodeGen::Prepare prepare)
      : context(context), sites(sites), facts(facts), prepare(prepare) {}

  CodeGenerator *generator = nullptr;

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef file) override {
    std::unique_ptr<CodeGenerator> owned =
        CreateLLVMCodeGen(compiler, file, context);
    generator = owned.get();
    return std::make_unique<DelayedCodeGen>(compiler, std::move(owned), sites,
                                            facts, prepare);
  }

private:
  llvm::LLVMContext &context;
  const SiteTable &sites;
  SourceFacts &facts;
  DelayedCodeGen::Prepare prepare;
};

} // namespace

struct ParsedFile::Compilation {
  Compilation(std::shared_ptr<CompilerInvocation> invocation,
              const ParseJob &job)
      : sites(job.firstSite), scope(job.scope),
        compiler(std::move(invocation)) {}
  ~Compilation() {
    if (action && !action->getCurrentInput().isEmpty())
      action->EndSourceFile();
  }

  Preprocessing preprocessing;
  SiteTable sites;
  const EditScope *scope;
  CompilerInstance compiler;
  const AdaptingFileSystem *files = nullptr;
  InputFiles inputs;
  std::optional<ParseAction> action;
};

ParsedFile::ParsedFile(std::unique_ptr<Compilation> compilation)
    : compilation(std::move(compilation)) {}

ParsedFile::~ParsedFile() = default;

SourceUnit ParsedFile::getSource() const {
  return {compilation->compiler.getASTContext(), compilation->sites,
          compilation->preprocessing, compilation->scope};
}

const Decl *ParsedFile::findDefinition(StringRef symbol) const {
  auto *function = dyn_cast_if_present<FunctionDecl>(
      compilation->action->generator->GetDeclForMangledName(symbol));
  return function ? function->getDefinition() : nullptr;
}

bool ParsedFile::isDeclaredByUser(StringRef symbol) const {
  const Decl *declaration =
      compilation->action->generator->GetDeclForMangledName(symbol);
  return declaration && !declaration->isImplicit() &&
         !compilation->compiler.getSourceManager().isInSystemHeader(
             declaration->getLocation());
}

std::map<std::string, std::string> ParsedFile::getUserTexts() const {
  const SourceManager &sources = compilation->compiler.getSourceManager();
  std::map<std::string, std::string> texts;
  for (unsigned index = 1; index < sources.local_sloc_entry_size(); ++index) {
    const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index);
    if (!entry.isFile() ||
        SrcMgr::isSystem(entry.getFile().getFileCharacteristic()))
      continue;
    if (const SrcMgr::ContentCache &content = entry.getFile().getContentCache();
        content.OrigEntry)
      texts[getRealPath(content.OrigEntry->getName())] =
          content.getBufferDataIfLoaded().value_or("");
  }
  for (const auto &[path, original] : compilation->files->originals)
    if (auto text = texts.find(path); text != texts.end())
      text->second = original;
  return texts;
}

std::set<std::string> ParsedFile::getSystemFiles() const {
  std::set<std::string> paths;
  for (const auto &[path, isSystem] : compilation->inputs)
    if (isSystem)
      paths.insert(getRealPath(path));
  return paths;
}

Survey ParsedFile::survey(llvm::StringMap<unsigned> &numbers) const {
  llvm::DenseMap<const Decl *, unsigned> numberOfDefinition;
  Survey result = surveyUnit(getSource(), numberOfDefinition);
  for (const llvm::Function &function : *module)
    if (unsigned number =
            function.isDeclaration()
                ? 0
                : numberOfDefinition.lookup(findDefinition(function.getName())))
      numbers[function.getName()] = number;
  return result;
}

static std::set<std::string> findUserFiles(const SourceManager &sources) {
  std::set<std::string> files;
  for (unsigned index = 1; index < sources.local_sloc_entry_size(); ++index) {
    const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index);
    if (entry.isFile() &&
        !SrcMgr::isSystem(entry.getFile().getFileCharacteristic()))
      files.insert(entry.getFile().getName().str());
  }
  return files;
}

/// Turns the user's names for kernels into symbols, and finds the names of the
/// kernels' parameters.
static void nameKernels(ParsedFile &parsed) {
  auto translate = [&](KernelFilter &kernels) {
    // The names stay, so that a filter without a match admits nothing.
    for (const std::string &name : KernelFilter(kernels))
      for (const llvm::Function &function : *parsed.module)
        if (!function.isDeclaration() && isNamed(function, name))
          kernels.insert(function.getName().str());
  };
  for (Directive &directive : parsed.facts.directives)
    translate(directive.kernels);
  for (Attachment &attachment : parsed.facts.attachments)
    translate(attachment.kernels);
  for (RangePromise &range : llvm::make_second_range(parsed.facts.ranges))
    translate(range.kernels);
  for (llvm::Function *kernel : findCudaKernels(*parsed.module))
    if (auto *definition = cast_if_present<FunctionDecl>(
            parsed.findDefinition(kernel->getName())))
      for (const ParmVarDecl *parameter : definition->parameters())
        parsed.facts.parameterNames[kernel->getName().str()].push_back(
            parameter->getNameAsString());
}

/// Numbers the sites, and finds what the user says about them.
static void prepareSites(const ParseJob &job, ASTContext &ast,
                         const Preprocessing &preprocessing, SiteTable &sites,
                         SourceFacts &facts) {
  facts.userFiles = findUserFiles(ast.getSourceManager());
  facts.hasFastMath = job.toolkit && asksForIntrinsics(job.flags);
  markAsUsed(ast, job.wanted);
  if (!job.policy.rewrite)
    return;
  sites.number(ast, job.scope);
  resolveSteering(ast, preprocessing.comments, job.config, sites, facts);
  if (job.config)
    facts.contexts = job.config->contexts;
  if (job.policy.floats == Narrowing::Promotions ||
      llvm::any_of(facts.contexts, [](const auto &each) {
        return each.second.policy.floats == Narrowing::Promotions;
      }))
    for (const DoubleExpression &expression : findDoubleExpressions(ast, sites))
      if (expression.isAccident)
        facts.promoted.insert(expression.sites.begin(), expression.sites.end());
}

static llvm::Expected<std::unique_ptr<ParsedFile>>
parseOnce(const ParseJob &job, llvm::LLVMContext &context,
          const Attempt &attempt) {
  std::shared_ptr<CompilerInvocation> invocation =
      createInvocation(job, job.parsesHostSide, attempt.log);
  if (!invocation)
    return inputError(
        "Clang does not accept the flags for '" + job.file + "'" +
        (job.hostFlags.empty()
             ? "; what follows '--' is in Clang's spelling, not nvcc's"
             : ""));
  const LangOptions &language = invocation->getLangOpts();
  if (language.RoundingMath ||
      language.getDefaultExceptionMode() != LangOptions::FPE_Ignore)
    return inputError(
        "kernels have neither rounding modes nor floating-point traps; drop "
        "-frounding-math, -ftrapping-math or -ffp-model=strict");
  auto owned = std::make_unique<ParsedFile::Compilation>(invocation, job);
  ParsedFile::Compilation &compilation = *owned;
  auto parsed = std::make_unique<ParsedFile>(std::move(owned));
  CompilerInstance &compiler = compilation.compiler;
  compilation.files =
      &prepareCompiler(job, compiler, attempt, compilation.inputs);
  auto prepare = [&](ASTContext &ast) {
    if (!attempt.lessons.sharedObjects.empty())
      restoreSharedObjects(ast);
    prepareSites(job, ast, compilation.preprocessing, compilation.sites,
                 parsed->facts);
  };
  ParseAction &action = compilation.action.emplace(context, compilation.sites,
                                                   parsed->facts, prepare);
  bool isParsed = runAction(job, compiler, action, compilation.inputs, [&] {
    if (job.policy.rewrite)
      compilation.preprocessing.listenTo(compiler.getPreprocessor());
  });
  if (job.inputs)
    job.inputs->insert(compilation.inputs.begin(), compilation.inputs.end());
  doubtHeaders(compiler, attempt, isParsed,
               isParsed ? action.generator->GetModule() : nullptr);
  // The syntax tree may outlive `log`.
  compiler.getDiagnostics().setClient(new IgnoringDiagConsumer());
  if (!isParsed)
    return inputError(
        "'" + job.file + "' does not compile; mend the errors above" +
        (job.hostFlags.empty() ? ", or pass the flags that it needs after '--'"
                               : ""));
  parsed->module = action.generator->ReleaseModule();
  restoreAssembly(*parsed->module);
  // Clang declares another file's kernel as a plain function, which NVIDIA's
  // linker refuses.
  for (llvm::Function &function : *parsed->module)
    if (const Decl *declaration =
            job.toolkit && function.isDeclaration()
                ? action.generator->GetDeclForMangledName(function.getName())
                : nullptr;
        declaration && declaration->hasAttr<CUDAGlobalAttr>())
      function.setCallingConv(llvm::CallingConv::PTX_Kernel);
  if (language.CUDAIsDevice && language.HIPStdPar)
    markHostCode(*parsed->module, *action.generator);
  if (job.hasShortLongDouble || (language.CUDAIsDevice && language.HIPStdPar))
    markLongDoubleUnions(*parsed->module, *action.generator);
  markSites(*parsed->module, compilation.sites,
            [&](StringRef symbol) { return parsed->findDefinition(symbol); });
  numberPlainFunctions(*parsed->module);
  nameKernels(*parsed);
  return parsed;
}

llvm::Expected<std::unique_ptr<ParsedFile>>
parse(const ParseJob &job, llvm::LLVMContext &context, llvm::raw_ostream &log) {
  if (llvm::Error error = checkFlags(job.flags))
    return error;
  std::optional<llvm::Expected<std::unique_ptr<ParsedFile>>> parsed;
  attemptUntilSettled(log, [&](const Attempt &attempt) {
    if (parsed)
      llvm::consumeError(parsed->takeError());
    parsed.emplace(parseOnce(job, context, attempt));
  });
  return std::move(*parsed);
}

} // namespace gpurw
