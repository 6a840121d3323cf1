//===- RunningTotal.cpp - Long sums and products --------------------------===//
//
// A total is a cycle in the flow graph that passes only through additions, or
// only through multiplications: then nothing damps the rounding error of each
// step. A sum that is scaled by a factor near one is no better. The cycle may
// run through a loop, a recursion or memory, or from one launch to the next.
//
//===----------------------------------------------------------------------===//

#include "Hazards.h"
#include "gpu-rewrite/Analysis/Places.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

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

/// In powers of two. Half of float's range leaves room for what follows.
static constexpr double largestShortGrowth = 64;

/// A factor up to this size soon wears away the error of earlier steps.
static constexpr double largestDampingFactor = 0.99;

using Cycle = std::vector<const Node *>;
/// Whether the error of a node's input reaches its result at full weight.
using Carries = llvm::function_ref<bool(const Node &, unsigned input)>;

static bool carriesSum(const Node &node, unsigned input) {
  return node.is(Carrier, Memory, Negate, Add, Subtract) ||
         (node.isMath(MathFamily::MultiplyAdd) && input == 2);
}

static bool carriesProduct(const Node &node, unsigned input) {
  return node.is(Carrier, Memory, Negate, Multiply) ||
         (node.is(Divide) && input == 0);
}

/// For memory that a kernel reads, the memory that it writes.
using Feedback =
    llvm::DenseMap<const Node *, llvm::SmallVector<const Node *, 2>>;

static Feedback findFeedback(const FlowGraph &graph, const Program &program) {
  llvm::DenseMap<mlir::Operation *, llvm::SetVector<const Node *>> read;
  llvm::DenseMap<mlir::Operation *, llvm::SetVector<const Node *>> written;
  for (const Node &node : graph.getNodes()) {
    if (!node.is(Memory) || !node.isDouble || node.object->isPrivate ||
        !node.object->globals.empty())
      continue;
    for (const Node *load : node.users)
      read[program.getKernel(load->block)].insert(&node);
    for (const Node *store : node.inputs)
      written[program.getKernel(store->block)].insert(&node);
  }
  Feedback feedback;
  for (const auto &[kernel, inputs] : read)
    for (const Node *input : inputs)
      llvm::append_range(feedback[input], written[kernel]);
  return feedback;
}

/// The strongly connected parts of the graph that have arithmetic in them.
static std::vector<Cycle>
findCycles(const FlowGraph &graph, const Feedback &feedback, Carries carries) {
  std::vector<Link> links(graph.size());
  Link root;
  for (const Node &node : graph.getNodes()) {
    links[node.id].node = &node;
    root.next.push_back(&links[node.id]);
    for (auto [index, input] : llvm::enumerate(node.inputs))
      if (carries(node, index))
        links[node.id].next.push_back(&links[input->id]);
    for (const Node *output : feedback.lookup(&node))
      links[node.id].next.push_back(&links[output->id]);
  }
  std::vector<Cycle> cycles;
  for (auto component = llvm::scc_iterator<Link *, LinkTraits>::begin(&root);
       !component.isAtEnd(); ++component) {
    if (!component.hasCycle() || llvm::none_of(*component, [](Link *link) {
          return link->node->isOperation() && !link->node->is(Negate);
        }))
      continue;
    Cycle &cycle = cycles.emplace_back();
    for (Link *link : *component)
      cycle.push_back(link->node);
  }
  return cycles;
}

/// Finds recurrences such as s = s * k + x, where k may be 1 or near it.
static std::vector<Cycle> findScaledSums(const FlowGraph &graph,
                                         const Feedback &feedback,
                                         const FloatRanges &ranges) {
  std::vector<const Node *> feedbackOf(graph.size());
  for (const Cycle &cycle :
       findCycles(graph, feedback, [](const Node &, unsigned) { return true; }))
    for (const Node *node : cycle)
      feedbackOf[node->id] = cycle.front();
  return findCycles(graph, feedback, [&](const Node &node, unsigned input) {
    if (carriesSum(node, input))
      return true;
    if (!carriesProduct(node, input) && !node.isMath(MathFamily::MultiplyAdd))
      return false;
    // Where the factor depends on the total too, as in z = z * z + c, it is
    // none.
    const Node *factor = node.inputs[1 - input];
    Interval size = abs(ranges.getBounds(factor));
    return feedbackOf[factor->id] != feedbackOf[node.id] &&
           (node.is(Divide) ? 1 / size.lo : size.hi) > largestDampingFactor;
  });
}

/// By how many powers of two one trip round `cycle` may scale its total.
static double getGrowth(const Cycle &cycle, const FloatRanges &ranges) {
  llvm::SmallPtrSet<const Node *, 16> members(llvm::from_range, cycle);
  double growth = 0;
  for (const Node *node : cycle) {
    if (!node->is(Multiply, Divide))
      continue;
    for (const Node *factor : node->inputs)
      if (Magnitude size = ranges.getMagnitude(factor);
          !members.contains(factor) && !size.isNone())
        growth += std::max(-size.lo, size.hi);
  }
  return growth;
}

/// Whether `cycle` runs too few times to gather error or to leave float's
/// range.
static bool isShort(const Cycle &cycle, const Program &program,
                    const IntegerRanges &integers, const FloatRanges &ranges) {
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
  return !headers.empty() &&
         static_cast<double>(length) * getGrowth(cycle, ranges) <
             largestShortGrowth;
}

/// Whether `sum` itself is the next value of a variable that `cycle` carries.
static bool isNextState(const Node *sum, const Cycle &cycle) {
  llvm::SmallSetVector<const Node *, 8> copies;
  copies.insert(sum);
  for (size_t next = 0; next < copies.size(); ++next) {
    for (const Node *user : copies[next]->users) {
      if ((user->isLoopCarried || user->is(Memory)) &&
          llvm::is_contained(cycle, user))
        return true;
      if (user->is(Carrier))
        copies.insert(user);
    }
  }
  return false;
}

/// The second float can only follow a sum that stays in a function's registers.
void Hazards::findPairs(const Steering &steering,
                        const std::optional<TextConstraints> &text) {
  for (const Cycle &cycle : findCycles(graph, Feedback(), carriesSum)) {
    auto isAsked = [&](const Node *node) {
      return node->isOperation() &&
             steering.getTuned(node->location).action == Action::Pair;
    };
    auto isFit = [&](const Node *node) {
      if (holds[node->id])
        return false;
      if (!node->is(Add, Subtract))
        return node->is(Carrier) &&
               (node->op ? isVariableMark(node->op) ||
                               mlir::isa<mlir::arith::SelectOp>(node->op)
                         : !node->block->isEntryBlock());
      bool isRight = llvm::is_contained(cycle, node->inputs[1]);
      return llvm::is_contained(cycle, node->inputs[0]) != isRight &&
             !(isRight && node->is(Subtract)) &&
             (!text || text->pairableSums.contains(
                           getPlace(node->location).value_or(Place{}).site));
    };
    if (llvm::none_of(cycle, isAsked))
      continue;
    // One float would have neither the accuracy nor the test that the pair had.
    if (!llvm::all_of(cycle, isFit)) {
      for (const Node *node : cycle)
        allowed[node->id] = false;
      keepTogether(cycle,
                   {Rule::RunningTotal,
                    text ? "a pair of floats can only be written for a local "
                           "sum that changes by += or -="
                         : "this running sum cannot be a pair of floats"});
      continue;
    }
    for (const Node *node : cycle) {
      released[node->id] = true;
      paired[node->id] = node->isOperation();
    }
  }
}

void Hazards::findTotalsOverLaunches() {
  // What is only possible tells the other rules nothing.
  llvm::SaveAndRestore knownSums(isSum);
  findRunningTotals(/*overLaunches=*/true);
}

void Hazards::findRunningTotals(bool overLaunches) {
  Feedback feedback = overLaunches ? findFeedback(graph, program) : Feedback();
  auto keepIfLong = [&](const Cycle &cycle, llvm::StringRef reason) {
    if (isShort(cycle, program, integers, ranges))
      return false;
    keepTogether(
        cycle,
        {Rule::RunningTotal,
         overLaunches
             ? "it updates an array of doubles, which may hold a running total"
             : reason.str()});
    return true;
  };
  for (const Cycle &cycle : findCycles(graph, feedback, carriesSum)) {
    keepIfLong(cycle, "it is a running sum, whose error grows with every term");
    for (const Node *node : cycle)
      isSum[node->id] = true;
  }
  if (!overLaunches)
    for (const Cycle &cycle :
         findCycles(graph, Feedback(), [](const Node &node, unsigned) {
           return !node.is(Memory);
         }))
      for (const Node *node : cycle)
        isFedBack[node->id] = true;
  for (const Cycle &cycle : findCycles(graph, feedback, carriesProduct))
    if (keepIfLong(cycle, "it is a running product, whose error and size grow "
                          "with every factor") &&
        llvm::none_of(cycle, [](const Node *node) { return node->is(Memory); }))
      for (const Node *node : cycle)
        isLongProduct[node->id] = node->isDouble;
  // In x += dt * (y - x) the way through the product is the increment, which
  // may narrow. So a scaled sum counts only where the state is not a plain one
  // alone.
  for (const Cycle &cycle : findScaledSums(graph, feedback, ranges))
    if (llvm::none_of(cycle,
                      [&](const Node *node) {
                        return isSum[node->id] && node->isOperation();
                      }) ||
        llvm::any_of(cycle, [&](const Node *node) {
          return node->is(Add, Subtract) && !isSum[node->id] &&
                 isNextState(node, cycle);
        }))
      keepIfLong(cycle, "it is a running sum that is rescaled, but not damped, "
                        "at every step");
}

} // namespace gpurw
