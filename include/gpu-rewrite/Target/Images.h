//===- Images.h - Embeds kernels in a host module ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_TARGET_IMAGES_H
#define GPU_REWRITE_TARGET_IMAGES_H

#include "gpu-rewrite/Plan/ArrayKernel.h"
#include "llvm/IR/Module.h"

#include <map>

namespace gpurw {

struct KernelCode {
  /// Has the entries of `addCpuEntries`.
  std::unique_ptr<llvm::Module> cpu;
  /// Has the entries of `addCudaEntries`. Empty without a toolkit.
  std::string fatbin;
  /// One for each kernel.
  std::vector<bool> flushesSubnormals;
  /// For the probe, by work-item function. Empty outside a trial.
  std::map<std::string, std::string> descriptions;
};

/// Answers each of the array library's requests in `host` with a
/// `gpurw::kernel_image` that points to the kernel's code.
llvm::Error embedKernels(llvm::Module &host,
                         llvm::ArrayRef<ArrayKernel> kernels, KernelCode code);

/// An inline function that leads to a kernel or a device differs from what
/// another compiler makes of it. This keeps the linker from swapping the two.
void separateFromPlainBuilds(llvm::Module &host);

/// Removes the calls that only showed something to the compiler.
void removeLibraryMarks(llvm::Module &host);

} // namespace gpurw

#endif // GPU_REWRITE_TARGET_IMAGES_H
