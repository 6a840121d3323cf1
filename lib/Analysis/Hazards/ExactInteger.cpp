//===- ExactInteger.cpp - Doubles that stand for integers -----------------===//

#include "Hazards.h"
#include "gpu-rewrite/Analysis/Primitives.h"

#include <cmath>

namespace gpurw {

using enum NodeKind;

/// Float holds every integer up to this one.
static constexpr double largestExactInteger = 0x1p24;

/// The most binary places that a value of `node` has, given those of its
/// inputs.
static std::optional<int> countPlaces(const Node &node, llvm::ArrayRef<int> in,
                                      const FloatRanges &ranges) {
  if (node.is(FromInteger) ||
      (node.isMath(MathFamily::Step) && node.math->increasing))
    return 0;
  if (node.is(Constant)) {
    for (int places = 0; places <= 24; ++places)
      if (double scaled = std::ldexp(node.constant, places);
          scaled == std::trunc(scaled))
        return places;
    return std::nullopt;
  }
  if (node.is(Multiply))
    return in[0] + in[1];
  int exponent = 0;
  if (node.is(Divide) && ranges.isConstant(node.inputs[1]) &&
      std::frexp(ranges.getValue(node.inputs[1]).value_or(0), &exponent) == 0.5)
    return std::max(in[0] + exponent - 1, 0);
  if (!in.empty() && (node.is(Carrier, Add, Subtract, Negate) ||
                      node.isMath(MathFamily::Absolute, MathFamily::Minimum,
                                  MathFamily::Maximum)))
    return *llvm::max_element(in);
  return std::nullopt;
}

/// The nodes that float computes without any rounding, as it does `i * 0.5 + 1`
/// for a small integer `i`.
static std::vector<bool> findExactNodes(const FlowGraph &graph,
                                        const FloatRanges &ranges) {
  std::vector<bool> isExact(graph.size());
  std::vector<int> placesOf(graph.size());
  for (const Node &node : graph.getNodes()) {
    if (!llvm::all_of(node.inputs, [&](const Node *input) -> bool {
          return isExact[input->id];
        }))
      continue;
    std::optional<int> places =
        countPlaces(node,
                    llvm::map_to_vector(
                        node.inputs,
                        [&](const Node *input) { return placesOf[input->id]; }),
                    ranges);
    placesOf[node.id] = places.value_or(0);
    isExact[node.id] = places && *places <= 24 &&
                       std::ldexp(abs(ranges.getBounds(&node)).hi, *places) <=
                           largestExactInteger;
  }
  return isExact;
}

/// Whether `node` has a pole, or loses its result, at an end of its domain.
static bool mindsTheEnds(const Node &node) {
  using enum MathFamily;
  return node.isMath(Logarithm, InverseSquareRoot, Power, Other) ||
         (node.math && node.math->name == "tan");
}

/// A wide integer scaled into [0, 1) would round up to 1 in float.
void Hazards::findUniforms(const std::vector<bool> &holdsInteger) {
  auto isLinear = [&](const Node *node) {
    return node->is(Carrier, Negate) ||
           (node->is(Add, Subtract, Multiply, Divide) &&
            (ranges.isFixed(node->inputs[1]) ||
             (!node->is(Divide) && ranges.isFixed(node->inputs[0]))));
  };
  std::vector<bool> isScaled = spread(
      Towards::Users,
      [&](const Node *node) -> bool { return holdsInteger[node->id]; },
      isLinear);
  auto isUniform = [&](const Node *node) {
    Interval bounds = ranges.getBounds(node);
    return isScaled[node->id] && node->isOperation() &&
           bounds.isWithin(-1, 1) && abs(bounds).hi > 0.999;
  };
  std::vector<bool> follows = spread(Towards::Users, isUniform, isLinear);
  for (const Node &node : graph.getNodes()) {
    bool isGivenOne = llvm::any_of(node.inputs, [&](const Node *input) -> bool {
      return follows[input->id];
    });
    if (isUniform(&node) || (node.is(Divide) && follows[node.inputs[1]->id]) ||
        (isGivenOne &&
         (mindsTheEnds(node) || (node.isDouble && getWrite(node.op).first))))
      keepSlice(&node,
                {Rule::ExactInteger,
                 "it makes or needs a uniform number that must stay below 1"});
  }
}

void Hazards::findExactIntegers() {
  std::vector<bool> isExact = findExactNodes(graph, ranges);
  std::vector<bool> holdsInteger = spread(
      Towards::Users,
      [&](const Node *node) {
        return node->is(FromInteger) && node->isDouble &&
               abs(ranges.getBounds(node)).hi > largestExactInteger;
      },
      [&](const Node *node) {
        return node->is(Carrier) ||
               (node->is(Multiply) &&
                llvm::any_of(node->inputs, [&](const Node *factor) {
                  return ranges.getValue(factor) == 1.0;
                }));
      });
  auto isInteger = [&](const Node *input) { return holdsInteger[input->id]; };

  for (const Node &node : graph.getNodes()) {
    if ((node.is(ToInteger) || node.isMath(MathFamily::Step)) &&
        !llvm::all_of(node.inputs, [&](const Node *input) -> bool {
          return isExact[input->id];
        }))
      keepSlice(&node, {Rule::ExactInteger,
                        "it is rounded to an integer, where a small error "
                        "changes the result by a whole step"});

    if ((node.is(Subtract, Compare) && llvm::all_of(node.inputs, isInteger)) ||
        (node.isMath(MathFamily::Power) && isInteger(node.inputs[1]) &&
         ranges.getBounds(node.inputs[0]).hi < 0))
      keepSlice(&node, {Rule::ExactInteger,
                        "it tells apart integers that may pass 2^24"});
  }
  findUniforms(holdsInteger);
}

} // namespace gpurw
