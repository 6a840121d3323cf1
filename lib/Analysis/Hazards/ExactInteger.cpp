//===- ExactInteger.cpp - Doubles that stand for integers -----------------===//

#include "Hazards.h"

namespace gpurw {

using enum NodeKind;

/// Float holds every integer up to this one.
static constexpr double largestExactInteger = 0x1p24;

void Hazards::findExactIntegers() {
  std::vector<bool> holdsInteger = spread(
      Towards::Users,
      [&](const Node *node) {
        return node->is(FromInteger) && node->isDouble &&
               abs(ranges.getBounds(node)).hi > largestExactInteger;
      },
      [](const Node *node) { return node->is(Carrier); });
  auto isInteger = [&](const Node *input) { return holdsInteger[input->id]; };

  for (const Node &node : graph.getNodes()) {
    if (node.is(ToInteger) || node.isMath(MathFamily::Step))
      keepSlice(&node, {Rule::ExactInteger,
                        "it is rounded to an integer, where a small error "
                        "changes the result by a whole step"});

    if (node.is(Subtract, Compare) && llvm::all_of(node.inputs, isInteger))
      keepSlice(&node, {Rule::ExactInteger,
                        "it tells apart integers that may pass 2^24"});

    // A wide integer scaled into [0, 1) would round up to 1 in float.
    if (node.is(Multiply, Divide) && llvm::any_of(node.inputs, isInteger) &&
        ranges.getBounds(&node).isWithin(-1, 1) &&
        ranges.getBounds(&node).hi > 0.999)
      keepSlice(&node, {Rule::ExactInteger,
                        "it makes a uniform number that must stay below 1"});
  }
}

} // namespace gpurw
