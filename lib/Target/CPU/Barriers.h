//===- Barriers.h - Loops that are split at barriers ------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TARGET_CPU_BARRIERS_H
#define GPU_REWRITE_LIB_TARGET_CPU_BARRIERS_H

#include "llvm/IR/IRBuilder.h"

namespace gpurw {

/// Readies the library's barrier and group memory for the optimiser. All that
/// leads to a barrier will be inlined.
void prepareGroups(llvm::Module &module);

bool hasBarrier(const llvm::Function &item);

/// Emits a call that does some work-items, from a closure, a first column, the
/// column that ends the row, and a row.
using WorkEmitter = llvm::function_ref<llvm::CallInst *(
    llvm::IRBuilderBase &, llvm::ArrayRef<llvm::Value *> arguments)>;

/// Emits, into a CPU entry, loops that take all of a group's items from one
/// barrier to the next, `lanes` at a time. `splitAtBarriers` must run later.
void emitGroup(llvm::IRBuilderBase &builder, unsigned lanes, WorkEmitter work);

inline constexpr llvm::StringLiteral prepareSplit = "coro-early";
inline constexpr llvm::StringLiteral splitAtBarriers =
    "cgscc(coro-split),coro-cleanup";

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TARGET_CPU_BARRIERS_H
