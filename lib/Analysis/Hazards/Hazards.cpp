//===- Hazards.cpp - What the numerical rules share -----------------------===//

#include "Hazards.h"
#include "gpu-rewrite/Analysis/Places.h"

namespace gpurw {

Hazards::Hazards(const Program &program, const FlowGraph &graph,
                 const FloatRanges &ranges, const IntegerRanges &integers,
                 const PlanRequest &request)
    : program(program), graph(graph), ranges(ranges), integers(integers),
      holds(graph.size()), heldBy(graph.size()), slicedBy(graph.size()),
      isSum(graph.size()), isLongProduct(graph.size()) {
  findKeepComments(request.facts);
  findBitPatterns();
  if (request.policy.force)
    return;
  // Later rules ask which values are running totals.
  findRunningTotals();
  findExactIntegers();
  findConvergence();
  findMagnitudes();
  findCancellation();
  findOpaqueUses();
}

void Hazards::keep(const Node *node, Hold hold) {
  heldBy[node->id] |= bit(hold.rule);
  if (!holds[node->id])
    holds[node->id] = hold;
}

void Hazards::keepSlice(const Node *node, Hold hold) {
  llvm::SmallVector<const Node *> work{node};
  while (!work.empty()) {
    const Node *next = work.pop_back_val();
    if (slicedBy[next->id] & bit(hold.rule))
      continue;
    slicedBy[next->id] |= bit(hold.rule);
    keep(next, hold);
    // What others can store as a float was never promised more than that. Only
    // a loop's end may hang on how its own earlier results were computed.
    bool isFloatBuffer =
        next->is(NodeKind::Memory) && next->isFloat && !next->object->isPrivate;
    if (!isFloatBuffer || hold.rule == Rule::Convergence)
      llvm::append_range(work, next->inputs);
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

void Hazards::findKeepComments(const SourceFacts &facts) {
  // A call on a kept line keeps its callee, as it would if it were inlined.
  llvm::DenseSet<mlir::Operation *> keptFunctions;
  auto isKept = [&](mlir::Location location, mlir::Block *block) {
    return keptFunctions.contains(block->getParentOp()) ||
           isOnKeptLine(location, facts);
  };
  for (bool grew = !facts.keptLines.empty(); grew;) {
    grew = false;
    program.forEachOperation([&](mlir::Operation *op) {
      Program::Function callee = program.getCallee(op);
      if (callee && isKept(op->getLoc(), op->getBlock()))
        grew |= keptFunctions.insert(callee).second;
    });
  }
  for (const Node &node : graph.getNodes())
    if (node.block && isKept(node.location, node.block))
      keep(&node, {Rule::KeepComment, "a comment asks for it"});
}

void Hazards::findOpaqueUses() {
  for (const Node &node : graph.getNodes())
    if (node.is(NodeKind::Opaque))
      keepSlice(&node,
                {Rule::OpaqueUse,
                 "it feeds a function whose need for precision is unknown"});
}

} // namespace gpurw
