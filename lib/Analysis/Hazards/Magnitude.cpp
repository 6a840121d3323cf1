//===- Magnitude.cpp - Values that float cannot hold ----------------------===//

#include "Hazards.h"

namespace gpurw {

using enum NodeKind;

/// Whether an exponential may overflow or underflow in float, for all we know.
static bool isUnboundedExponential(const Node *node,
                                   const FloatRanges &ranges) {
  return node->isDouble && node->isMath(MathFamily::Exponential) &&
         !ranges.getBounds(node->inputs[0]).isWithin(-37, 37);
}

static bool passesOnSize(const Node *node) {
  return node->isDouble &&
         (node->is(Carrier, Memory, Add, Subtract, Multiply, Divide, Negate) ||
          node->isMath(MathFamily::Absolute, MathFamily::Minimum,
                       MathFamily::Maximum, MathFamily::MultiplyAdd,
                       MathFamily::SquareRoot, MathFamily::Norm));
}

void Hazards::findMagnitudes() {
  auto isOutside = [&](const Node *node) {
    return !ranges.getMagnitude(node).fitsFloat();
  };
  for (const Node &node : graph.getNodes())
    if (isOutside(&node) || llvm::any_of(node.inputs, isOutside))
      keep(&node, {Rule::Magnitude,
                   "the code's constants take it outside the range of float"});

  // A logarithm or a division can bring a value back from near zero or near
  // infinity, but not from zero or infinity themselves.
  auto isSeed = [&](const Node *node) {
    return isLongProduct[node->id] || isUnboundedExponential(node, ranges);
  };
  auto isBounded = [&](const Node *node) {
    return abs(ranges.getBounds(node)).isWithin(0x1p-60, 0x1p60);
  };
  std::vector<bool> isWild =
      spread(Towards::Users, isSeed, [&](const Node *node) {
        return passesOnSize(node) && !isBounded(node);
      });
  auto bringsBack = [&](const Node *node) -> bool {
    if (node->isMath(MathFamily::Logarithm, MathFamily::InverseSquareRoot,
                     MathFamily::Power))
      return isWild[node->inputs[0]->id];
    if (!node->is(Divide) || !isWild[node->inputs[1]->id])
      return false;
    // x / (1 + exp(y)) has the right limits at both ends.
    return isWild[node->inputs[0]->id] ||
           abs(ranges.getBounds(node->inputs[1])).lo < 0x1p-20;
  };
  std::vector<bool> isOnTheWay =
      spread(Towards::Inputs, bringsBack,
             [&](const Node *node) { return isWild[node->id]; });
  for (const Node &node : graph.getNodes())
    if (isOnTheWay[node.id])
      keep(&node,
           {Rule::Magnitude,
            "an exponential or a long product feeds a logarithm, a power "
            "or a divisor, and may pass the range of float on the way"});
}

} // namespace gpurw
