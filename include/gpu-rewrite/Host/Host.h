//===- Host.h - The host's side of a CUDA file ------------------*- C++ -*-===//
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
std::set<std::string> findOnlyLaunchedKernels(llvm::Module &host);

/// What the host's code shows of the values that reach the kernels and the
/// variables of `device`. Simplifies `host` beyond further use.
llvm::Expected<HostFacts> findHostFacts(llvm::Module &host,
                                        const llvm::Module &device,
                                        const SourceFacts &source);

/// Makes each launch of a kernel go to its twin if all of `guards`, which are
/// that kernel's, hold. `sharedBytes` bounds its static shared memory.
void dispatchOnHost(llvm::Module &host, llvm::ArrayRef<Guard> guards,
                    uint64_t sharedBytes);

/// Each file narrows a template's kernel for its own launches, so it must also
/// launch its own. nvcc has kept such stubs apart since CUDA 13.
void keepStubsToThemselves(llvm::Module &host);

/// Puts `fatbin` in place of the one that `host` was compiled with.
void replaceFatbin(llvm::Module &host, llvm::StringRef fatbin);

} // namespace gpurw

#endif // GPU_REWRITE_HOST_HOST_H
