//===- Parse.cpp - From a source file to LLVM IR --------------------------===//

#include "gpu-rewrite/Frontend/Parse.h"
#include "Flags.h"
#include "SiteMarks.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Source/DroppedText.h"
#include "gpu-rewrite/Source/Promotions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclGroup.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/PreprocessorOptions.h"

#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;

namespace gpurw {

namespace {

/// Holds the code generator back until the file is parsed. Only then can sites
/// be moved without a later instantiation copying their synthetic locations.
class DelayedCodeGen : public ASTConsumer {
public:
  using Finish = llvm::function_ref<void(ASTContext &, CodeGenerator &,
                                         const SiteTable &)>;
  using Prepare = llvm::function_ref<void(ASTContext &, SiteTable &)>;

  DelayedCodeGen(std::unique_ptr<CodeGenerator> generator, Prepare prepare,
                 Finish finish)
      : generator(std::move(generator)), prepare(prepare), finish(finish) {}

  void Initialize(ASTContext &context) override {
    generator->Initialize(context);
  }
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    delay(&ASTConsumer::HandleTopLevelDecl, group);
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
    SiteTable sites;
    prepare(context, sites);
    if (context.getDiagnostics().hasErrorOccurred())
      return;
    sites.withSyntheticLocations(context, [&] {
      for (const std::function<void()> &event : events)
        event();
      generator->HandleTranslationUnit(context);
    });
    if (!context.getDiagnostics().hasErrorOccurred())
      finish(context, *generator, sites);
  }

private:
  template <typename Handler, typename Argument>
  void delay(Handler handler, Argument argument) {
    events.emplace_back(
        [=, this] { std::invoke(handler, generator, argument); });
  }

  std::unique_ptr<CodeGenerator> generator;
  Prepare prepare;
  Finish finish;
  std::vector<std::function<void()>> events;
};

class ParseAction : public ASTFrontendAction {
public:
  ParseAction(llvm::LLVMContext &context, DroppedText *dropped,
              DelayedCodeGen::Prepare prepare, DelayedCodeGen::Finish finish)
      : context(context), dropped(dropped), prepare(prepare), finish(finish) {}

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef file) override {
    if (dropped)
      dropped->listenTo(compiler.getPreprocessor());
    return std::make_unique<DelayedCodeGen>(
        CreateLLVMCodeGen(compiler, file, context), prepare, finish);
  }

private:
  llvm::LLVMContext &context;
  DroppedText *dropped;
  DelayedCodeGen::Prepare prepare;
  DelayedCodeGen::Finish finish;
};

} // namespace

static std::shared_ptr<CompilerInvocation>
createInvocation(const ParseJob &job, llvm::raw_ostream &log) {
  std::vector<std::string> arguments = job.getSourceFlags();
  llvm::append_values(arguments, "-gline-tables-only",
                      "-fdebug-compilation-dir=.");
  if (job.toolkit)
    arguments.emplace_back("--cuda-device-only");
  std::vector<const char *> command{job.installation.clang.c_str()};
  for (const std::string &argument : arguments)
    command.push_back(argument.c_str());
  std::string file =
      (StringRef(job.file).starts_with("-") ? "./" : "") + job.file;
  command.push_back(file.c_str());

  DiagnosticOptions options;
  TextDiagnosticPrinter printer(log, options);
  printer.setPrefix("gpu-rewrite");
  CreateInvocationOptions settings;
  settings.Diags = CompilerInstance::createDiagnostics(
      *llvm::vfs::getRealFileSystem(), options, &printer,
      /*ShouldOwnClient=*/false);
  settings.Diags->setIgnoreAllWarnings(true);
  std::shared_ptr<CompilerInvocation> invocation =
      clang::createInvocation(command, settings);
  if (!invocation || settings.Diags->hasErrorOccurred())
    return nullptr;
  invocation->getFrontendOpts().DisableFree = false;
  // At -O0 or with -fno-inline, Clang would forbid optimising the kernels.
  CodeGenOptions &generation = invocation->getCodeGenOpts();
  generation.OptimizationLevel =
      std::max<unsigned>(generation.OptimizationLevel, 2);
  generation.setInlining(CodeGenOptions::NormalInlining);
  for (const auto &[path, text] : job.texts)
    invocation->getPreprocessorOpts().addRemappedFile(
        path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
  return invocation;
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
  for (RangePromise &range : llvm::make_second_range(parsed.facts.ranges))
    translate(range.kernels);
  for (llvm::Function *kernel : findCudaKernels(*parsed.module))
    if (auto *definition = cast_if_present<FunctionDecl>(
            parsed.findDefinition(kernel->getName())))
      for (const ParmVarDecl *parameter : definition->parameters())
        parsed.facts.parameterNames[kernel->getName().str()].push_back(
            parameter->getNameAsString());
}

llvm::Error parse(const ParseJob &job, llvm::LLVMContext &context,
                  llvm::raw_ostream &log,
                  llvm::function_ref<llvm::Error(ParsedFile &)> use) {
  if (llvm::Error error = checkFlags(job.flags))
    return error;
  std::shared_ptr<CompilerInvocation> invocation = createInvocation(job, log);
  if (!invocation)
    return inputError(
        "Clang does not accept the flags for '" + job.file +
        "'; what follows '--' is in Clang's spelling, not nvcc's");
  const LangOptions &language = invocation->getLangOpts();
  if (language.RoundingMath ||
      language.getDefaultExceptionMode() != LangOptions::FPE_Ignore)
    return inputError(
        "kernels have neither rounding modes nor floating-point traps; drop "
        "-frounding-math, -ftrapping-math or -ffp-model=strict");
  DroppedText dropped;
  CompilerInstance compiler(invocation);
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(
      new TextDiagnosticPrinter(log, compiler.getDiagnosticOpts()));
  compiler.setVerboseOutputStream(llvm::nulls());

  SourceFacts facts;
  auto prepare = [&](ASTContext &ast, SiteTable &sites) {
    facts.userFiles = findUserFiles(ast.getSourceManager());
    facts.hasFastMath = job.toolkit && asksForIntrinsics(job.flags);
    if (!job.policy.rewrite)
      return;
    sites.number(ast);
    resolveSteering(ast, dropped.getComments(), job.config, sites, facts);
    if (job.policy.floats == Narrowing::Promotions)
      for (const DoubleExpression &expression :
           findDoubleExpressions(ast, sites))
        if (expression.isAccident)
          facts.promoted.insert(expression.sites.begin(),
                                expression.sites.end());
  };
  std::optional<llvm::Error> result;
  auto finish = [&](ASTContext &ast, CodeGenerator &generator,
                    const SiteTable &sites) {
    auto findDefinition = [&](StringRef name) -> const Decl * {
      auto *function = dyn_cast_if_present<FunctionDecl>(
          generator.GetDeclForMangledName(name));
      return function ? function->getDefinition() : nullptr;
    };
    ParsedFile parsed{generator.ReleaseModule(),
                      std::move(facts),
                      {ast, sites, dropped.getSkippedRanges(), {}, {}},
                      findDefinition};
    markSites(*parsed.module, sites, findDefinition);
    nameKernels(parsed);
    result.emplace(use(parsed));
  };
  ParseAction action(context, job.policy.rewrite ? &dropped : nullptr, prepare,
                     finish);
  compiler.ExecuteAction(action);
  if (!result)
    return inputError("'" + job.file +
                      "' does not compile; mend the errors above, or pass "
                      "the flags that it needs after '--'");
  return std::move(*result);
}

} // namespace gpurw
