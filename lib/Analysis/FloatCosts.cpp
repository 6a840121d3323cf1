//===- FloatCosts.cpp - What floating-point work costs --------------------===//

#include "FloatCosts.h"
#include "gpu-rewrite/Analysis/Primitives.h"

namespace gpurw {

using enum NodeKind;

/// Whether `node` is a product that shares an instruction with its addition.
static bool isFused(const Node &node) {
  if (!node.is(Multiply) || node.users.size() != 1 ||
      !node.users[0]->is(Add, Subtract))
    return false;
  const Node *first = node.users[0]->inputs[0];
  return first == &node || !first->is(Multiply);
}

int64_t FloatCosts::getCostOfOne(const Node &node, bool inDouble) const {
  if (ranges.isConstant(&node))
    return 0;
  if (node.is(Math, Divide)) {
    if (!inDouble)
      return node.math ? node.math->floatCost : 6;
    int64_t count = node.math ? node.math->doubleCost : 8;
    bool isInstruction = count < 10;
    return count * (isInstruction ? device.doubleOperation
                                  : device.doubleMathInstruction);
  }
  if (node.isOperation() && !node.is(Negate) && !isFused(node))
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
