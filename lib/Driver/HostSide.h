//===- HostSide.h - The host's side of one CUDA file ------------*- C++ -*-===//

#ifndef GPU_REWRITE_DRIVER_HOSTSIDE_H
#define GPU_REWRITE_DRIVER_HOSTSIDE_H

#include "Session.h"
#include "gpu-rewrite/Host/Host.h"
#include "llvm/Support/thread.h"

namespace gpurw {

/// Clang compiles this side too, as nvcc would name kernels and lay out lambdas
/// differently. It stops at IR, which the planner reads and the guards join.
class HostSide {
public:
  HostSide(Session &session, ParseJob job);
  HostSide(const HostSide &) = delete;
  HostSide &operator=(const HostSide &) = delete;
  ~HostSide();

  /// Has Clang begin on another thread.
  void start();

  /// Adds what the host's code shows to `request`. Adds nothing if that code
  /// does not compile, which only `compile` has to report.
  llvm::Error inform(const llvm::Module &device, PlanRequest &request);

  /// Null if the host's code has none, or does not compile.
  const llvm::GlobalValue *findDefinition(llvm::StringRef symbol);
  /// Has the object carry this side, steered by the lines of the device's
  /// `facts`.
  void carry(SourceFacts facts);

  /// In relocatable code, the linker would merge the copies of a kernel that
  /// different files have narrowed. This gives each of `kernels` that is in
  /// that danger, and each twin, a symbol of its own.
  llvm::Expected<std::map<std::string, std::string>>
  choosePrivateSymbols(llvm::ArrayRef<std::string> kernels);

  /// Returns the name of an object with `fatbin` in it, and with the tests of
  /// `guards` at the launches. `sharedBytes` bounds any kernel's static shared
  /// memory. `probes` is null outside a trial.
  llvm::Expected<std::string> compile(llvm::StringRef fatbin,
                                      llvm::ArrayRef<Guard> guards,
                                      uint64_t sharedBytes,
                                      const ProbedUnit *probes);

private:
  void generate();
  std::string getKey() const;
  llvm::Expected<std::unique_ptr<llvm::Module>> load();

  Session &session;
  ParseJob job;
  /// Once Clang has run. Empty if it has failed.
  std::optional<std::string> bitcode;
  std::unique_ptr<llvm::Module> definitions;
  std::string messages;
  InputFiles inputs;
  llvm::thread worker;
  std::map<std::string, std::string> privateSymbols;
};

} // namespace gpurw

#endif // GPU_REWRITE_DRIVER_HOSTSIDE_H
