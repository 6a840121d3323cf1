//===- PartialSums.h - Adds a few terms in float ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TARGET_CPU_PARTIALSUMS_H
#define GPU_REWRITE_LIB_TARGET_CPU_PARTIALSUMS_H

#include "llvm/IR/Function.h"

namespace gpurw {

/// Where a loop only adds floats to a double, by additions that are marked as
/// approximate, they go to a float instead. That is moved into the double every
/// few trips, so the error does not grow with their number. The loops must be
/// in LLVM's simplified and loop-closed forms, and stay so.
void addPartialSums(llvm::Function &item);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TARGET_CPU_PARTIALSUMS_H
