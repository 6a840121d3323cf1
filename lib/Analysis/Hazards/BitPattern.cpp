//===- BitPattern.cpp - Code that knows a double's layout -----------------===//

#include "Hazards.h"

#include <cmath>

namespace gpurw {

using enum NodeKind;

/// Adding a number of this size pushes a double's fraction out of its 52 bits.
/// It is 1 or 1.5 times a power of two, give or take a bias. Any other is a
/// quantity, whose removal is the business of the rule for cancellation.
static bool isRoundingConstant(std::optional<double> value) {
  if (!value || std::abs(*value) < 0x1p40 || std::abs(*value) > 0x1p53 ||
      std::isnan(*value))
    return false;
  double halves = std::scalbn(*value, 1 - std::ilogb(*value));
  return std::abs(halves - std::round(halves)) < 0x1p-10;
}

void Hazards::findBitPatterns() {
  for (const Node &node : graph.getNodes()) {
    if (node.is(Bits) || node.isMath(MathFamily::Representation) ||
        (node.is(Memory) && node.object->isPunned))
      keepSlice(&node,
                {Rule::BitPattern, "its bits or its exact rounding matter"});
    if (node.is(Add, Subtract) && node.isDouble &&
        llvm::any_of(node.inputs, [&](const Node *input) {
          return isRoundingConstant(ranges.getValue(input));
        }))
      keepSlice(
          &node,
          {Rule::BitPattern,
           "it is rounded by adding a constant that only works in double"});
  }
}

} // namespace gpurw
