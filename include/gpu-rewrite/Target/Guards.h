//===- Guards.h - Guards as code --------------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_TARGET_GUARDS_H
#define GPU_REWRITE_TARGET_GUARDS_H

#include "gpu-rewrite/Plan/Guard.h"

#include "llvm/IR/IRBuilder.h"

namespace gpurw {

/// Emits the test, without a branch. `read` gives the integer for an argument
/// or a launch size.
llvm::Value *
emitGuard(llvm::IRBuilderBase &builder, const Guard &guard,
          llvm::function_ref<llvm::Value *(const GuardTerm &)> read);

/// Makes a kernel begin with its guard, and run its twin if that holds.
void dispatchInKernel(llvm::Module &module, const Guard &guard);

} // namespace gpurw

#endif // GPU_REWRITE_TARGET_GUARDS_H
