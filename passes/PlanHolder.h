//===- PlanHolder.h - Carries a plan from pass to pass ----------*- C++ -*-===//

#ifndef GPU_REWRITE_PASSES_PLANHOLDER_H
#define GPU_REWRITE_PASSES_PLANHOLDER_H

#include "gpu-rewrite/Passes/Passes.h"

namespace gpurw {

/// An analysis that the appliers preserve, as they keep every location.
class PlanHolder {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlanHolder)

  explicit PlanHolder(mlir::Operation *op)
      : module(mlir::cast<mlir::ModuleOp>(op)) {}

  const Plan &make(const PlanRequest &request);
  void set(Plan made) { plan = std::move(made); }

  /// Makes a plan with the default options if there is none yet.
  const Plan &get() { return plan ? *plan : make({}); }

private:
  mlir::ModuleOp module;
  std::optional<Plan> plan;
};

/// The decision that narrows what is at `location`, or null.
const Decision *findNarrowed(const Plan &plan, mlir::Location location,
                             Aspect aspect);

/// Creates a pass that hands `plan` to the passes after it.
std::unique_ptr<mlir::Pass> createUsePlanPass(const Plan &plan);

} // namespace gpurw

#endif // GPU_REWRITE_PASSES_PLANHOLDER_H
