//===- Launch.cpp - Standing in front of a compiler -----------------------===//

#include "Launch.h"
#include "../Commands.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"

#include "../Retyping.h"
#include "../Trials/TrialUnit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace gpurw {

Expected<std::string> findProgram(StringRef name) {
  ErrorOr<std::string> path = sys::findProgramByName(name.empty() ? "/" : name);
  if (!path || !sys::fs::can_execute(*path))
    return inputError("cannot find the program '" + name +
                      "'; after the options of 'launch' comes a compiler, such "
                      "as nvcc or g++");
  return *path;
}

static Expected<int> runInForeground(ArrayRef<std::string> command) {
  std::string cause;
  int status = sys::ExecuteAndWait(
      command.front(), SmallVector<StringRef>(command.begin(), command.end()),
      std::nullopt, {}, 0, 0, &cause);
  if (status < 0)
    return inputError("'" + sys::path::filename(command.front()) +
                      "' failed: " + cause);
  return status;
}

static std::vector<std::string> prepend(const std::string &program,
                                        ArrayRef<std::string> arguments) {
  std::vector<std::string> command{program};
  append_range(command, arguments);
  return command;
}

std::vector<std::string> Launch::getEmulatorLinking() const {
  // The old kind of run path outweighs LD_LIBRARY_PATH, which often has
  // NVIDIA's runtime.
  return {"--disable-new-dtags",
          "-rpath=" + installation.getResource("emulator"),
          "-rpath=" + installation.resources};
}

Expected<int> Launch::runCompiler(ArrayRef<std::string> arguments) {
  out.flush();
  log.flush();
  return runInForeground(prepend(compiler, arguments));
}

Expected<ProgramResult> Launch::askCompiler(ArrayRef<std::string> arguments) {
  return scratch.capture(prepend(compiler, arguments));
}

Expected<int> Launch::fallBack(Error cause, StringRef source,
                               ArrayRef<std::string> arguments) {
  StringRef name = sys::path::filename(compiler);
  if (isRetyped(source))
    return joinErrors(std::move(cause),
                      inputError("the plan narrows buffers of '" + source +
                                 "', so " + name +
                                 " cannot build it as it is; '--exclude' "
                                 "leaves it out of the plan"));
  if (!options.fallsBack)
    return joinErrors(
        std::move(cause),
        inputError(
            "'" + source +
            "' cannot be rewritten; with 'gpu-rewrite launch --fallback', " +
            name + " builds such a file as it is"));
  printer.print({source.str()}, SourceMgr::DK_Warning,
                "not rewritten, and built by " + name + ": " +
                    toString(std::move(cause)));
  return runCompiler(arguments);
}

Expected<int> launchCompiler(const Options &options,
                             const Installation &installation, raw_ostream &out,
                             raw_ostream &log) {
  if (const char *trial = getenv(trialVariable); trial && !options.trial) {
    Expected<Options> joined = joinTrial(options, trial, installation);
    return joined ? launchCompiler(*joined, installation, out, log)
                  : joined.takeError();
  }
  Launch launch(options, installation, out, log);
  StringRef name = sys::path::filename(options.compilerCommand.front());
  if (Error error = findProgram(options.compilerCommand.front())
                        .moveInto(launch.compiler))
    return error;
  if (!options.planFile.empty() && options.policy.rewrite)
    if (Error error = loadPlan(options.planFile).moveInto(launch.plan))
      return error;
  if (Error error = launch.checkPolicy(options.policy))
    return error;
  if (name == "ccache")
    return launchCache(launch);
  if (is_contained({"sccache", "distcc", "icecc", "buildcache", "gpu-rewrite"},
                   name))
    return inputError("'launch' cannot stand in front of '" + name +
                      "'; it takes a compiler, or ccache and a compiler");
  if (name == "nvcc_wrapper")
    return inputError("'launch' cannot see what nvcc_wrapper compiles; have "
                      "that script call 'gpu-rewrite launch nvcc'");

  if (Expected<int> status = launch.completeInputs(); !status || *status != 0)
    return status;
  bool isNvcc = name.contains("nvcc") ||
                sys::path::filename(getRealPath(launch.compiler)) == "nvcc";
  return isNvcc ? launchNvcc(launch) : launchCxx(launch);
}

} // namespace gpurw
