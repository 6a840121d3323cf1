//===- FloatPlanner.cpp - Chooses the doubles to narrow -------------------===//
//
// Narrowing an operation saves time, and each value that crosses between float
// and double costs a conversion. The best choice for the whole program is a
// minimum cut, with float on the source's side and double on the sink's.
//
//===----------------------------------------------------------------------===//

#include "Planners.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Numerics/MinCut.h"

using namespace mlir;

namespace gpurw {

using enum NodeKind;

/// Real costs are multiples of this, so that a cost of 1 can break ties.
static constexpr int64_t costUnit = 256;
static constexpr unsigned deepestWeightedLoop = 5;

namespace {

class Regions {
public:
  /// Solves for IR, or with `text` for the source rewriter.
  Regions(const Analyses &analyses, const TextConstraints *text);

  bool isNarrow(const Node &node) const { return narrow[vertices[node.id]]; }

private:
  int64_t getWeight(const Node *node) const;
  int64_t getSaving(const Node &node) const;
  MinCut::Vertex addNode(const Node &node);
  void addConversions(const Node &value);
  void addTextConstraints(const TextConstraints &text);
  void tie(MinCut::Vertex a, MinCut::Vertex b) {
    cut.addEdge(a, b, MinCut::infinite);
    cut.addEdge(b, a, MinCut::infinite);
  }

  const Analyses &analyses;
  MinCut cut;
  std::vector<MinCut::Vertex> vertices;
  std::vector<bool> narrow;
};

} // namespace

Regions::Regions(const Analyses &analyses, const TextConstraints *text)
    : analyses(analyses) {
  for (const Node &node : analyses.graph.getNodes())
    vertices.push_back(addNode(node));
  for (const Node &node : analyses.graph.getNodes())
    addConversions(node);
  for (auto [a, b] : analyses.graph.getTies())
    tie(vertices[a->id], vertices[b->id]);
  if (text)
    addTextConstraints(*text);
  narrow = cut.solve();
}

/// How often `node` runs, taking each loop to run eight times.
int64_t Regions::getWeight(const Node *node) const {
  if (!node->block)
    return costUnit;
  const Program &program = analyses.program;
  size_t calls =
      program.getCalls(cast<Program::Function>(node->block->getParentOp()))
          .size();
  return (costUnit * std::clamp<int64_t>(calls, 1, 8))
         << (3 *
             std::min(program.getLoopDepth(node->block), deepestWeightedLoop));
}

/// Whether `node` is a product that shares an instruction with its addition.
static bool isFused(const Node &node) {
  if (!node.is(Multiply) || node.users.size() != 1 ||
      !node.users[0]->is(Add, Subtract))
    return false;
  const Node *first = node.users[0]->inputs[0];
  return first == &node || !first->is(Multiply);
}

int64_t Regions::getSaving(const Node &node) const {
  const DeviceCosts &costs = analyses.request.costs;
  if (analyses.ranges.isConstant(&node) && node.isOperation())
    return 0;
  int64_t saving = 0;
  if (node.is(Math, Divide)) {
    int64_t inDouble = node.math ? node.math->doubleCost : 8;
    int64_t inFloat = node.math ? node.math->floatCost : 6;
    bool isInstruction = inDouble < 10;
    saving = (inDouble * (isInstruction ? costs.doubleOperation
                                        : costs.doubleMathInstruction)) -
             inFloat;
  } else if (node.isOperation() && !node.is(Negate) && !isFused(node)) {
    saving = costs.doubleOperation - 1;
  } else if (node.op && isShuffle(node.op)) {
    saving = 2;
  }
  if (analyses.request.policy.force && node.isOperation())
    saving += 16 * int64_t{costs.conversion};
  // Where nothing else decides, a variable joins the float code next to it.
  bool leansNarrow = node.isOperation() || isVariableMark(node.op);
  return (saving * getWeight(&node)) + leansNarrow;
}

MinCut::Vertex Regions::addNode(const Node &node) {
  // Either end of an existing conversion is float at no cost.
  if (node.is(Extend, Round))
    return MinCut::source;
  if (!node.canNarrow || analyses.hazards.getHold(&node))
    return MinCut::sink;
  MinCut::Vertex vertex = cut.addVertex();
  cut.addEdge(MinCut::source, vertex, getSaving(node));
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
}

void planFloats(const Analyses &analyses, Plan &plan) {
  const std::optional<TextConstraints> &text = analyses.request.text;
  Regions best(analyses, nullptr);
  std::optional<Regions> editable;
  if (text)
    editable.emplace(analyses, &*text);

  for (const Node &node : analyses.graph.getNodes()) {
    if (!node.canNarrow || node.is(Memory) || (text && !hasText(node)))
      continue;
    Decision decision =
        startDecision(node.location, Aspect::Float, analyses.request);
    decision.isOperation = node.isOperation() && !node.is(Negate) &&
                           !analyses.ranges.isConstant(&node);
    bool isUneditable = text && !getEditableSite(node.location, *text);
    if (std::optional<Hold> hold = analyses.hazards.getHold(&node)) {
      decision.rule = hold->rule;
      decision.reason = hold->reason;
    } else if ((editable ? *editable : best).isNarrow(node) && !isUneditable) {
      decision.outcome = Outcome::Narrowed;
      decision.rule = Rule::NarrowFloat;
      decision.ground = Ground::Assumed;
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
