//===- Pairs.h - Which sums can be written as two floats --------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_PAIRS_H
#define GPU_REWRITE_LIB_SOURCE_PAIRS_H

#include "Inventory.h"
#include "SourceText.h"

namespace gpurw {

/// The variable that `op` adds to, if it is a local one that only such
/// statements change.
const clang::VarDecl *
findPairedVariable(const clang::CompoundAssignOperator *op,
                   const SourceText &text, const Inventory &inventory);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_PAIRS_H
