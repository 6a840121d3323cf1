//===- Planner.h - Makes the plan -------------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_PLANNER_H
#define GPU_REWRITE_ANALYSIS_PLANNER_H

#include "gpu-rewrite/Numerics/Costs.h"
#include "gpu-rewrite/Plan/Plan.h"
#include "gpu-rewrite/Plan/Policy.h"
#include "mlir/IR/BuiltinOps.h"

namespace gpurw {

struct PlanRequest {
  Policy policy;
  DeviceCosts costs;
  SourceFacts facts;
  /// Present when the plan is for the source rewriter.
  std::optional<TextConstraints> text;
};

/// Decides about every place in the kernels of `module` and their contexts.
/// The module must be raised and numbered, and is not changed.
Plan makePlan(mlir::ModuleOp module, const PlanRequest &request);

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_PLANNER_H
