//===- Magnitude.cpp - Values that float cannot hold ----------------------===//

#include "Hazards.h"

namespace gpurw {

using enum NodeKind;

/// Whether a function may overflow or underflow in float at modest arguments.
static bool isSteep(const Node *node, const FloatRanges &ranges) {
  auto isWithin = [&](const Node *input, double reach) {
    return ranges.getBounds(input).isWithin(-reach, reach);
  };
  if (!node->isDouble || ranges.isConstant(node))
    return false;
  if (node->isMath(MathFamily::Exponential))
    return !isWithin(node->inputs[0], 30);
  if (node->isMath(MathFamily::Saturating))
    return node->math->range.lo == 0 && !isWithin(node->inputs[0], 6);
  if (node->isMath(MathFamily::Power))
    return !isWithin(node->inputs[1], 8) &&
           (ranges.isConstant(node->inputs[0]) ||
            stripCopies(node->inputs[1])->is(FromInteger));
  if (node->isMath(MathFamily::Scale))
    return !isWithin(node->inputs[1], 40);
  return node->is(Opaque);
}

/// Whether a steep function is known to head for overflow rather than
/// underflow.
static bool grows(const Node *node, const FloatRanges &ranges) {
  return node->math &&
         ranges.getBounds(node->inputs[node->isMath(MathFamily::Scale)]).lo >=
             0 &&
         !node->isMath(MathFamily::Saturating);
}

static bool passesOnSize(const Node *node) {
  return node->isDouble &&
         (node->is(Carrier, Memory, Add, Subtract, Multiply, Divide, Negate) ||
          node->isMath(MathFamily::Absolute, MathFamily::Minimum,
                       MathFamily::Maximum, MathFamily::MultiplyAdd,
                       MathFamily::SquareRoot, MathFamily::Norm,
                       MathFamily::Power));
}

void Hazards::findMagnitudes() {
  auto isOutside = [&](const Node *node) {
    return !ranges.getMagnitude(node).fitsFloat();
  };
  keepRegions(
      [&](const Node *node) {
        return isOutside(node) || llvm::any_of(node->inputs, isOutside);
      },
      {Rule::Magnitude,
       "the code's constants take it outside the range of float"});

  // A logarithm or a division can bring a value back from near zero or near
  // infinity, but not from zero or infinity themselves.
  auto isSeed = [&](const Node *node) {
    return isLongProduct[node->id] || isSteep(node, ranges);
  };
  auto isBounded = [&](const Node *node) {
    return abs(ranges.getBounds(node)).isWithin(0x1p-60, 0x1p60);
  };
  std::vector<bool> isWild =
      spread(Towards::Users, isSeed, [&](const Node *node) {
        return passesOnSize(node) && !isBounded(node);
      });
  std::vector<bool> isGrowing = spread(
      Towards::Users,
      [&](const Node *node) {
        return isLongProduct[node->id] || (isSeed(node) && grows(node, ranges));
      },
      [&](const Node *node) { return isWild[node->id]; });
  auto bringsBack = [&](const Node *node) -> bool {
    if (node->isMath(MathFamily::Logarithm, MathFamily::InverseSquareRoot))
      return isWild[node->inputs[0]->id];
    if (node->isMath(MathFamily::InverseNorm))
      return llvm::any_of(node->inputs,
                          [&](const Node *part) { return isWild[part->id]; });
    if (node->isMath(MathFamily::SquareRoot))
      return isGrowing[node->inputs[0]->id];
    if (node->isMath(MathFamily::Power))
      return isWild[node->inputs[0]->id] &&
             ranges.getBounds(node->inputs[1]).lo < 1;
    if (node->is(Multiply))
      return llvm::all_of(
                 node->inputs,
                 [&](const Node *factor) { return isWild[factor->id]; }) &&
             isGrowing[node->id];
    if (!node->is(Divide) || !isWild[node->inputs[1]->id])
      return false;
    // x / (1 + exp(y)) has the right limits at both ends.
    return isWild[node->inputs[0]->id] ||
           abs(ranges.getBounds(node->inputs[1])).lo < 0x1p-20;
  };
  std::vector<bool> isOnTheWay =
      spread(Towards::Inputs, bringsBack,
             [&](const Node *node) { return isWild[node->id]; });
  keepRegions([&](const Node *node) -> bool { return isOnTheWay[node->id]; },
              {Rule::Magnitude,
               "an exponential or a long product may pass the range "
               "of float before a later step brings it back"});

  std::vector<bool> isStored = spread(
      Towards::Inputs,
      [](const Node *node) {
        return node->is(Memory) && node->isDouble && !node->object->isPrivate;
      },
      [&](const Node *node) { return isWild[node->id]; });
  for (const Node &node : graph.getNodes())
    if (isStored[node.id] && node.math && isSteep(&node, ranges))
      unboundedResults.push_back(&node);
}

} // namespace gpurw
