//===- Cancellation.cpp - Forms that spend double's digits ----------------===//
//
// Recognition is partial. A plain difference of two values is never one of
// these forms, or nothing could be narrowed.
//
//===----------------------------------------------------------------------===//

#include "Hazards.h"
#include "llvm/ADT/SetVector.h"

#include <cmath>

namespace gpurw {

using enum NodeKind;
using NodeSet = llvm::SmallSetVector<const Node *, 16>;

/// A factor of 1000 costs three of float's seven digits.
static constexpr double largeExponent = 9.9;
static constexpr double largeOffset = 1e6;
/// Below this, the fraction of a float still has six digits.
static constexpr double largestWholePart = 16;
static constexpr size_t maxSearchedNodes = 400;
static constexpr size_t maxChainLength = 8;

/// The nodes that `start` is computed from through those that pass `through`.
static NodeSet collect(const Node *start,
                       llvm::function_ref<bool(const Node *)> through) {
  NodeSet found;
  found.insert(start);
  for (size_t next = 0; next < found.size() && next < maxSearchedNodes; ++next)
    if (const Node *node = found[next]; through(node))
      found.insert_range(node->inputs);
  return found;
}

/// The variables that `node` is a product of.
static NodeSet getFactors(const Node *node, const FloatRanges &ranges) {
  auto isProduct = [](const Node *part) {
    return part->is(Multiply, Negate) || stripCopies(part) != part;
  };
  NodeSet factors;
  for (const Node *part : collect(node, isProduct))
    if (!isProduct(part) && !ranges.isConstant(part))
      factors.insert(part);
  return factors;
}

/// Whether `difference` is scaled up by a constant, or divided by the very step
/// that separates its arguments, as in (f(x + h) - f(x)) / h.
static bool isFiniteDifference(const Node *difference, const Node *scale,
                               bool divides, const FloatRanges &ranges) {
  Magnitude size = ranges.getMagnitude(scale);
  bool magnifies =
      !size.isNone() && (divides ? -size.hi : size.lo) >= largeExponent;
  if (!magnifies && !divides)
    return false;
  NodeSet terms = collect(difference, [](const Node *node) {
    return node->is(Carrier, Add, Subtract, Negate) && !node->isLoopCarried;
  });
  if (llvm::none_of(terms, [&](const Node *term) {
        return term->is(Subtract) && !ranges.isConstant(term);
      }))
    return false;
  if (magnifies)
    return true;
  NodeSet steps = getFactors(scale, ranges);
  auto isStep = [&](const Node *addend) {
    NodeSet factors = getFactors(addend, ranges);
    return factors.size() == 1 && steps.contains(factors.front());
  };
  return llvm::any_of(
      collect(difference, [](const Node *node) { return !node->is(Memory); }),
      [&](const Node *node) {
        return node->is(Add, Subtract) && !terms.contains(node) &&
               llvm::any_of(node->inputs, isStep);
      });
}

static bool isFiniteDifference(const Node &node, const FloatRanges &ranges) {
  const Node *a = node.inputs.front();
  const Node *b = node.inputs.back();
  if (node.is(Divide))
    return isFiniteDifference(a, b, /*divides=*/true, ranges);
  if (!node.is(Multiply))
    return false;
  for (auto [difference, scale] : {std::pair{a, b}, {b, a}}) {
    const Node *reciprocal = stripCopies(scale);
    if (isFiniteDifference(difference, scale, /*divides=*/false, ranges) ||
        (reciprocal->is(Divide) &&
         isFiniteDifference(difference, reciprocal->inputs[1], /*divides=*/true,
                            ranges)))
      return true;
  }
  return false;
}

/// Whether float would round `value` to a whole number that it is not, or
/// nearly so, as it does 1 - 1e-12.
static bool isNudgedInteger(std::optional<double> value) {
  if (!value || std::abs(*value) < 0.5 || std::abs(*value) > 0x1p10)
    return false;
  double gap = std::abs(*value - std::round(*value));
  return gap > 0x1p-50 && gap < 0x1p-18;
}

/// If `node` adds two terms of very different sizes, the larger one.
static const Node *getDrowningTerm(const Node *node,
                                   const FloatRanges &ranges) {
  node = stripCopies(node);
  if (!node->is(Add, Subtract))
    return nullptr;
  for (unsigned index : {0, 1}) {
    Magnitude large = ranges.getMagnitude(node->inputs[index]);
    Magnitude small = ranges.getMagnitude(node->inputs[1 - index]);
    if (!large.isNone() && !small.isNone() &&
        large.lo - small.hi >= largeExponent)
      return stripCopies(node->inputs[index]);
  }
  return nullptr;
}

/// `node`, then what it is a function of alone, and so on.
static llvm::SmallVector<const Node *> getChain(const Node *node,
                                                const FloatRanges &ranges) {
  llvm::SmallVector<const Node *> chain{stripCopies(node)};
  while (chain.back()->isOperation() && chain.size() < maxChainLength) {
    auto variable =
        llvm::filter_to_vector(chain.back()->inputs, [&](const Node *input) {
          return !ranges.isFixed(input);
        });
    if (variable.size() != 1)
      break;
    chain.push_back(stripCopies(variable.front()));
  }
  return chain;
}

/// Two reads of one buffer count, as `x[i]` is often written twice.
static bool mayBeSame(const Node *a, const Node *b) {
  return a == b || (a->inputs.size() == 1 && a->inputs == b->inputs &&
                    a->inputs[0]->is(Memory));
}

/// Whether `node` is (x - a) / (b - a) for the nodes `a` and `b` of a table,
/// which lie close together.
static bool isInterpolationWeight(const Node &node, const FloatRanges &ranges) {
  const Node *part = stripCopies(node.inputs.front());
  const Node *gap = stripCopies(node.inputs.back());
  if (!node.is(Divide) || !part->is(Subtract) || !gap->is(Subtract))
    return false;
  const Node *end = stripCopies(gap->inputs[0]);
  return end->isDouble && !ranges.isFixed(end) &&
         mayBeSame(end, stripCopies(gap->inputs[1])) &&
         llvm::any_of(part->inputs, [&](const Node *term) {
           return mayBeSame(end, stripCopies(term));
         });
}

static bool mayMatch(Magnitude a, Magnitude b) {
  return a.lo < b.hi + 1 && b.lo < a.hi + 1;
}

/// Whether `other` cancels the part of `value` that comes from its `large`
/// term.
static bool takesAway(const Node *other, const Node *large, const Node *value,
                      const FloatRanges &ranges) {
  bool isFixed = ranges.isFixed(large);
  // A constant does so only if it is of the same size.
  if (ranges.isFixed(other))
    return isFixed &&
           mayMatch(ranges.getMagnitude(other), ranges.getMagnitude(value));
  return llvm::any_of(getChain(other, ranges), [&](const Node *part) {
    const Node *otherLarge = getDrowningTerm(part, ranges);
    return mayBeSame(part, large) ||
           (otherLarge && (mayBeSame(otherLarge, large) ||
                           (isFixed && ranges.isFixed(otherLarge))));
  });
}

/// Whether `node` is log(1 + tiny), or sets f(x + tiny) against f(x).
static bool recoversSmallTerm(const Node &node, const FloatRanges &ranges) {
  if (node.isMath(MathFamily::Logarithm, MathFamily::Power)) {
    const Node *large = getDrowningTerm(node.inputs[0], ranges);
    return large && ranges.getValue(large) == 1.0;
  }
  if (!node.is(Add, Subtract, Compare))
    return false;
  for (unsigned side : {0, 1}) {
    const Node *other = node.inputs[1 - side];
    if (node.is(Add) && ranges.getBounds(other).hi >= 0)
      continue;
    for (const Node *link : getChain(node.inputs[side], ranges)) {
      const Node *large = getDrowningTerm(link, ranges);
      if (large && takesAway(other, large, node.inputs[side], ranges))
        return true;
    }
  }
  return false;
}

/// Whether `node` shifts by a constant so large that the data must be too.
static bool removesLargeOffset(const Node &node, const FloatRanges &ranges) {
  return node.is(Add, Subtract) &&
         llvm::any_of(node.inputs, [&](const Node *term) {
           std::optional<double> value = ranges.getValue(term);
           return value && std::isfinite(*value) &&
                  (node.is(Add) ? -*value : std::abs(*value)) >= largeOffset;
         });
}

/// Whether `node` is the small difference of two values that a launch passes.
static bool cancelsKnownValues(const Node &node, const FloatRanges &ranges) {
  std::optional<double> result = ranges.getValue(&node);
  std::optional<double> term = ranges.getValue(node.inputs.front());
  return node.is(Add, Subtract) && result && term && *result != 0 &&
         std::log2(std::abs(*term / *result)) >= largeExponent;
}

/// Whether `node` is x - floor(x), or x - (int)x, where x may be large.
static bool takesFraction(const Node &node, const FloatRanges &ranges) {
  if (!node.is(Subtract) ||
      abs(ranges.getBounds(node.inputs[0])).hi <= largestWholePart)
    return false;
  const Node *whole = stripCopies(node.inputs[1]);
  mlir::Operation *cast =
      whole->is(FromInteger) ? whole->integer.getDefiningOp() : nullptr;
  while (cast && cast->getNumOperands() == 1 &&
         cast->getOperand(0).getType().isInteger())
    cast = cast->getOperand(0).getDefiningOp();
  NodeSet forms;
  forms.insert(stripCopies(node.inputs[0]));
  for (size_t next = 0; next < forms.size() && next < maxSearchedNodes;
       ++next) {
    for (const Node *user : forms[next]->users) {
      bool rounds = user->isMath(MathFamily::Step);
      if ((rounds && user == whole) || (cast && user->op == cast))
        return true;
      if (rounds || stripCopies(user) != user)
        forms.insert(user);
    }
  }
  return false;
}

/// How often in a row a value is squared on the way to `node`. Each time
/// doubles its relative error.
static unsigned countSquarings(const Node *node) {
  unsigned count = 0;
  for (; node->is(Multiply) && count < largeExponent &&
         stripCopies(node->inputs[0]) == stripCopies(node->inputs[1]);
       ++count)
    node = stripCopies(node->inputs[0]);
  return count;
}

static bool tendsToOne(const Node *node, const FloatRanges &ranges) {
  double largest = abs(ranges.getBounds(node)).hi;
  return node->isMath(MathFamily::Exponential, MathFamily::Periodic,
                      MathFamily::Saturating, MathFamily::Power,
                      MathFamily::SquareRoot) ||
         isNudgedInteger(ranges.getValue(node)) ||
         (node->is(Multiply, Divide) && largest <= 1 && largest > 0.999);
}

/// `(a + b) - a` is how compensated sums find a rounding error. Its terms may
/// be rounded, as long as every step sees the same ones.
void Hazards::findErrorTerms() {
  for (const Node &node : graph.getNodes()) {
    const Node *sum = node.is(Subtract) ? stripCopies(node.inputs[0]) : nullptr;
    if (!sum || !node.isDouble || !sum->is(Add) ||
        llvm::none_of(sum->inputs, [&](const Node *term) {
          return stripCopies(term) == stripCopies(node.inputs[1]);
        }))
      continue;
    NodeSet steps;
    steps.insert(sum);
    for (size_t next = 0; next < steps.size() && next < maxSearchedNodes;
         ++next)
      for (const Node *user : steps[next]->users)
        if (user->is(Add, Subtract, Negate) || stripCopies(user) != user)
          steps.insert(user);
    keepTogether(steps.getArrayRef(),
                 {Rule::Cancellation,
                  "it works out the rounding error of a sum", &node});
  }
}

void Hazards::findCancellation() {
  std::vector<bool> isMoment = spread(
      Towards::Users, [&](const Node *node) { return isSum[node->id]; },
      [](const Node *node) {
        return node->is(Carrier, Multiply, Divide) ||
               node->isMath(MathFamily::Power);
      });
  std::vector<bool> mayBeNearOne = spread(
      Towards::Users,
      [&](const Node *node) { return tendsToOne(node, ranges); },
      [](const Node *node) {
        return node->is(Carrier) ||
               node->isMath(MathFamily::Minimum, MathFamily::Maximum);
      });
  std::vector<bool> isMagnified = spread(
      Towards::Inputs,
      [](const Node *node) {
        return node->is(Divide) ||
               node->isMath(MathFamily::Logarithm, MathFamily::SquareRoot,
                            MathFamily::InverseSquareRoot);
      },
      [](const Node *node) {
        return node->is(Carrier, Multiply, Subtract, Negate);
      });

  auto findForm = [&](const Node &node) -> llvm::StringRef {
    const Node *a = node.inputs.front();
    const Node *b = node.inputs.back();
    if (isFiniteDifference(node, ranges))
      return "it is part of a finite difference with a small step";
    // What only goes back into the totals is an integrator's slope.
    bool isSlope = isFedBack[node.id] && !isMagnified[node.id];
    if (node.is(Subtract) && isMoment[a->id] && isMoment[b->id] &&
        !isSum[node.id] && !isSlope &&
        (stripCopies(a)->is(Multiply, Divide, Math) ||
         stripCopies(b)->is(Multiply, Divide, Math)))
      return "it is part of a difference of totals, such as a one-pass "
             "variance";
    if (node.is(Subtract) && isMagnified[node.id] &&
        ((ranges.getValue(a) == 1.0 && mayBeNearOne[b->id]) ||
         (ranges.getValue(b) == 1.0 && mayBeNearOne[a->id])))
      return "one minus nearly one feeds a logarithm, a root or a division";
    if (recoversSmallTerm(node, ranges))
      return "a small term is added to a large one and then recovered";
    if (isInterpolationWeight(node, ranges))
      return "it is the weight of an interpolation between close values";
    if (cancelsKnownValues(node, ranges))
      return "its terms are nearly equal";
    if (removesLargeOffset(node, ranges))
      return "a large constant is taken away from it";
    if ((node.isMath(MathFamily::Periodic, MathFamily::Power) &&
         ranges.getMagnitude(b).hi >= largeExponent) ||
        countSquarings(&node) >= largeExponent)
      return "a large angle or exponent magnifies the rounding of the "
             "arguments";
    return "";
  };
  for (const Node &node : graph.getNodes()) {
    if (!node.isDouble || !node.isOperation() || ranges.isConstant(&node))
      continue;
    if (llvm::StringRef reason = findForm(node); !reason.empty())
      keepSlice(&node, {Rule::Cancellation, reason.str()});
    if (Hold hold{Rule::Cancellation,
                  "it takes the fraction of a number that may be large", &node};
        takesFraction(node, ranges) && !yields(&node, hold))
      keep(&node, hold);
    for (const Node *input : node.inputs) {
      if (!isNudgedInteger(ranges.getValue(input)))
        continue;
      Hold hold{Rule::Cancellation,
                "its constant differs from a whole number "
                "by less than float can tell",
                &node};
      if (yields(&node, hold))
        continue;
      keep(&node, hold);
      keepSlice(input, hold);
    }
  }
}

} // namespace gpurw
