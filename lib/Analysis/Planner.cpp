//===- Planner.cpp - Makes the plan ---------------------------------------===//

#include "Planners.h"
#include "gpu-rewrite/Analysis/Places.h"

using namespace mlir;

namespace gpurw {

Decision startDecision(Location location, Aspect aspect,
                       const PlanRequest &request) {
  Decision decision;
  decision.place = getPlace(location).value_or(Place{});
  decision.aspect = aspect;
  decision.position = getPosition(location, request.facts);
  decision.isInUserCode =
      request.facts.userFiles.contains(decision.position.file);
  return decision;
}

SiteId getEditableSite(Location location, const TextConstraints &text) {
  SiteId site = getPlace(location).value_or(Place{}).site;
  return text.uneditable.contains(site) ? noSite : site;
}

void refuseAsUneditable(Decision &decision, const TextConstraints &text) {
  auto known = text.uneditable.find(decision.place.site);
  decision.outcome = Outcome::Refused;
  decision.rule = Rule::Uneditable;
  decision.reason = known == text.uneditable.end()
                        ? "the arithmetic is inside a library or is implicit"
                        : known->second;
}

Plan makePlan(ModuleOp module, const PlanRequest &request) {
  Plan plan;
  if (!request.policy.rewrite)
    return plan;
  Program program(module);
  IntegerRanges integers(program);
  FlowGraph graph(program);
  FloatRanges ranges(graph, integers);
  Hazards hazards(program, graph, ranges, integers, request);
  Analyses analyses{request, program, integers, graph, ranges, hazards};
  if (request.policy.floats != Narrowing::Keep)
    planFloats(analyses, plan);
  if (request.policy.integers != Narrowing::Keep)
    planIntegers(analyses, plan);
  planMath(analyses, plan);
  return plan;
}

} // namespace gpurw
