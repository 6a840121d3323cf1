//===- Vectorizer.h - Runs many work-items in step --------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TARGET_CPU_VECTORIZER_H
#define GPU_REWRITE_LIB_TARGET_CPU_VECTORIZER_H

#include "Shapes.h"

namespace gpurw {

/// Creates a function `(closure, first, row, mask)` that does the work-items
/// `first`, `first + 1` and so on, in those of its `lanes` that `mask` selects.
/// At least one must be selected. `shapes` must have found no obstacle.
llvm::Function *vectorize(llvm::Function &item, const Shapes &shapes,
                          unsigned lanes);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TARGET_CPU_VECTORIZER_H
