//===- Kernels.h - Finds kernels and prepares them --------------*- C++ -*-===//

#ifndef GPU_REWRITE_FRONTEND_KERNELS_H
#define GPU_REWRITE_FRONTEND_KERNELS_H

#include "gpu-rewrite/Plan/ArrayKernel.h"
#include "gpu-rewrite/Plan/Facts.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace gpurw {

/// The `__global__` functions of a device module.
std::vector<llvm::Function *> findCudaKernels(llvm::Module &module);

/// Gives all other functions of a device module internal linkage, as nvcc does,
/// so that the wide originals of what kernels call are not shipped.
void hideDeviceFunctions(llvm::Module &module,
                         llvm::ArrayRef<std::string> exceptions = {});

/// The functions of `module` that the array library would launch.
std::vector<ArrayKernel> findArrayKernels(llvm::Module &module);

/// Lets remarks and steering comments reach the arithmetic of the array
/// library's expressions.
llvm::Error tieExpressionsToLines(llvm::Module &host, const SourceFacts &facts);

/// Whether `name` is what a user would call `function`: its name with or
/// without scopes and template arguments, or its symbol.
bool isNamed(const llvm::Function &function, llvm::StringRef name);

/// `kernels` and the defined functions that they call, callees first.
llvm::SetVector<llvm::Function *>
findReachedFunctions(llvm::ArrayRef<llvm::Function *> kernels);

/// Brings `kernels` into the form that the analyses read best: helpers inlined
/// within a budget, locals in registers, and variables marked with their sites.
void simplifyKernels(llvm::Module &module, llvm::ArrayRef<std::string> names);

/// Where the user's own code enters a simplified kernel.
SourcePosition findUserPosition(const llvm::Function &kernel,
                                const SourceFacts &facts);

/// Removes what only served to carry sites.
void removeSiteMarks(llvm::Module &module);

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_KERNELS_H
