//===- FloatCosts.cpp - What floating-point work costs --------------------===//

#include "FloatCosts.h"
#include "gpu-rewrite/Analysis/Primitives.h"

namespace gpurw {

using enum NodeKind;

/// The product that `term` is, if nothing else uses it.
static const Node *getLoneProduct(const Node *term) {
  for (; stripCopies(term) != term && term->is(Carrier); term = term->inputs[0])
    if (term->users.size() != 1)
      return nullptr;
  return term->is(Multiply) && term->users.size() == 1 ? term : nullptr;
}

FloatCosts::FloatCosts(const Program &program, const FlowGraph &graph,
                       const FloatRanges &ranges, const DeviceCosts &device)
    : ranges(ranges), device(device), frequencies(graph.size(), 1) {
  for (const Node &node : graph.getNodes()) {
    if (!node.block)
      continue;
    int64_t frequency = program.getFrequency(node.block);
    if (node.isOperation() || node.is(Extend, Round, Constant) ||
        isVariableMark(node.op)) {
      frequency = program.getFrequency(&node.block->getParent()->front());
      for (const Node *input : node.inputs)
        frequency = std::max(frequency, getFrequency(*input));
    }
    frequencies[node.id] =
        std::min(frequency, program.getFrequency(node.block));

    for (const Node *term : node.inputs)
      if (const Node *product =
              node.is(Add, Subtract) ? getLoneProduct(term) : nullptr;
          product && !ranges.isConstant(product) &&
          getFrequency(*product) == getFrequency(node) &&
          productOfSum.try_emplace(&node, product).second)
        fusedProducts.insert(product);
  }
}

int64_t FloatCosts::getCostOfOne(const Node &node, bool inDouble) const {
  if (ranges.isConstant(&node))
    return 0;
  if (node.is(Math, Divide)) {
    if (!inDouble)
      return node.math ? node.math->floatCost : floatDivisionSteps;
    int64_t count = node.math ? node.math->doubleCost : doubleDivisionSteps;
    bool isInstruction = count < 10;
    return count * (isInstruction ? device.doubleOperation
                                  : device.doubleMathInstruction);
  }
  if (node.isOperation() && !node.is(Negate) && !fusedProducts.contains(&node))
    return inDouble ? device.doubleOperation : 1;
  if (node.is(ToInteger))
    return inDouble ? device.conversion : 1;
  if (node.is(Extend, Round))
    return device.conversion;
  if (node.op && isShuffle(node.op))
    return inDouble ? 4 : 2;
  return 0;
}

} // namespace gpurw
