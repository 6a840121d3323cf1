//===- RunningTotal.cpp - Long sums and products --------------------------===//
//
// A total is a cycle in the flow graph that passes only through additions, or
// only through multiplications: then nothing damps the rounding error of each
// step. The cycle may run through a loop, a recursion or memory.
//
//===----------------------------------------------------------------------===//

#include "Hazards.h"
#include "llvm/ADT/SCCIterator.h"

namespace gpurw {
namespace {

/// The part of the flow graph that one kind of total may pass through.
struct Link {
  const Node *node = nullptr;
  llvm::SmallVector<Link *, 2> next;
};

struct LinkTraits {
  using NodeRef = Link *;
  using ChildIteratorType = Link **;
  static Link *getEntryNode(Link *link) { return link; }
  // NOLINTBEGIN(readability-identifier-naming): GraphTraits sets these names.
  static Link **child_begin(Link *link) { return link->next.begin(); }
  static Link **child_end(Link *link) { return link->next.end(); }
  // NOLINTEND(readability-identifier-naming)
};

} // namespace

using enum NodeKind;

/// A float sum of this many terms loses under 4e-6 even at worst.
static constexpr uint64_t shortTotalLength = 66;

/// The inputs whose error reaches the result of `node` at full weight.
static llvm::ArrayRef<const Node *> getCarriedInputs(const Node &node, bool isProduct) {
  llvm::ArrayRef<const Node *> inputs = node.inputs;
  if (node.is(Carrier, Memory, Negate) ||
      (isProduct ? node.is(Multiply) : node.is(Add, Subtract)))
    return inputs;
  if (isProduct && node.is(Divide))
    return inputs.take_front();
  if (!isProduct && node.isMath(MathFamily::MultiplyAdd))
    return inputs.take_back();
  return {};
}

static std::vector<std::vector<const Node *>> findCycles(const FlowGraph &graph,
                                                         bool isProduct) {
  std::vector<Link> links(graph.size());
  Link root;
  for (const Node &node : graph.getNodes()) {
    links[node.id].node = &node;
    root.next.push_back(&links[node.id]);
    for (const Node *input : getCarriedInputs(node, isProduct))
      links[node.id].next.push_back(&links[input->id]);
  }
  std::vector<std::vector<const Node *>> cycles;
  for (auto component = llvm::scc_iterator<Link *, LinkTraits>::begin(&root);
       !component.isAtEnd(); ++component) {
    if (!component.hasCycle() || llvm::none_of(*component, [](Link *link) {
          return link->node->isOperation() && !link->node->is(Negate);
        }))
      continue;
    std::vector<const Node *> &cycle = cycles.emplace_back();
    for (Link *link : *component)
      cycle.push_back(link->node);
  }
  return cycles;
}

static bool isShort(llvm::ArrayRef<const Node *> cycle, const Program &program,
                    const IntegerRanges &integers) {
  llvm::SmallPtrSet<mlir::Block *, 4> headers;
  uint64_t length = 1;
  for (const Node *node : cycle) {
    if (node->is(Memory) || (!node->op && node->block->isEntryBlock()))
      return false;
    if (!node->isLoopCarried || !headers.insert(node->block).second)
      continue;
    length *= integers.getTripBound(program.getLoop(node->block))
                  .value_or(shortTotalLength + 1);
    if (length > shortTotalLength)
      return false;
  }
  return !headers.empty();
}

void Hazards::findRunningTotals() {
  for (bool isProduct : {false, true}) {
    Hold hold{Rule::RunningTotal,
              isProduct ? "it is a running product, whose error and size grow "
                          "with every factor"
                        : "it is a running sum, whose error grows with every term"};
    for (const std::vector<const Node *> &cycle : findCycles(graph, isProduct)) {
      bool isLong = !isShort(cycle, program, integers);
      bool isInMemory =
          llvm::any_of(cycle, [](const Node *node) { return node->is(Memory); });
      for (const Node *node : cycle) {
        if (isLong)
          keep(node, hold);
        if (!isProduct)
          isSum[node->id] = true;
        else if (isLong && !isInMemory && node->isDouble)
          isLongProduct[node->id] = true;
      }
    }
  }
}

} // namespace gpurw
