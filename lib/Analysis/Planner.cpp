//===- Planner.cpp - From analyses to a plan ------------------------------===//

#include "Planners.h"
#include "gpu-rewrite/Analysis/Places.h"

using namespace mlir;

namespace gpurw {

/// Launches with different constants are judged one by one, up to this many.
static constexpr size_t mostLaunches = 8;
/// Of a longer path of calls, a decision keeps the inner end.
static constexpr size_t longestCallPath = 64;

Decision startDecision(Location location, Block *block, Aspect aspect,
                       const Analyses &analyses) {
  const Program &program = analyses.program;
  const SourceFacts &facts = analyses.request.facts;
  Decision decision;
  decision.place = getPlace(location).value_or(Place{});
  decision.aspect = aspect;
  decision.position = getPosition(location, facts);
  decision.isInUserCode = facts.userFiles.contains(decision.position.file);
  if (!block)
    return decision;
  decision.kernel = program.getKernel(block).getName();
  // A function's first call comes from an earlier one, so this ends.
  while (true) {
    std::vector<CallStep> steps = getCallSteps(location, facts);
    decision.callPath.insert(decision.callPath.begin(), steps.begin(),
                             steps.end());
    ArrayRef<LLVM::CallOp> calls =
        program.getCalls(cast<Program::Function>(block->getParentOp()));
    if (calls.empty() || decision.callPath.size() >= longestCallPath)
      return decision;
    location = calls.front()->getLoc();
    block = calls.front()->getBlock();
  }
}

const Decision *findDecision(const Plan &plan, Location location,
                             Aspect aspect) {
  std::optional<Place> place = getPlace(location);
  return place ? plan.find(*place, aspect) : nullptr;
}

SiteId getEditableSite(Location location, const TextConstraints &text) {
  SiteId site = getPlace(location).value_or(Place{}).site;
  if (site != noSite && !text.keptCalls.empty())
    for (const Frame &frame : getFrames(location))
      if (frame.site == noSite &&
          text.keptCalls.contains({frame.position.getFilename().str(),
                                   frame.position.getLine(),
                                   frame.position.getColumn()}))
        return noSite;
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

/// The doubles that the host's launch number `launch` passes, by node. Empty
/// when there is no such launch.
static Presets findPresets(const FlowGraph &graph, const Slots &slots,
                           const HostFacts &host, size_t launch) {
  Presets presets;
  bool isNew = false;
  for (const Node &node : graph.getNodes()) {
    if (!node.value || !(node.isDouble || node.isFloat))
      continue;
    SmallVector<double> constants;
    for (const Slot &slot : slots.find(node.value))
      if (auto found = host.find(slot); found != host.end())
        llvm::append_range(constants, found->second.constants);
    if (!constants.empty())
      presets[&node] = constants[std::min(launch, constants.size() - 1)];
    isNew |= launch < constants.size();
  }
  return isNew ? presets : Presets();
}

static Plan planOnce(const Program &program, const PlanRequest &request,
                     bool trustsRanges) {
  Steering steering(program, request, trustsRanges);
  Slots slots(program, request.guards.hasClosure);
  IntegerRanges integers(program, steering);
  FlowGraph graph(program, slots, request.host);
  FloatRanges ranges(program, graph, integers, steering, Presets());
  Hazards hazards(program, graph, ranges, integers, steering, request);
  for (size_t launch = 0; launch < mostLaunches; ++launch) {
    Presets presets = findPresets(graph, slots, request.host, launch);
    if (presets.empty())
      break;
    FloatRanges passed(program, graph, integers, steering, presets);
    hazards.addFromLaunch(
        Hazards(program, graph, passed, integers, steering, request));
  }

  Analyses analyses{request,  program, steering, slots,
                    integers, graph,   ranges,   hazards};
  Plan plan;
  planFloats(analyses, plan);
  planIntegers(analyses, plan);
  if (request.guards.areWanted && (request.policy.integers != Narrowing::Keep ||
                                   !request.facts.contexts.empty()))
    planGuards(analyses, plan);
  planMath(analyses, plan);
  if (request.policy.floats == Narrowing::Storage)
    listHeldValues(analyses, plan);
  if (request.listsFeeders)
    listFeeds(analyses, plan);
  planAdvice(analyses, plan);
  return plan;
}

Plan makePlan(ModuleOp module, const PlanRequest &request) {
  if (!request.policy.rewrite)
    return {};
  Program program(module);
  Plan plan = planOnce(program, request, /*trustsRanges=*/true);
  if (request.facts.ranges.empty())
    return plan;

  // What only a promised range allows is not proven.
  Plan wary = planOnce(program, request, /*trustsRanges=*/false);
  for (Decision decision : std::vector(plan.getDecisions())) {
    const Decision *other = wary.findNarrowed(decision.place, decision.aspect);
    if (!decision.isNarrowed() || (other && other->rule == decision.rule))
      continue;
    decision.ground = Ground::Assumed;
    decision.reason += ", given a range that a comment or the config promises";
    plan.add(std::move(decision));
  }
  return plan;
}

} // namespace gpurw
