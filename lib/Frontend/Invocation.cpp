//===- Invocation.cpp - Setting Clang up for a job ------------------------===//

#include "Invocation.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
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

namespace {

class WatchfulPrinter : public TextDiagnosticPrinter {
public:
  WatchfulPrinter(const Attempt &attempt, DiagnosticOptions &options)
      : TextDiagnosticPrinter(attempt.log, options), lessons(attempt.lessons) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level,
                        const Diagnostic &info) override {
    TextDiagnosticPrinter::HandleDiagnostic(level, info);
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
  Lessons &lessons;
};

} // namespace

void attemptUntilSettled(llvm::raw_ostream &log,
                         llvm::function_ref<void(const Attempt &)> run) {
  Lessons found;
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
                                    const Attempt &attempt) {
  auto files = llvm::makeIntrusiveRefCnt<AdaptingFileSystem>(
      attempt.lessons.sharedObjects, job.texts);
  compiler.getLangOpts().HIPStdPar = attempt.lessons.needsHostCode;
  compiler.createVirtualFileSystem(files);
  compiler.createDiagnostics(
      new WatchfulPrinter(attempt, compiler.getDiagnosticOpts()));
  compiler.setVerboseOutputStream(llvm::nulls());
  return *files;
}

InputFiles listInputs(const SourceManager &sources) {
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

bool runAction(const ParseJob &job, CompilerInstance &compiler,
               FrontendAction &action, llvm::function_ref<void()> onBegin) {
  if (!compiler.createTarget() ||
      !action.BeginSourceFile(compiler,
                              compiler.getFrontendOpts().Inputs.front()))
    return false;
  if (job.toolkit)
    confineNvccMacros(compiler.getPreprocessor());
  if (onBegin)
    onBegin();
  bool hasRun = !errorToBool(action.Execute());
  if (job.inputs)
    job.inputs->merge(listInputs(compiler.getSourceManager()));
  return hasRun && !compiler.getDiagnostics().hasErrorOccurred();
}

static bool runToEnd(const ParseJob &job, bool forHost, FrontendAction &action,
                     llvm::raw_ostream &log) {
  bool hasSucceeded = false;
  attemptUntilSettled(log, [&](const Attempt &attempt) {
    std::shared_ptr<CompilerInvocation> invocation =
        createInvocation(job, forHost, attempt.log);
    if (!invocation)
      return;
    CompilerInstance compiler(invocation);
    prepareCompiler(job, compiler, attempt);
    hasSucceeded = runAction(job, compiler, action);
    if (!action.getCurrentInput().isEmpty())
      action.EndSourceFile();
  });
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
  if (!runToEnd(job, /*forHost=*/true, action, log))
    return nullptr;
  std::unique_ptr<llvm::Module> host = action.takeModule();
  restoreAssembly(*host);
  return host;
}

} // namespace gpurw
