//===- FloatPlanner.cpp - Chooses the doubles to narrow -------------------===//
//
// Narrowing an operation saves time, and each value that crosses between float
// and double costs a conversion. The best choice for the whole program is a
// minimum cut, with float on the source's side and double on the sink's.
//
//===----------------------------------------------------------------------===//

#include "FloatCosts.h"
#include "Planners.h"
#include "gpu-rewrite/Analysis/Places.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Numerics/MinCut.h"

using namespace mlir;

namespace gpurw {

using enum NodeKind;

/// Real costs are multiples of this, so that a cost of 1 can break ties.
static constexpr int64_t costUnit = 256;

namespace {

class Regions {
public:
  /// Solves for IR, or with `text` for the source rewriter.
  Regions(const Analyses &analyses, const std::vector<bool> &covered,
          const TextConstraints *text);

  bool isNarrow(const Node &node) const { return narrow[vertices[node.id]]; }

private:
  int64_t getWeight(const Node *node) const {
    return costUnit * costs.getFrequency(*node);
  }
  int64_t getSaving(const Node &node) const;
  MinCut::Vertex addNode(const Node &node);
  void addConversions(const Node &value);
  void addTextConstraints(const TextConstraints &text);
  void tie(MinCut::Vertex a, MinCut::Vertex b) {
    cut.addEdge(a, b, MinCut::infinite);
    cut.addEdge(b, a, MinCut::infinite);
  }

  const Analyses &analyses;
  const std::vector<bool> &covered;
  FloatCosts costs;
  MinCut cut;
  std::vector<MinCut::Vertex> vertices;
  std::vector<bool> narrow;
};

} // namespace

Regions::Regions(const Analyses &analyses, const std::vector<bool> &covered,
                 const TextConstraints *text)
    : analyses(analyses), covered(covered),
      costs(analyses.program, analyses.graph, analyses.ranges,
            analyses.request.costs) {
  for (const Node &node : analyses.graph.getNodes())
    vertices.push_back(addNode(node));
  for (const Node &node : analyses.graph.getNodes()) {
    addConversions(node);
    // Rounding a double on the way would change the answer to these questions.
    if (node.is(ToInteger) || node.isMath(MathFamily::Classify))
      cut.addEdge(vertices[node.id], vertices[node.inputs[0]->id],
                  MinCut::infinite);
  }
  for (auto [a, b] : analyses.graph.getTies())
    tie(vertices[a->id], vertices[b->id]);
  if (text)
    addTextConstraints(*text);
  narrow = cut.solve();
}

int64_t Regions::getSaving(const Node &node) const {
  if (analyses.ranges.isConstant(&node) && node.isOperation())
    return 0;
  const PlanRequest &request = analyses.request;
  int64_t saving = costUnit * costs.getSaving(node);
  if (node.isOperation() &&
      (request.policy.force || analyses.hazards.isReleased(&node) ||
       analyses.getPolicy(node).floats == Narrowing::Promotions))
    saving += 16 * getWeight(&node) * request.costs.conversion;
  // Where nothing else decides, a variable joins the float code next to it.
  bool leansNarrow = node.isOperation() || isVariableMark(node.op);
  return saving + leansNarrow;
}

MinCut::Vertex Regions::addNode(const Node &node) {
  // Either end of an existing conversion is float at no cost.
  if (node.is(Extend, Round))
    return MinCut::source;
  if (!node.canNarrow || !covered[node.id] || analyses.hazards.getHold(&node))
    return MinCut::sink;
  MinCut::Vertex vertex = cut.addVertex();
  int64_t saving = getSaving(node);
  // A fused sum saves its instruction only if the product narrows with it.
  if (const Node *product = costs.getFusedProduct(node);
      product && !analyses.ranges.isConstant(&node)) {
    int64_t shared = costUnit * costs.getSaving(node);
    MinCut::Vertex both = cut.addVertex();
    cut.addEdge(MinCut::source, both, shared);
    cut.addEdge(both, vertex, MinCut::infinite);
    cut.addEdge(both, vertices[product->id], MinCut::infinite);
    saving -= shared;
  }
  cut.addEdge(MinCut::source, vertex, saving);
  return vertex;
}

/// Charges one conversion each way for `value`, however many users share it.
void Regions::addConversions(const Node &value) {
  if (!value.isDouble || value.is(Constant, FromInteger, Memory, Compare))
    return;
  int64_t busiestUser = 0;
  MinCut::Vertex anyWide = cut.addVertex();
  MinCut::Vertex anyNarrow = cut.addVertex();
  for (const Node *user : value.users) {
    if (user->is(Memory))
      continue;
    busiestUser = std::max(busiestUser, getWeight(user));
    cut.addEdge(anyWide, vertices[user->id], MinCut::infinite);
    cut.addEdge(vertices[user->id], anyNarrow, MinCut::infinite);
  }
  int64_t cost = analyses.request.costs.conversion *
                 std::min(getWeight(&value), busiestUser);
  cut.addEdge(vertices[value.id], anyWide, cost);
  if (!analyses.ranges.isConstant(&value))
    cut.addEdge(anyNarrow, vertices[value.id], cost);
}

static bool hasText(const Node &node) {
  return node.isDouble && node.op &&
         (node.isOperation() || isShuffle(node.op) || isVariableMark(node.op));
}

/// A variable that cannot be edited is left free. It stays a double that holds
/// float values, which the user's compiler sees through.
void Regions::addTextConstraints(const TextConstraints &text) {
  DenseMap<SiteId, MinCut::Vertex> vertexOfSite;
  auto getVertex = [&](SiteId site) {
    auto [entry, isNew] = vertexOfSite.try_emplace(site);
    if (isNew)
      entry->second = cut.addVertex();
    return entry->second;
  };
  for (const Node &node : analyses.graph.getNodes()) {
    if (!hasText(node))
      continue;
    if (SiteId site = getEditableSite(node.location, text))
      tie(vertices[node.id], getVertex(site));
    else if (!isVariableMark(node.op))
      tie(vertices[node.id], MinCut::sink);
  }
  for (auto [a, b] : text.ties)
    tie(getVertex(a), getVertex(b));
  for (SiteId site : text.pinned)
    tie(getVertex(site), MinCut::sink);
}

/// The nodes that `--float=promotions` would allow to narrow.
static std::vector<bool> findPromoted(const Analyses &analyses) {
  const PlanRequest &request = analyses.request;
  return analyses.hazards.spread(
      Hazards::Towards::Inputs,
      [&](const Node *node) {
        return analyses.hazards.isReleased(node) ||
               (hasText(*node) &&
                request.facts.promoted.contains(
                    getPlace(node->location).value_or(Place{}).site));
      },
      [](const Node *node) {
        return node->is(Carrier) && !isVariableMark(node->op);
      });
}

/// The nodes that the policy allows to narrow.
static std::vector<bool> findCovered(const Analyses &analyses) {
  std::vector<bool> promoted = findPromoted(analyses);
  auto allows = [&](const Node *node) {
    Narrowing floats = analyses.getPolicy(*node).floats;
    return floats == Narrowing::Promotions
               ? static_cast<bool>(promoted[node->id])
               : floats != Narrowing::Keep;
  };
  // What only joins paths has no location, and so goes by what it leads to.
  bool hasContexts = !analyses.request.facts.attachments.empty();
  auto isPlaceless = [&](const Node *node) {
    return hasContexts && node->is(Carrier) &&
           getFrames(node->location).empty();
  };
  std::vector<bool> covered = analyses.hazards.spread(
      Hazards::Towards::Inputs,
      [&](const Node *node) {
        return !isPlaceless(node) && !allows(node) &&
               (!hasContexts || node->block);
      },
      isPlaceless);
  covered.flip();
  return covered;
}

/// Explains a node that no rule keeps and the policy leaves alone.
static void keepByPolicy(Decision &decision, const Node &node,
                         const Analyses &analyses) {
  bool keepsAll = analyses.getPolicy(node).floats != Narrowing::Promotions;
  std::string cause = analyses.steering.describePolicy(
      node.location, node.block,
      keepsAll ? "--float=keep" : "--float=promotions");
  decision.rule = keepsAll ? Rule::Policy : Rule::Deliberate;
  decision.reason = keepsAll ? cause + " asks for it"
                             : "the code asks for double, and " + cause +
                                   " leaves that alone";
}

void planFloats(const Analyses &analyses, Plan &plan) {
  const PlanRequest &request = analyses.request;
  const std::optional<TextConstraints> &text = request.text;
  std::vector<bool> covered = findCovered(analyses);
  Regions best(analyses, covered, nullptr);
  std::optional<Regions> editable;
  if (text)
    editable.emplace(analyses, covered, &*text);

  FloatCosts costs(analyses.program, analyses.graph, analyses.ranges,
                   request.costs);
  DenseMap<Operation *, int64_t> costOfKernel;
  for (const Node &node : analyses.graph.getNodes())
    if (node.block)
      costOfKernel[analyses.program.getKernel(node.block)] +=
          costs.getCost(node);

  for (const Node &node : analyses.graph.getNodes()) {
    if (!node.canNarrow || node.is(Memory) || (text && !hasText(node)))
      continue;
    Decision decision =
        startDecision(node.location, node.block, Aspect::Float, analyses);
    decision.isOperation = node.isOperation() && !node.is(Negate) &&
                           !analyses.ranges.isConstant(&node);
    decision.isVariable = isVariableMark(node.op) && !node.users.empty();
    decision.gain =
        static_cast<double>(costs.getSaving(node)) /
        std::max(static_cast<double>(
                     costOfKernel[analyses.program.getKernel(node.block)]),
                 1.0);
    bool isUneditable = text && !getEditableSite(node.location, *text);
    if (!covered[node.id]) {
      keepByPolicy(decision, node, analyses);
    } else if (const std::optional<Hold> &hold =
                   analyses.hazards.getHold(&node)) {
      decision.rule = hold->rule;
      decision.reason = hold->reason;
      decision.origin = getPosition(hold->origin->location, request.facts);
    } else if ((editable ? *editable : best).isNarrow(node) && !isUneditable) {
      bool isAsked = analyses.hazards.isReleased(&node);
      decision.outcome = Outcome::Narrowed;
      decision.rule = isAsked ? Rule::NarrowComment : Rule::NarrowFloat;
      decision.ground = Ground::Assumed;
      if (isAsked)
        decision.reason = "a comment or the config asks for it";
      else if (request.policy.force)
        decision.reason = "--force asks for it";
      else
        decision.reason =
            "no rule objects, taking unknown values to be of order one";
    } else if (!best.isNarrow(node)) {
      decision.rule = Rule::Unprofitable;
      decision.reason = "the conversions would cost more than they save";
    } else if (text && isUneditable) {
      refuseAsUneditable(decision, *text);
    } else {
      decision.outcome = Outcome::Refused;
      decision.rule = Rule::Tie;
      decision.reason =
          "it shares its text or its values with code that stays in double";
    }
    plan.add(std::move(decision));
  }
}

} // namespace gpurw
