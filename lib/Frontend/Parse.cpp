//===- Parse.cpp - From a source file to LLVM IR --------------------------===//

#include "gpu-rewrite/Frontend/Parse.h"
#include "SiteMarks.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Source/DroppedText.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclGroup.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Options/Options.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;

namespace gpurw {

/// Thrust and CUB put this list into the names of their kernels, so it must be
/// the same on the host and for each architecture.
static std::string defineArchList(llvm::ArrayRef<std::string> archs) {
  std::set<unsigned> numbers;
  for (StringRef arch : archs)
    if (unsigned number = 0;
        arch.consume_front("sm_") && !arch.consumeInteger(10, number))
      numbers.insert(10 * number);
  return "-D__CUDA_ARCH_LIST__=" +
         llvm::join(llvm::map_range(
                        numbers,
                        [](unsigned number) { return std::to_string(number); }),
                    ",");
}

std::vector<std::string> ParseJob::getSourceFlags() const {
  std::vector<std::string> all{"-O3", "-Qunused-arguments",
                               "-ffp-contract=fast-honor-pragmas", "-isystem",
                               installation.getResource("include")};
  if (toolkit) {
    // With -nocudalib, Clang forgets the toolkit's version, and `exp` stays a
    // call of `__nv_exp` for the passes to find.
    std::string version =
        toolkit->major > 12 ? "12.9" : "12." + std::to_string(toolkit->minor);
    llvm::append_values(
        all, "--cuda-path=" + toolkit->root, "--cuda-gpu-arch=" + arch,
        "--cuda-feature=" + toolkit->getPtxFeature(arch), "-nocudalib",
        "-Xclang", "-target-sdk-version=" + version,
        "-Wno-unknown-cuda-version", "-isystem",
        toolkit->root + "/include/cccl", "-isystem", toolkit->root + "/include",
        "-idirafter", installation.getResource("include/fallback"), "-include",
        "gpu-rewrite/nvcc_compat.h");
    if (allArchs.size() > 1)
      llvm::append_values(all, "-Xclang", "-U__CUDA_ARCH_LIST__", "-Xclang",
                          defineArchList(allArchs));
    if (isOnlyRead)
      all.emplace_back("-DGPURW_ONLY_READS_SOURCE");
    if (policy.flushesSubnormalsOnGpu())
      all.emplace_back("-fgpu-flush-denormals-to-zero");
  } else {
    all.emplace_back("-D__GPU_REWRITE__");
  }
  llvm::append_range(all, flags);
  if (!showsWarnings)
    all.emplace_back("-w");
  if (toolkit)
    llvm::append_values(all, "-x", "cuda");
  return all;
}

namespace {

/// Holds the code generator back until the file is parsed. Only then can sites
/// be moved without a later instantiation copying their synthetic locations.
class DelayedCodeGen : public ASTConsumer {
public:
  using Finish = llvm::function_ref<void(ASTContext &, CodeGenerator &,
                                         const SiteTable &)>;

  DelayedCodeGen(std::unique_ptr<CodeGenerator> generator, bool numbersSites,
                 Finish finish)
      : generator(std::move(generator)), numbersSites(numbersSites),
        finish(finish) {}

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
    if (numbersSites)
      sites.number(context);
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
  bool numbersSites;
  Finish finish;
  std::vector<std::function<void()>> events;
};

class ParseAction : public ASTFrontendAction {
public:
  ParseAction(llvm::LLVMContext &context, DroppedText *dropped,
              DelayedCodeGen::Finish finish)
      : context(context), dropped(dropped), finish(finish) {}

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef file) override {
    if (dropped)
      dropped->listenTo(compiler.getPreprocessor());
    return std::make_unique<DelayedCodeGen>(
        CreateLLVMCodeGen(compiler, file, context),
        /*numbersSites=*/dropped != nullptr, finish);
  }

private:
  llvm::LLVMContext &context;
  DroppedText *dropped;
  DelayedCodeGen::Finish finish;
};

} // namespace

/// Clang would take a source file among the flags for the one to compile, and
/// one of our own flags for a missing value.
static llvm::Error checkFlags(ArrayRef<std::string> flags) {
  std::vector<const char *> words;
  for (const std::string &flag : flags) {
    // Clang would take these for a library and for an option with a value.
    if (flag == "-lineinfo" || flag == "-G")
      return inputError(
          "'" + flag +
          "' is nvcc's; flags are in Clang's spelling, where it is -g");
    words.push_back(flag.c_str());
  }
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  llvm::opt::InputArgList arguments = getDriverOptTable().ParseArgs(
      words, missingIndex, missingCount,
      llvm::opt::Visibility(options::ClangOption));
  if (missingCount > 0)
    return inputError("'" + flags[missingIndex] + "' needs a value");
  for (const llvm::opt::Arg *given : arguments.filtered(options::OPT_INPUT))
    if (StringRef input = given->getValue(); !input.ends_with(".o") &&
                                             !input.ends_with(".a") &&
                                             !input.contains(".so"))
      return inputError("'" + input +
                        "' follows '--' but is no compiler flag; name source "
                        "files before '--'");
  return llvm::Error::success();
}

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
  if (job.text)
    invocation->getPreprocessorOpts().addRemappedFile(
        file, llvm::MemoryBuffer::getMemBufferCopy(*job.text, file).release());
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

  std::optional<llvm::Error> result;
  auto finish = [&](ASTContext &ast, CodeGenerator &generator,
                    const SiteTable &sites) {
    auto findDefinition = [&](StringRef name) -> const Decl * {
      auto *function = dyn_cast_if_present<FunctionDecl>(
          generator.GetDeclForMangledName(name));
      return function ? function->getDefinition() : nullptr;
    };
    ParsedFile parsed{
        generator.ReleaseModule(),
        {findUserFiles(ast.getSourceManager()), dropped.getKeptLines(ast)},
        {ast, sites, dropped.getSkippedRanges(), {}, {}},
        findDefinition};
    markSites(*parsed.module, sites, findDefinition);
    result.emplace(use(parsed));
  };
  ParseAction action(context, job.policy.rewrite ? &dropped : nullptr, finish);
  compiler.ExecuteAction(action);
  if (!result)
    return inputError("'" + job.file +
                      "' does not compile; mend the errors above, or pass "
                      "the flags that it needs after '--'");
  return std::move(*result);
}

} // namespace gpurw
