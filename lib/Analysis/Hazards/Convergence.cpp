//===- Convergence.cpp - Tests that float may never meet ------------------===//

#include "ExitTests.h"
#include "Hazards.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Numerics/Tolerances.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

using namespace mlir;

namespace gpurw {

using enum NodeKind;

static bool testsEquality(Operation *compare) {
  using enum arith::CmpFPredicate;
  return llvm::is_contained({OEQ, ONE, UEQ, UNE},
                            cast<arith::CmpFOp>(compare).getPredicate());
}

static bool testsForNaN(Operation *compare) {
  using enum arith::CmpFPredicate;
  return llvm::is_contained({ORD, UNO},
                            cast<arith::CmpFOp>(compare).getPredicate());
}

/// Whether a limit on `subject` says nothing of the tolerance, as in
/// `residual / tolerance < 1` and `log10(residual) < -12`.
static bool isRescaled(const Node *subject, const FloatRanges &ranges) {
  auto isLarge = [&](const Node *factor) {
    return ranges.getMagnitude(factor).lo > -std::log2(coarseThreshold);
  };
  return subject->isMath(MathFamily::Logarithm) ||
         (subject->is(Divide) &&
          !(ranges.getValue(subject->inputs[1]).value_or(0) >= 1)) ||
         (subject->is(Multiply) && llvm::any_of(subject->inputs, isLarge));
}

void Hazards::findTestsOnHost() {
  for (const Node &node : graph.getNodes()) {
    Value pointer = getWrite(node.op).first;
    const MemoryObject *object =
        pointer ? graph.getObjects().get(pointer) : nullptr;
    if (!object || !object->testedAt)
      continue;
    const SourcePosition &test = *object->testedAt;
    keepSlice(&node, {Rule::Convergence,
                      "it decides when the host's loop ends, by the test at " +
                          test.file + ":" + std::to_string(test.line)});
  }
}

void Hazards::findConvergence() {
  findTestsOnHost();
  ExitTests exits(program, graph.getObjects());
  auto always = [](const Node *) { return true; };
  std::vector<bool> followsSum = spread(
      Towards::Users, [&](const Node *node) { return isSum[node->id]; },
      always);
  std::vector<bool> followsDifference = spread(
      Towards::Users, [](const Node *node) { return node->is(Subtract); },
      always);
  std::vector<bool> isResidual = spread(
      Towards::Users,
      [](const Node *node) {
        return node->isMath(MathFamily::Absolute) &&
               stripCopies(node->inputs[0])->is(Subtract);
      },
      [](const Node *node) {
        return node->isCopy() || node->is(Divide) ||
               node->isMath(MathFamily::Maximum);
      });

  for (const Node &node : graph.getNodes()) {
    if (!node.is(Compare))
      continue;
    const Node *subject = node.inputs[0];
    const Node *limit = node.inputs[1];
    if (ranges.getValue(subject) ||
        (isResidual[limit->id] && !ranges.getValue(limit)))
      std::swap(subject, limit);
    std::optional<double> threshold = ranges.getValue(limit);
    // Infinity and NaN are the same in float.
    if ((threshold && std::isinf(*threshold)) || testsForNaN(node.op))
      continue;
    bool isCoarse = threshold && std::abs(*threshold) >= coarseThreshold &&
                    !isRescaled(stripCopies(subject), ranges);
    bool comparesSizes = stripCopies(limit)->isMath(MathFamily::Absolute);
    Magnitude size = ranges.getMagnitude(limit);
    bool isFine = !size.isNone() && size.hi < std::log2(fineThreshold);

    if (exits.contains(node.op) &&
        (!isCoarse || testsEquality(node.op) || followsSum[subject->id]))
      keepSlice(&node, {Rule::Convergence,
                        "it decides when a loop ends, which in float may "
                        "happen at another step or never"});
    else if ((isFine && followsDifference[subject->id]) ||
             (isResidual[subject->id] && !isCoarse && !comparesSizes))
      keepSlice(&node,
                {Rule::Convergence,
                 "it is tested against a tolerance that float may not reach"});
    else if (testsEquality(node.op) && threshold != 0.0 &&
             stripCopies(subject) != stripCopies(limit))
      keepSlice(&node, {Rule::Convergence, "it is tested for equality"});
  }
}

} // namespace gpurw
