//===- SimdIdioms.h - Undoes what libraries do for SSE's sake ---*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_SIMDIDIOMS_H
#define GPU_REWRITE_LIB_FRONTEND_SIMDIDIOMS_H

#include "llvm/IR/Function.h"

namespace gpurw {

/// Decides the tests of a local variable's alignment, which would keep it in
/// memory.
void foldAlignmentTests(llvm::Function &function);

/// SSE has no absolute value or negation, so libraries mask the sign's bit.
/// That would read as code that cares for all of a double's bits.
void recognizeSignMasks(llvm::Function &function);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_SIMDIDIOMS_H
