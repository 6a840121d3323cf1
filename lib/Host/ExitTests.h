//===- ExitTests.h - The tests that end a loop on the host ------*- C++ -*-===//

#ifndef GPU_REWRITE_HOST_EXITTESTS_H
#define GPU_REWRITE_HOST_EXITTESTS_H

#include "Memory.h"

#include "llvm/Analysis/LoopInfo.h"

namespace gpurw {

/// A search for evidence gives up after this many values.
inline constexpr size_t longestTrace = 20000;

/// The comparisons of reals, and the loads of flags, that the ways out of
/// `loop` hang on. A way that only leads to an abort does not count.
llvm::SmallVector<const llvm::Instruction *>
findExitTests(const llvm::Loop &loop);

/// Whether `compare` may be a test against a tolerance that float cannot reach.
bool mayNeedDigits(const llvm::FCmpInst &compare, const llvm::Loop &loop,
                   HostMemory &memory);

/// The conditions of the last few branches on the way to `block`.
llvm::SmallVector<const llvm::Value *>
getConditionsBefore(const llvm::BasicBlock *block);

} // namespace gpurw

#endif // GPU_REWRITE_HOST_EXITTESTS_H
