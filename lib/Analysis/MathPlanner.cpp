//===- MathPlanner.cpp - Chooses intrinsics and products ------------------===//

#include "Planners.h"

#include <cmath>

namespace gpurw {

static constexpr double largestProductPower = 4;

static std::optional<int> getSmallPower(const Node &node,
                                        const FloatRanges &ranges) {
  if (!node.isMath(MathFamily::Power))
    return std::nullopt;
  std::optional<double> exponent = ranges.getValue(node.inputs[1]);
  if (!exponent || *exponent != std::trunc(*exponent) || *exponent < 2 ||
      *exponent > largestProductPower)
    return std::nullopt;
  return static_cast<int>(*exponent);
}

/// Returns why `node` may not use its intrinsic under `--math=fast`.
static std::optional<Hold> findObjection(const Node &node,
                                         const Analyses &analyses) {
  if (analyses.hazards.isHeldBy(&node, Rule::ExactInteger))
    return Hold{Rule::ExactInteger, "its result is rounded to an integer"};
  if (analyses.hazards.isHeldBy(&node, Rule::Convergence))
    return Hold{Rule::Convergence, "its result is tested against a tolerance"};
  if (analyses.hazards.isHeldBy(&node, Rule::Cancellation))
    return Hold{Rule::Cancellation, "a later difference magnifies its error"};
  llvm::SmallVector<Interval, 3> arguments =
      analyses.ranges.getInputBounds(&node);
  if (std::optional<llvm::StringRef> reason =
          node.math ? checkIntrinsicDomain(*node.math, arguments)
                    : checkFastDivisionDomain(arguments[1]))
    return Hold{Rule::IntrinsicDomain, *reason};
  return std::nullopt;
}

static bool hasIntrinsic(const Node &node, const Analyses &analyses) {
  const PlanRequest &request = analyses.request;
  if (request.policy.math == MathPolicy::Accurate || !request.costs.isGpu ||
      (request.text && !request.text->hasIntrinsics))
    return false;
  if (node.math)
    return node.math->hasIntrinsic;
  // `x / 3` should go on reading that way, and `6.0f / 3` should stay 2.
  return request.policy.math == MathPolicy::Fastest ||
         !analyses.ranges.isConstant(node.inputs[1]);
}

/// The CPU's inline functions may differ from libm's in the last place, and
/// that is enough to turn `(int)log10(1000.0)` into 2.
static void keepLibmWhereDigitsCount(const Node &node, const Analyses &analyses,
                                     Plan &plan) {
  for (Rule rule : {Rule::KeepComment, Rule::BitPattern, Rule::ExactInteger}) {
    if (!analyses.hazards.isHeldBy(&node, rule))
      continue;
    Decision decision =
        startDecision(node.location, Aspect::Math, analyses.request);
    decision.rule = rule;
    decision.reason = "its last digit counts";
    plan.add(std::move(decision));
    return;
  }
}

void planMath(const Analyses &analyses, Plan &plan) {
  const PlanRequest &request = analyses.request;
  for (const Node &node : analyses.graph.getNodes()) {
    if (!node.is(NodeKind::Math, NodeKind::Divide) ||
        analyses.ranges.isConstant(&node))
      continue;
    std::optional<int> power;
    if (!analyses.hazards.isHeldBy(&node, Rule::ExactInteger))
      power = getSmallPower(node, analyses.ranges);
    if (node.math && !request.costs.isGpu)
      keepLibmWhereDigitsCount(node, analyses, plan);
    if (!power && !hasIntrinsic(node, analyses))
      continue;
    Decision decision = startDecision(node.location, Aspect::Math, request);
    if (!node.isFloat && !plan.findNarrowed(decision.place, Aspect::Float))
      continue;
    decision.isOperation = true;

    std::optional<Hold> objection;
    if (analyses.hazards.isHeldBy(&node, Rule::KeepComment))
      objection = Hold{Rule::KeepComment, "a comment asks for it"};
    else if (!power && request.policy.math == MathPolicy::Fast)
      objection = findObjection(node, analyses);

    if (objection) {
      decision.rule = objection->rule;
      decision.reason = objection->reason;
    } else if (request.text && !getEditableSite(node.location, *request.text)) {
      refuseAsUneditable(decision, *request.text);
    } else if (power) {
      decision.outcome = Outcome::Narrowed;
      decision.rule = Rule::SmallPower;
      decision.exponent = *power;
      decision.reason = "a small integer power is a product";
    } else {
      decision.outcome = Outcome::Narrowed;
      decision.rule = Rule::FastMath;
      bool isProven = request.policy.math == MathPolicy::Fast;
      decision.ground = isProven ? Ground::Proven : Ground::Assumed;
      decision.reason =
          (node.math ? node.math->getIntrinsicName() : "__fdividef") +
          (isProven ? " is accurate for the inputs that can reach it"
                    : " is what --math=fastest asks for");
    }
    plan.add(std::move(decision));
  }
}

} // namespace gpurw
