//===- NVPTX.h - Code for NVIDIA GPUs ---------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_TARGET_NVPTX_H
#define GPU_REWRITE_TARGET_NVPTX_H

#include "gpu-rewrite/Plan/ArrayKernel.h"
#include "llvm/IR/Module.h"

#include <set>

namespace gpurw {

struct PtxTarget {
  std::string arch;
  /// The version of PTX, such as `+ptx88`.
  std::string feature;
  std::string libdevice;
  bool flushesSubnormals = false;
  /// Whether any product may fuse with a sum, as is CUDA's default.
  bool fusesFreely = true;
  /// Whether other files may define what this one uses.
  bool isRelocatable = false;
};

/// What the user's own flags allow for the float code that they wrote.
struct Approximations {
  enum class Division : uint8_t { Exact, FullRange, Fast };

  Division division = Division::Exact;
  bool ofRoots = false;
};

/// Marks that code before the plan, so that they do not reach what it narrows.
void markApproximations(llvm::Module &module, const Approximations &allowed);
/// Turns the marks into instructions, after the plan.
void applyApproximations(llvm::Module &module, const Approximations &allowed);

/// Turns a module of work-item functions that were compiled for the host into a
/// device module, with a kernel `(closure, count)` for each of them.
void addCudaEntries(llvm::Module &module, llvm::ArrayRef<ArrayKernel> kernels,
                    const PtxTarget &target);

/// While math functions are still calls: moves them out of the loops that do
/// not change their arguments, and joins a sine and a cosine into `sincos`.
/// Once they are inlined, their branches prevent both.
llvm::Error simplifyMathCalls(llvm::Module &module);

/// Links libdevice and optimises.
llvm::Error optimizeForPtx(llvm::Module &module, const PtxTarget &target);

/// LLVM would follow a 32-bit counter whose step is no constant, as in a
/// grid-stride loop, with 64-bit offsets, which cost more than its products.
void keepCountersNarrow(llvm::Module &module);

/// Something that is used, and that neither the module nor the driver defines.
const llvm::GlobalObject *findUndefined(const llvm::Module &module);

/// LLVM's PTX gives only the innermost line of inlined code. This makes that
/// the line from which the user's code calls into a system header.
void pointLinesAtUserCode(llvm::Module &module,
                          const std::set<std::string> &userFiles,
                          bool isForDebugger);

llvm::Expected<std::string> emitPtx(llvm::Module &module,
                                    const PtxTarget &target);

} // namespace gpurw

#endif // GPU_REWRITE_TARGET_NVPTX_H
