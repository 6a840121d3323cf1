//===- Hazards.cpp - What the numerical rules share -----------------------===//

#include "Hazards.h"
#include "gpu-rewrite/Analysis/Places.h"
#include "gpu-rewrite/Analysis/Primitives.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/MapVector.h"

namespace gpurw {

using enum NodeKind;

Hazards::Hazards(const Program &program, const FlowGraph &graph,
                 const FloatRanges &ranges, const IntegerRanges &integers,
                 const Steering &steering, const PlanRequest &request)
    : program(program), graph(graph), ranges(ranges), integers(integers),
      holds(graph.size()), heldBy(graph.size()), slicedBy(graph.size()),
      released(graph.size()), allowed(graph.size()), paired(graph.size()),
      isSum(graph.size()), isFedBack(graph.size()),
      isLongProduct(graph.size()) {
  followDirectives(steering);
  if (!request.facts.tunedLines.empty())
    findPairs(steering, request.text);
  findBitPatterns();
  if (request.policy.force)
    return;
  // Later rules ask which values are running totals.
  findRunningTotals(/*overLaunches=*/false);
  if (request.mayFeedBack)
    findTotalsOverLaunches();
  findExactIntegers();
  findConvergence();
  findMagnitudes();
  findCancellation();
  findErrorTerms();
  findOpaqueUses();
  if (request.text && request.facts.hasFastMath)
    findForcedIntrinsics();
}

void Hazards::addFromLaunch(const Hazards &launch) {
  for (const Node &node : graph.getNodes()) {
    heldBy[node.id] |= launch.heldBy[node.id];
    if (std::optional<Hold> hold = launch.holds[node.id];
        hold && !holds[node.id]) {
      hold->reason += ", given the constants that the host passes";
      holds[node.id] = hold;
    }
  }
}

bool Hazards::yields(const Node *node, const Hold &hold) const {
  return (released[node->id] ||
          (allowed[node->id] && hold.rule != Rule::KeepComment)) &&
         hold.rule != Rule::BitPattern;
}

void Hazards::keep(const Node *node, const Hold &hold) {
  if (yields(node, hold))
    return;
  heldBy[node->id] |= bit(hold.rule);
  if (!holds[node->id])
    holds[node->id] = {hold.rule, hold.reason,
                       hold.origin ? hold.origin : node};
}

void Hazards::keepTogether(llvm::ArrayRef<const Node *> nodes, Hold hold) {
  if (llvm::any_of(nodes, [&](const Node *node) { return yields(node, hold); }))
    return;
  for (const Node *node : nodes)
    if (node->isOperation() && !ranges.isConstant(node) &&
        (!hold.origin || node->id < hold.origin->id))
      hold.origin = node;
  for (const Node *node : nodes)
    keep(node, hold);
}

void Hazards::keepRegions(NodeTest isMember, const Hold &hold) {
  llvm::IntEqClasses classes(graph.size());
  for (const Node &node : graph.getNodes())
    for (const Node *input : node.inputs)
      if (isMember(&node) && isMember(input) && !input->is(Constant))
        classes.join(node.id, input->id);
  llvm::MapVector<unsigned, llvm::SmallVector<const Node *>> regions;
  for (const Node &node : graph.getNodes())
    if (isMember(&node))
      regions[classes.findLeader(node.id)].push_back(&node);
  for (const auto &[leader, nodes] : regions)
    keepTogether(nodes, hold);
}

void Hazards::keepSlice(const Node *node, Hold hold) {
  if (!hold.origin)
    hold.origin = node;
  auto isInSameKernel = [&](const Node *other) {
    return !other->block || !node->block ||
           program.getKernel(other->block) == program.getKernel(node->block);
  };
  llvm::SmallPtrSet<const Node *, 8> buffers;
  llvm::SmallVector<const Node *> work{node};
  while (!work.empty()) {
    const Node *next = work.pop_back_val();
    if ((slicedBy[next->id] & bit(hold.rule)) || yields(next, hold))
      continue;
    keep(next, hold);
    // The bits of a float say nothing of the double that it was rounded from.
    if (hold.rule == Rule::BitPattern && next->is(Round))
      continue;
    // A kernel's results, and what others can store as a float, were never
    // promised more than float's digits. Only a loop's end may hang on how its
    // own earlier results were computed.
    if (!next->is(Memory) || next->object->isPrivate ||
        hold.rule == Rule::Convergence) {
      slicedBy[next->id] |= bit(hold.rule);
      llvm::append_range(work, next->inputs);
    } else if (!next->isFloat && buffers.insert(next).second) {
      llvm::append_range(work,
                         llvm::make_filter_range(next->inputs, isInSameKernel));
    }
  }
}

std::vector<bool> Hazards::spread(Towards direction, NodeTest seeds,
                                  NodeTest through) const {
  std::vector<bool> reached(graph.size());
  llvm::SmallVector<const Node *> work;
  for (const Node &node : graph.getNodes()) {
    if (seeds(&node)) {
      reached[node.id] = true;
      work.push_back(&node);
    }
  }
  while (!work.empty()) {
    const Node *node = work.pop_back_val();
    for (const Node *next :
         direction == Towards::Users ? node->users : node->inputs) {
      if (!reached[next->id] && through(next)) {
        reached[next->id] = true;
        work.push_back(next);
      }
    }
  }
  return reached;
}

void Hazards::followDirectives(const Steering &steering) {
  const Hold asked{Rule::KeepComment, "a comment or the config asks for it"};
  for (const Node &node : graph.getNodes()) {
    std::optional<Action> action =
        steering.getAction(node.location, node.block);
    if (!action) {
      action = steering.getTuned(node.location).action;
      allowed[node.id] = action == Action::Allow;
      if (action == Action::Keep)
        keep(&node, asked);
      else if (action == Action::Narrow)
        released[node.id] = true;
      continue;
    }
    // What is assigned to a variable goes the way of the variable. A caller's
    // argument does not.
    llvm::SmallVector<const Node *, 2> covered{&node};
    if (isVariableMark(node.op) && !node.inputs.empty() &&
        node.inputs[0]->isOperation() &&
        getFrames(node.inputs[0]->location).size() >=
            getFrames(node.location).size() &&
        !steering.getAction(node.inputs[0]->location, node.inputs[0]->block))
      covered.push_back(node.inputs[0]);
    for (const Node *member : covered) {
      if (action == Action::Keep)
        keep(member, asked);
      else
        released[member->id] = true;
    }
  }
}

void Hazards::findOpaqueUses() {
  for (const Node &node : graph.getNodes())
    if (node.is(Opaque))
      keepSlice(&node,
                {Rule::OpaqueUse,
                 "it feeds a function whose need for precision is unknown"});
}

/// The user's fast-math flag leaves doubles alone. Once the text says `sinf`,
/// their compiler makes it `__sinf` whatever the angle.
void Hazards::findForcedIntrinsics() {
  for (const Node &node : graph.getNodes()) {
    const MathIntrinsic *intrinsic =
        node.math ? node.math->getIntrinsic() : nullptr;
    if (!intrinsic || !node.isDouble || ranges.isConstant(&node) ||
        getSmallPower(node, ranges))
      continue;
    if (auto objection = intrinsic->checkDomain(ranges.getInputBounds(&node)))
      keep(&node,
           {Rule::IntrinsicDomain,
            "your fast-math flag would turn the float function into " +
                intrinsic->spelling.str() + ", and " + objection->str()});
  }
}

} // namespace gpurw
