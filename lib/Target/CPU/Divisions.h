//===- Divisions.h - Vector forms that spare the divider --------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TARGET_CPU_DIVISIONS_H
#define GPU_REWRITE_LIB_TARGET_CPU_DIVISIONS_H

#include "gpu-rewrite/Target/CPU.h"

namespace gpurw {

/// Divides vectors of integers as doubles, which is exact, and turns a float
/// `a / sqrt(x)` that may be approximate into a refined estimate.
void speedUpDivisions(llvm::Function &function, const CpuIsa &cpu);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TARGET_CPU_DIVISIONS_H
