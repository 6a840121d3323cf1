//===- GuardedKernels.h - Kernels with a 32-bit copy ------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_GUARDEDKERNELS_H
#define GPU_REWRITE_LIB_SOURCE_GUARDEDKERNELS_H

#include "Editor.h"
#include "Inventory.h"

namespace gpurw {

/// Notes whether `kernel` can have a guard, and where.
void surveyKernel(const clang::FunctionDecl *kernel, const SourceText &text,
                  const Inventory &inventory, FunctionRecord &record);

/// Adds the edits that make a copy of `kernel` the 32-bit one, and those that
/// make the original its `fallback`. The test and the launcher come with the
/// copy.
std::optional<Copy> makeGuardedKernel(const clang::FunctionDecl *kernel,
                                      const FunctionChange &change,
                                      const SourceText &text, Editor &edits,
                                      Editor &fallback);

/// Makes `launch` a call of the launcher, if it can be one.
bool rewriteLaunch(const clang::CUDAKernelCallExpr *launch,
                   const FunctionChange &change, const SourceText &text,
                   Editor &edits);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_GUARDEDKERNELS_H
