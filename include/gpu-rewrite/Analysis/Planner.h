//===- Planner.h - Makes the plan -------------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_PLANNER_H
#define GPU_REWRITE_ANALYSIS_PLANNER_H

#include "gpu-rewrite/Numerics/Costs.h"
#include "gpu-rewrite/Plan/Plan.h"
#include "gpu-rewrite/Plan/Policy.h"
#include "mlir/IR/BuiltinOps.h"

namespace gpurw {

/// Where the test for a 32-bit kernel can be made.
struct GuardPlaces {
  bool areWanted = false;
  /// The kernels whose every use is a launch that the host's code shows. Any
  /// other has to make the test itself.
  std::set<std::string> onHost;
  /// The first parameter points to the arguments, which nothing writes to.
  bool hasClosure = false;
};

struct PlanRequest {
  Policy policy;
  DeviceCosts costs;
  SourceFacts facts;
  /// Present when the plan is for the source rewriter.
  std::optional<TextConstraints> text;
  HostFacts host;
  GuardPlaces guards;
  /// The host's arrays are not followed, so any double that a kernel stores may
  /// be one that its next launch loads.
  bool mayFeedBack = false;
  bool listsFeeders = false;
};

/// Decides about every place in the kernels of `module` and their contexts.
/// The module must be raised and numbered, and is not changed.
Plan makePlan(mlir::ModuleOp module, const PlanRequest &request);

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_PLANNER_H
