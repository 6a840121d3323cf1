//===- Invocation.cpp - Setting Clang up for a job ------------------------===//

#include "Invocation.h"
#include "PrecompiledHeaders.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Source/SourceLimits.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace gpurw {

std::shared_ptr<CompilerInvocation>
createInvocation(const ParseJob &job, bool forHost, llvm::raw_ostream &log) {
  std::vector<std::string> arguments = job.getSourceFlags(forHost);
  if (!forHost || job.parsesHostSide || !asksForDebugInfo(arguments))
    llvm::append_values(arguments, "-gline-tables-only",
                        "-fdebug-compilation-dir=.");
  if (job.toolkit)
    arguments.emplace_back(forHost ? "--cuda-host-only" : "--cuda-device-only");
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
  generation.DisableLLVMPasses = true;
  if (job.hasShortLongDouble)
    invocation->getLangOpts().LongDoubleSize = 64;
  // Without a fat binary, Clang would register no kernel.
  if (forHost)
    generation.CudaGpuBinaryFileName = "/dev/null";

  return invocation;
}

/// Whether Clang has taken the `<` after a member template for a comparison.
static bool lacksTemplateKeyword(const Diagnostic &info) {
  if (!llvm::is_contained<unsigned>(
          {diag::err_ovl_unresolvable, diag::err_bound_member_function},
          info.getID()) ||
      info.getNumRanges() == 0)
    return false;
  std::optional<Token> next = Lexer::findNextToken(
      info.getRange(0).getEnd(), info.getSourceManager(), LangOptions());
  return next && next->is(tok::less);
}

namespace {

class WatchfulPrinter : public TextDiagnosticPrinter {
public:
  WatchfulPrinter(const Attempt &attempt, DiagnosticOptions &options)
      : TextDiagnosticPrinter(attempt.log, options), log(attempt.log),
        lessons(attempt.lessons) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level,
                        const Diagnostic &info) override {
    TextDiagnosticPrinter::HandleDiagnostic(level, info);
    if (lacksTemplateKeyword(info))
      log << "gpu-rewrite: note: write 'template' ahead of the member's name, "
             "as in 'A<T>::template f<N>()'; nvcc lets that be left out, and "
             "Clang does not\n";
    lessons.needsHostCode |= llvm::is_contained<unsigned>(
        {diag::err_ref_bad_target, diag::err_ref_bad_target_global_initializer,
         diag::note_ovl_candidate_bad_target, diag::err_cuda_device_exceptions},
        info.getID());
    if (info.getID() != diag::err_shared_var_init)
      return;
    const SourceManager &sources = info.getSourceManager();
    auto [file, offset] = sources.getDecomposedSpellingLoc(info.getLocation());
    if (OptionalFileEntryRef entry = sources.getFileEntryRefForID(file))
      lessons.sharedObjects[getRealPath(entry->getName())].insert(offset);
  }

private:
  llvm::raw_ostream &log;
  Lessons &lessons;
};

} // namespace

void attemptUntilSettled(llvm::raw_ostream &log,
                         llvm::function_ref<void(const Attempt &)> run,
                         Lessons found) {
  std::optional<Lessons> known;
  std::string messages;
  while (std::exchange(known, found) != found) {
    messages.clear();
    llvm::raw_string_ostream os(messages);
    os.enable_colors(log.colors_enabled());
    run({os, found});
  }
  log << messages;
}

AdaptingFileSystem &prepareCompiler(const ParseJob &job,
                                    CompilerInstance &compiler,
                                    const Attempt &attempt,
                                    InputFiles &inputs) {
  auto files = llvm::makeIntrusiveRefCnt<AdaptingFileSystem>(
      attempt.lessons.sharedObjects, job.texts);
  compiler.getLangOpts().HIPStdPar = attempt.lessons.needsHostCode;
  compiler.createVirtualFileSystem(
      attempt.lessons == Lessons()
          ? usePrecompiledHeaders(job, compiler.getInvocation(), files, inputs)
          : files);
  compiler.createDiagnostics(
      new WatchfulPrinter(attempt, compiler.getDiagnosticOpts()));
  compiler.setVerboseOutputStream(llvm::nulls());
  return *files;
}

void doubtHeaders(CompilerInstance &compiler, const Attempt &attempt,
                  bool hasSucceeded, const llvm::Module *module) {
  if (loadsCachedHeaders(compiler.getInvocation()) &&
      (!hasSucceeded || (module && usesWithheldErrors(*module))))
    attempt.lessons.needsPlainHeaders = true;
}

static InputFiles listInputs(const SourceManager &sources) {
  InputFiles inputs;
  for (unsigned index = 1; index < sources.local_sloc_entry_size(); ++index) {
    const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index);
    if (entry.isFile() && entry.getFile().getContentCache().OrigEntry)
      inputs.try_emplace(
          llvm::sys::path::remove_leading_dotslash(entry.getFile().getName())
              .str(),
          SrcMgr::isSystem(entry.getFile().getFileCharacteristic()));
  }
  return inputs;
}

/// Whether precompiled headers define a macro that was hidden from them.
static bool clashesWithHeaders(CompilerInstance &compiler) {
  return llvm::any_of(
      llvm::make_first_range(compiler.getPreprocessorOpts().Macros),
      [&](StringRef text) {
        if (!isUsersOwnMacro(text))
          return false;
        const MacroInfo *macro = compiler.getPreprocessor().getMacroInfo(
            compiler.getPreprocessor().getIdentifierInfo(getMacroName(text)));
        return macro && !compiler.getSourceManager().isWrittenInCommandLineFile(
                            macro->getDefinitionLoc());
      });
}

bool runAction(const ParseJob &job, CompilerInstance &compiler,
               FrontendAction &action, InputFiles &inputs,
               llvm::function_ref<void()> onBegin) {
  if (!compiler.createTarget() ||
      !action.BeginSourceFile(compiler,
                              compiler.getFrontendOpts().Inputs.front()) ||
      (loadsCachedHeaders(compiler.getInvocation()) &&
       clashesWithHeaders(compiler)))
    return false;
  if (job.toolkit)
    confineNvccMacros(compiler.getPreprocessor());
  limitSource(compiler.getPreprocessor());
  if (onBegin)
    onBegin();
  bool hasRun = !errorToBool(action.Execute());
  inputs.merge(listInputs(compiler.getSourceManager()));
  return hasRun && !compiler.getDiagnostics().hasErrorOccurred();
}

/// `takeModule` returns what `action` has made, if anything.
static bool runToEnd(const ParseJob &job, bool forHost, FrontendAction &action,
                     llvm::raw_ostream &log,
                     llvm::function_ref<llvm::Module *()> takeModule = {}) {
  bool hasSucceeded = false;
  auto run = [&](const Attempt &attempt) {
    std::shared_ptr<CompilerInvocation> invocation =
        createInvocation(job, forHost, attempt.log);
    if (!invocation)
      return;
    CompilerInstance compiler(invocation);
    InputFiles inputs;
    prepareCompiler(job, compiler, attempt, inputs);
    hasSucceeded = runAction(job, compiler, action, inputs);
    if (job.inputs)
      job.inputs->merge(inputs);
    if (!action.getCurrentInput().isEmpty())
      action.EndSourceFile();
    doubtHeaders(compiler, attempt, hasSucceeded,
                 takeModule ? takeModule() : nullptr);
  };
  Lessons known;
  known.needsPlainHeaders = action.usesPreprocessorOnly();
  attemptUntilSettled(log, run, known);
  return hasSucceeded;
}

bool compiles(const ParseJob &job, bool forHost, llvm::raw_ostream &log) {
  SyntaxOnlyAction action;
  return runToEnd(job, forHost, action, log);
}

bool preprocess(const ParseJob &job, bool forHost, llvm::raw_ostream &log) {
  PreprocessOnlyAction action;
  return runToEnd(job, forHost, action, log);
}

std::unique_ptr<llvm::Module> generateHostSide(const ParseJob &job,
                                               llvm::LLVMContext &context,
                                               llvm::raw_ostream &log) {
  EmitLLVMOnlyAction action(&context);
  std::unique_ptr<llvm::Module> host;
  if (!runToEnd(job, /*forHost=*/true, action, log, [&] {
        host = action.takeModule();
        return host.get();
      }))
    return nullptr;
  restoreAssembly(*host);
  return host;
}

} // namespace gpurw
