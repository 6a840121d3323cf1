//===- Host.h - The host's side of a file -----------------------*- C++ -*-===//
//
// All of this works on Clang's unoptimised IR, where each kernel has a stub
// that gathers its arguments and calls the runtime.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_HOST_HOST_H
#define GPU_REWRITE_HOST_HOST_H

#include "gpu-rewrite/Plan/Facts.h"
#include "gpu-rewrite/Plan/Guard.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace gpurw {

/// The kernels that `host` launches with `<<<>>>`, and uses in no other way.
/// With `expectsOtherFiles`, also those that it only exports: their launches
/// pass through the same stub.
std::set<std::string> findOnlyLaunchedKernels(llvm::Module &host,
                                              bool expectsOtherFiles);

/// What the host's code shows of the values that reach the kernels and the
/// variables of `device`. Simplifies `host` beyond further use.
llvm::Expected<HostFacts> findHostFacts(llvm::Module &host,
                                        const llvm::Module &device,
                                        const SourceFacts &source);

/// The same for the closures of array kernels, extracted and simplified.
llvm::Expected<HostFacts> findClosureFacts(const llvm::Module &host,
                                           const llvm::Module &kernels);

/// Makes each launch of a kernel go to its twin if all of `guards`, which are
/// that kernel's, hold. `sharedBytes` bounds its static shared memory.
void dispatchOnHost(llvm::Module &host, llvm::ArrayRef<Guard> guards,
                    uint64_t sharedBytes);

/// The kernels that other files may instantiate too. Each file narrows such a
/// kernel for its own launches, so it must also launch its own.
std::set<std::string> findInstantiatedKernels(llvm::Module &host);

/// Hides the stubs of the chosen ones among those, as nvcc has done since
/// CUDA 13.
void keepStubsToThemselves(
    llvm::Module &host, llvm::function_ref<bool(const std::string &)> isChosen);

/// Registers kernels under other symbols.
void renameKernels(llvm::Module &host,
                   const std::map<std::string, std::string> &symbols);

/// Gives each stub the symbol of its kernel, by which nvcc's objects know it.
/// With `bindsLocally`, no other library's kernel can take its place.
void nameStubsAsNvcc(llvm::Module &host, bool bindsLocally);

/// Registers the device code before the file's own constructors run, since they
/// may use it.
void registerFirst(llvm::Module &host);

/// Leads each access of a `__managed__` variable through the pointer that the
/// runtime fills, as nvcc does.
llvm::Error redirectManagedVariables(llvm::Module &host);

/// Puts `fatbin` in place of the one that `host` was compiled with. The device
/// linker knows relocatable code by `moduleId`.
void replaceFatbin(llvm::Module &host, llvm::StringRef fatbin,
                   llvm::StringRef moduleId);

/// What a file of a trial tells the probe.
struct ProbedUnit {
  std::string id;
  /// By the symbol of a kernel.
  std::map<std::string, std::string> descriptions;
  /// The variable that a shadow run fills. Empty in other runs.
  std::string table;
  uint64_t tableBytes = 0;
};

/// Comes after the twins are registered, and before kernels are renamed.
void addCudaProbes(llvm::Module &host, const ProbedUnit &unit);
/// Comes after the kernels are embedded.
void addArrayProbes(llvm::Module &host, const ProbedUnit &unit);

/// Makes OpenMP code run on GCC's runtime, by linking the bitcode file
/// `adapter`. Refuses the constructs that it lacks.
llvm::Error adaptOpenMP(llvm::Module &host, llvm::StringRef adapter);

} // namespace gpurw

#endif // GPU_REWRITE_HOST_HOST_H
