//===- Launch.h - Standing in front of a compiler ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_LAUNCH_LAUNCH_H
#define GPU_REWRITE_LIB_DRIVER_LAUNCH_LAUNCH_H

#include "../Session.h"
#include "gpu-rewrite/Frontend/GccArguments.h"

namespace gpurw {

struct Retyping;

/// One call of `gpu-rewrite launch`. What returns a number returns an exit
/// status.
class Launch {
public:
  Launch(const Options &options, const Installation &installation,
         llvm::raw_ostream &out, llvm::raw_ostream &log)
      : options(options), installation(installation), out(out), log(log),
        printer(log), isAtLink(options.build.isAtLink),
        otherFiles(options.build.otherFiles),
        arguments(options.compilerCommand.begin() + 1,
                  options.compilerCommand.end()) {}

  /// The words after the compiler's name.
  llvm::ArrayRef<std::string> getArguments() const { return arguments; }
  bool isForEmulator() const { return options.device == Device::Emulator; }

  /// The linker's options with which a program finds the emulator.
  std::vector<std::string> getEmulatorLinking() const;

  /// Runs the compiler, with our standard streams.
  llvm::Expected<int> runCompiler(llvm::ArrayRef<std::string> arguments);
  llvm::Expected<ProgramResult>
  askCompiler(llvm::ArrayRef<std::string> arguments);

  /// Under `--fallback`, says why `source` is not rewritten and runs the
  /// compiler. Otherwise returns `cause`, with the way out.
  llvm::Expected<int> fallBack(llvm::Error cause, llvm::StringRef source,
                               llvm::ArrayRef<std::string> arguments);

  // Waiting.cpp

  /// If this is a link: compiles the objects that have waited for it, and puts
  /// the results in their places among the arguments.
  llvm::Expected<int> completeInputs();

  // Planned.cpp

  /// Fails if `policy` needs a plan, and there is none.
  llvm::Error checkPolicy(const Policy &policy) const;
  /// Whether the plan changes how `source` has to be compiled.
  bool isRetyped(llvm::StringRef source) const;
  /// Fails unless the plan was made for `source` with the macros of `flags`.
  llvm::Error checkPlan(const std::string &source,
                        llvm::ArrayRef<std::string> flags) const;
  /// Adds the plan to a list that the compiler has written, since the next plan
  /// may change the file.
  llvm::Error dependOnPlan(const DependencyRequest &request) const;

  const Options &options;
  const Installation &installation;
  llvm::raw_ostream &out;
  llvm::raw_ostream &log;
  DiagnosticPrinter printer;
  Scratch scratch;
  /// Its path.
  std::string compiler;
  /// Null without `--plan`.
  std::shared_ptr<const Retyping> plan;
  /// If so, `otherFiles` are all that kernels can call into.
  bool isAtLink;
  std::vector<std::string> otherFiles;

private:
  std::vector<std::string> arguments;
};

llvm::Expected<std::string> findProgram(llvm::StringRef name);

llvm::Expected<int> launchNvcc(Launch &launch);
llvm::Expected<int> launchCxx(Launch &launch);
/// Has ccache run the rest of the command through gpu-rewrite.
llvm::Expected<int> launchCache(Launch &launch);

/// Whether `launchCache` has led to this run.
bool isRunByOwnCache();
/// Whether a ccache that knows nothing of gpu-rewrite has started it.
bool isRunByOtherCache();
/// The answer when such a ccache asks for preprocessed source. It then compiles
/// without caching.
llvm::Error refuseOtherCache();

/// Sets the flags of both sides from those `given` to the compiler `name`,
/// which also chooses the headers. Returns whether they make errors of
/// warnings.
llvm::Expected<bool> adoptHostFlags(Launch &launch, llvm::StringRef name,
                                    llvm::ArrayRef<std::string> given,
                                    Options &options);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_LAUNCH_LAUNCH_H
