//===- Planners.h - The three parts of a plan -------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_ANALYSIS_PLANNERS_H
#define GPU_REWRITE_LIB_ANALYSIS_PLANNERS_H

#include "Hazards/Hazards.h"

namespace gpurw {

struct Analyses {
  const PlanRequest &request;
  const Program &program;
  const Steering &steering;
  const Slots &slots;
  const IntegerRanges &integers;
  const FlowGraph &graph;
  const FloatRanges &ranges;
  const Hazards &hazards;

  Policy getPolicy(const Node &node) const {
    return steering.getPolicy(node.location, node.block);
  }
};

/// A decision with its place and position filled in.
Decision startDecision(mlir::Location location, mlir::Block *block,
                       Aspect aspect, const Analyses &analyses);

const Decision *findDecision(const Plan &plan, mlir::Location location,
                             Aspect aspect);

/// The site under which text would change, or `noSite` if it cannot change.
SiteId getEditableSite(mlir::Location location, const TextConstraints &text);

/// Turns `decision` into a refusal that says why its site cannot be edited.
void refuseAsUneditable(Decision &decision, const TextConstraints &text);

void planFloats(const Analyses &analyses, Plan &plan);
void planIntegers(const Analyses &analyses, Plan &plan);
/// Runs after `planIntegers`, for what that could not prove.
void planGuards(const Analyses &analyses, Plan &plan);
/// Runs after `planFloats`, since only float functions have intrinsics.
void planMath(const Analyses &analyses, Plan &plan);

/// Lists what the numerical rules keep, for `--float=storage`.
void listHeldValues(const Analyses &analyses, Plan &plan);
void listFeeds(const Analyses &analyses, Plan &plan);
/// Runs last.
void planAdvice(const Analyses &analyses, Plan &plan);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_ANALYSIS_PLANNERS_H
