//===- Lanes.h - How many work-items run at a time --------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TARGET_CPU_LANES_H
#define GPU_REWRITE_LIB_TARGET_CPU_LANES_H

#include "Shapes.h"
#include "gpu-rewrite/Target/CPU.h"

namespace gpurw {

/// Whether allocating registers to the vector form of `item` would take
/// minutes.
bool isTooLongForVectors(const llvm::Function &item);

/// One, if vectors would be slower.
unsigned chooseLanes(llvm::Function &item, const Shapes &shapes,
                     const CpuIsa &cpu);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TARGET_CPU_LANES_H
