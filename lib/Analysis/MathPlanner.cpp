//===- MathPlanner.cpp - Which float functions become cheaper -------------===//

#include "Planners.h"

namespace gpurw {
namespace {

/// A cheaper way to compute a node.
struct Shortcut {
  Rule rule;
  /// What it is called in a reason.
  std::string name;
  /// Null where it is right for all arguments.
  const MathIntrinsic *intrinsic = nullptr;
  int exponent = 0;
  /// Whether CUDA C++ has a name for it.
  bool canBeWritten = true;
};

} // namespace

static bool endsAsFloat(const Node &node, const Plan &plan) {
  const Decision *decision = findDecision(plan, node.location, Aspect::Float);
  return node.isFloat || (node.canNarrow && decision && decision->isNarrowed());
}

static bool dividesByRoot(const Node &node, const Analyses &analyses,
                          const Plan &plan) {
  const Node *root = stripCopies(node.inputs[1]);
  const std::optional<TextConstraints> &text = analyses.request.text;
  return root->math && root->math->name == "sqrt" && endsAsFloat(*root, plan) &&
         !analyses.hazards.isHeldBy(root, Rule::KeepComment) &&
         (!text ||
          text->rootDivisions.contains(getEditableSite(node.location, *text)));
}

static std::optional<Shortcut>
findShortcut(const Node &node, const Analyses &analyses, const Plan &plan) {
  const PlanRequest &request = analyses.request;
  if (std::optional<int> power = getSmallPower(node, analyses.ranges);
      power && !analyses.hazards.isHeldBy(&node, Rule::ExactInteger))
    return Shortcut{Rule::SmallPower, "a product", nullptr, *power};
  if (analyses.getPolicy(node).math == MathPolicy::Accurate ||
      (request.text && !request.text->hasIntrinsics))
    return std::nullopt;
  if (!request.costs.isGpu) {
    if (request.text || node.math ||
        analyses.ranges.isConstant(node.inputs[1]) ||
        !dividesByRoot(node, analyses, plan))
      return std::nullopt;
    return Shortcut{Rule::ReciprocalRoot,
                    "a refined estimate of the reciprocal root"};
  }

  if (node.math) {
    const MathIntrinsic *intrinsic = node.math->getIntrinsic();
    if (!intrinsic)
      return std::nullopt;
    return Shortcut{Rule::FastMath,
                    intrinsic->spelling.empty() ? "the approximate instruction"
                                                : intrinsic->spelling.str(),
                    intrinsic, 0, !intrinsic->spelling.empty()};
  }
  // `x / 3` should go on reading that way, and `6.0f / 3` should stay 2.
  if (analyses.getPolicy(node).math == MathPolicy::Fast &&
      analyses.ranges.isConstant(node.inputs[1]))
    return std::nullopt;
  if (dividesByRoot(node, analyses, plan))
    return Shortcut{Rule::ReciprocalRoot, "rsqrtf"};
  // In source, the division's intrinsic is the next best.
  if (analyses.ranges.getValue(node.inputs[0]) == 1.0 &&
      (!request.text ||
       (analyses.getPolicy(node).math == MathPolicy::Fast &&
        getFastDivision().checkDomain(analyses.ranges.getInputBounds(&node)))))
    return Shortcut{Rule::Reciprocal, "the reciprocal instruction", nullptr, 0,
                    /*canBeWritten=*/false};
  return Shortcut{Rule::FastMath, getFastDivision().spelling.str(),
                  &getFastDivision()};
}

/// Returns why `node` may not take `shortcut`.
static std::optional<Hold> findObjection(const Node &node,
                                         const Shortcut &shortcut,
                                         const Analyses &analyses) {
  const Hazards &hazards = analyses.hazards;
  if (hazards.isHeldBy(&node, Rule::KeepComment))
    return Hold{Rule::KeepComment, "a comment or the config asks for it"};
  if (shortcut.rule == Rule::SmallPower ||
      analyses.getPolicy(node).math == MathPolicy::Fastest)
    return std::nullopt;

  if (hazards.isHeldBy(&node, Rule::ExactInteger))
    return Hold{Rule::ExactInteger, "its result is rounded to an integer"};
  if (hazards.isHeldBy(&node, Rule::Convergence))
    return Hold{Rule::Convergence, "its result is tested against a tolerance"};
  if (hazards.isHeldBy(&node, Rule::Cancellation))
    return Hold{Rule::Cancellation, "a later difference magnifies its error"};
  if (shortcut.intrinsic)
    if (std::optional<llvm::StringRef> reason = shortcut.intrinsic->checkDomain(
            analyses.ranges.getInputBounds(&node)))
      return Hold{Rule::IntrinsicDomain, reason->str()};
  return std::nullopt;
}

/// The CPU's inline functions may differ from libm's in the last place, and
/// that is enough to turn `(int)log10(1000.0)` into 2.
static void keepLibmWhereDigitsCount(const Node &node, const Analyses &analyses,
                                     Plan &plan) {
  for (Rule rule : {Rule::KeepComment, Rule::BitPattern, Rule::ExactInteger}) {
    if (!analyses.hazards.isHeldBy(&node, rule))
      continue;
    Decision decision =
        startDecision(node.location, node.block, Aspect::Math, analyses);
    decision.rule = rule;
    decision.reason = "its last digit counts";
    plan.add(std::move(decision));
    return;
  }
}

static void planSum(const Node &node, Rule rule, llvm::StringRef reason,
                    const Analyses &analyses, Plan &plan) {
  Decision decision =
      startDecision(node.location, node.block, Aspect::Math, analyses);
  decision.isOperation = true;
  decision.outcome = Outcome::Narrowed;
  decision.rule = rule;
  decision.ground = Ground::Assumed;
  decision.reason = reason;
  plan.add(std::move(decision));
}

/// Whether `node` adds a term that has been rounded to float anyway to a
/// total that a loop carries.
static bool mayUsePartialSum(const Node &node, const Analyses &analyses,
                             const Plan &plan) {
  return node.is(NodeKind::Add, NodeKind::Subtract) &&
         !analyses.request.costs.isGpu && !analyses.request.text &&
         !endsAsFloat(node, plan) &&
         analyses.getPolicy(node).math != MathPolicy::Accurate &&
         analyses.hazards.isHeldOnlyBy(&node, Rule::RunningTotal) &&
         analyses.program.getLoop(node.block) &&
         llvm::any_of(node.inputs, [&](const Node *input) {
           const Node *term = stripCopies(input);
           return term->isDouble && term->isOperation() &&
                  endsAsFloat(*term, plan);
         });
}

void planMath(const Analyses &analyses, Plan &plan) {
  const PlanRequest &request = analyses.request;
  for (const Node &node : analyses.graph.getNodes()) {
    if (analyses.hazards.isPaired(&node) && endsAsFloat(node, plan))
      planSum(node, Rule::FloatPair,
              "the config asks for a second float, which keeps what each "
              "addition loses",
              analyses, plan);
    else if (mayUsePartialSum(node, analyses, plan))
      planSum(
          node, Rule::RunningTotal,
          "up to eight terms may be added in float on their way to the total",
          analyses, plan);
    // In text, a copy with nothing to gain still has to bear what the others
    // choose.
    bool isConstant = analyses.ranges.isConstant(&node);
    if (!node.is(NodeKind::Math, NodeKind::Divide) ||
        (isConstant && !request.text))
      continue;
    if (node.math && !request.costs.isGpu)
      keepLibmWhereDigitsCount(node, analyses, plan);
    std::optional<Shortcut> shortcut = findShortcut(node, analyses, plan);
    bool hasShortcut = shortcut && endsAsFloat(node, plan);
    if (!hasShortcut && !request.text)
      continue;

    Decision decision =
        startDecision(node.location, node.block, Aspect::Math, analyses);
    decision.isOperation = hasShortcut && !isConstant;
    if (!hasShortcut) {
      decision.reason = "it has no cheaper form";
    } else if (std::optional<Hold> objection =
                   findObjection(node, *shortcut, analyses)) {
      decision.rule = objection->rule;
      decision.reason = objection->reason;
    } else if (request.text && !getEditableSite(node.location, *request.text)) {
      refuseAsUneditable(decision, *request.text);
    } else if (request.text && !shortcut->canBeWritten) {
      decision.outcome = Outcome::Refused;
      decision.rule = Rule::Uneditable;
      decision.reason = "CUDA C++ has no name for " + shortcut->name;
    } else {
      bool isProven = !shortcut->intrinsic ||
                      analyses.getPolicy(node).math == MathPolicy::Fast;
      decision.outcome = Outcome::Narrowed;
      decision.rule = shortcut->rule;
      decision.exponent = shortcut->exponent;
      decision.ground = isProven ? Ground::Proven : Ground::Assumed;
      decision.reason =
          shortcut->name +
          (isProven ? " is accurate for the inputs that can reach it"
                    : " is what " +
                          analyses.steering.describePolicy(
                              node.location, node.block, "--math=fastest") +
                          " asks for");
    }
    plan.add(std::move(decision));
  }
}

} // namespace gpurw
