//===- FloatRanges.cpp - How large floating-point values get --------------===//

#include "FloatRanges.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

using namespace mlir;

namespace gpurw {

using enum NodeKind;

static constexpr unsigned sweepsBeforeWidening = 2;
/// Magnitudes judge one trip round a loop, and a second with its results.
static constexpr unsigned magnitudeSweeps = 2;
/// Beyond the exponents of double.
static constexpr double hugeExponent = 2048;
static constexpr double largestProductPower = 4;

const Node *stripCopies(const Node *node) {
  // A shuffle, a call's result or a struct's member has one input too, and yet
  // another value. Going only to earlier nodes ends, even in a recursion.
  while ((node->is(Extend) ||
          (node->is(Carrier) && (!node->op || isVariableMark(node->op)))) &&
         node->inputs.size() == 1 && node->inputs[0]->id < node->id)
    node = node->inputs[0];
  return node;
}

FloatRanges::FloatRanges(const Program &program, const FlowGraph &graph,
                         const IntegerRanges &integers,
                         const Steering &steering, Presets presets)
    : integers(integers), steering(steering), presets(std::move(presets)),
      facts(program), bounds(graph.size()),
      magnitudes(graph.size(), Magnitude::none()), constants(graph.size()) {
  for (const Node &node : graph.getNodes())
    if (node.is(Compare))
      addFacts(node);
  facts.link();
  findBounds(graph);
  for (const Node &node : graph.getNodes()) {
    bool follows =
        node.isOperation() || node.is(Round) || stripCopies(&node) != &node;
    constants[node.id] =
        node.is(Constant) || (node.is(FromInteger) && getValue(&node)) ||
        (follows && llvm::all_of(node.inputs, [&](const Node *input) {
           return isConstant(input);
         }));
  }
  findMagnitudes(graph);
}

std::optional<double> FloatRanges::getValue(const Node *node) const {
  Interval range = getBounds(node);
  return range.isPoint() ? std::optional(range.lo) : std::nullopt;
}

SmallVector<Interval, 3> FloatRanges::getInputBounds(const Node *node) const {
  return llvm::map_to_vector<3>(node->inputs, [&](const Node *input) {
    return getBoundsAt(input, *node);
  });
}

void FloatRanges::addFacts(const Node &compare) {
  using enum arith::CmpFPredicate;
  arith::CmpFPredicate predicate =
      cast<arith::CmpFOp>(compare.op).getPredicate();
  bool isLess = llvm::is_contained({OLT, OLE, ULT, ULE}, predicate);
  if (!isLess && !llvm::is_contained({OGT, OGE, UGT, UGE}, predicate))
    return;
  for (Operation *branch : compare.op->getUsers()) {
    for (unsigned side = 0; side < 2 && isa<LLVM::CondBrOp>(branch); ++side) {
      const Node *limit = stripCopies(compare.inputs[1 - side]);
      if (!limit->is(Constant) || std::isnan(limit->constant))
        continue;
      for (auto [way, target] : llvm::enumerate(branch->getSuccessors())) {
        Interval known;
        bool isBelow = (isLess == (side == 0)) == (way == 0);
        (isBelow ? known.hi : known.lo) = limit->constant;
        if (target->getSinglePredecessor())
          facts.add(stripCopies(compare.inputs[side]), target, known);
      }
    }
  }
}

Interval FloatRanges::getBoundsAt(const Node *input, const Node &user) const {
  Interval range = getBounds(input);
  if (user.op)
    for (const Interval *known : facts.find(stripCopies(input), user.block))
      range = clamp(range, *known);
  return range;
}

void FloatRanges::findBounds(const FlowGraph &graph) {
  std::vector<unsigned> timesGrown(graph.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (const Node &node : graph.getNodes()) {
      std::optional<Interval> found = evaluateBounds(node);
      std::optional<Interval> &known = bounds[node.id];
      if (!found)
        continue;
      Interval range = join(*found, known.value_or(*found));
      if (range == known)
        continue;
      // Every cycle has a carrier. The sign is the one thing worth keeping.
      if (known && node.is(Carrier) &&
          ++timesGrown[node.id] > sweepsBeforeWidening) {
        if (range.lo < known->lo)
          range.lo = range.lo >= 0 ? 0 : -Interval::infinity;
        if (range.hi > known->hi)
          range.hi = range.hi <= 0 ? 0 : Interval::infinity;
      }
      known = range;
      changed = true;
    }
  }
}

Interval FloatRanges::getIntegerBounds(const Node &node) const {
  llvm::ConstantRange range = integers.getAt(node.integer, node.block);
  if (range.isEmptySet() || range.getBitWidth() > 64)
    return {};
  if (isa_and_present<arith::UIToFPOp>(node.op))
    return {range.getUnsignedMin().roundToDouble(),
            range.getUnsignedMax().roundToDouble()};
  return {range.getSignedMin().signedRoundToDouble(),
          range.getSignedMax().signedRoundToDouble()};
}

/// Returns nothing until the node's inputs are known.
std::optional<Interval> FloatRanges::evaluateBounds(const Node &node) const {
  if (node.is(Constant))
    return Interval::point(node.constant);
  if (auto preset = presets.find(&node); preset != presets.end())
    return Interval::point(preset->second);
  if (node.is(FromInteger))
    return getIntegerBounds(node);
  if (node.is(Memory, Compare) || !(node.isOperation() || node.isCopy()) ||
      !(node.isDouble || node.isFloat))
    return Interval{};

  auto isKnown = [&](const Node *input) {
    return bounds[input->id].has_value();
  };
  if (node.isCopy()) {
    std::optional<Interval> all;
    for (const Node *input : llvm::make_filter_range(node.inputs, isKnown))
      all = join(all.value_or(getBoundsAt(input, node)),
                 getBoundsAt(input, node));
    if (const RangePromise *promise = steering.getPromise(node.op);
        promise && all)
      return clamp(*all, {promise->lo, promise->hi});
    // Rounding may overflow or underflow.
    if (all && node.is(Round))
      return Interval{static_cast<float>(all->lo), static_cast<float>(all->hi)};
    return all;
  }
  if (!llvm::all_of(node.inputs, isKnown))
    return std::nullopt;
  SmallVector<Interval, 3> in = getInputBounds(&node);
  switch (node.kind) {
  case Add:
    return in[0] + in[1];
  case Subtract:
    return in[0] - in[1];
  case Multiply:
    return stripCopies(node.inputs[0]) == stripCopies(node.inputs[1])
               ? square(in[0])
               : in[0] * in[1];
  case Divide:
    return in[0] / in[1];
  case Negate:
    return -in[0];
  default:
    return evaluate(*node.math, in);
  }
}

static Magnitude join(Magnitude a, Magnitude b) {
  return {std::min(a.lo, b.lo), std::max(a.hi, b.hi)};
}

static Magnitude multiply(Magnitude a, Magnitude b) {
  return a.isNone() || b.isNone() ? Magnitude::none()
                                  : Magnitude{a.lo + b.lo, a.hi + b.hi};
}

static Magnitude raise(Magnitude base, Interval exponent) {
  if (base.isNone())
    return base;
  Interval size = Interval{base.lo, base.hi} * exponent;
  return {size.lo, size.hi};
}

void FloatRanges::findMagnitudes(const FlowGraph &graph) {
  // A value comes back from a call or through memory one sweep late. After the
  // first sweeps, the only news that still travels is that float is too small.
  bool changed = true;
  for (unsigned sweep = 0; changed || sweep < magnitudeSweeps; ++sweep) {
    changed = false;
    for (const Node &node : graph.getNodes()) {
      Magnitude size = evaluateMagnitude(node);
      Interval proven = abs(getBounds(&node));
      if (!size.isNone() && proven.hi > 0 && std::isfinite(proven.lo)) {
        auto limit = [&](double exponent) {
          exponent =
              std::clamp(exponent, std::log2(proven.lo), std::log2(proven.hi));
          return std::clamp(exponent, -hugeExponent, hugeExponent);
        };
        size = {limit(size.lo), limit(size.hi)};
      }
      Magnitude &known = magnitudes[node.id];
      bool isNews = (known.isNone() && !size.isNone()) ||
                    (known.fitsFloat() && !size.fitsFloat());
      if (sweep < magnitudeSweeps || isNews)
        known = size;
      changed |= isNews;
    }
  }
}

Magnitude FloatRanges::evaluateMagnitude(const Node &node) const {
  if (std::optional<double> value = getValue(&node);
      value && (*value != 0 || !node.isOperation())) {
    // Zero and infinity are the same in float.
    if (*value == 0 || std::isinf(*value))
      return Magnitude::none();
    return {std::log2(std::abs(*value)), std::log2(std::abs(*value))};
  }
  auto in = [&](unsigned index) { return getMagnitude(node.inputs[index]); };
  Magnitude all = Magnitude::none();
  for (const Node *input : node.inputs)
    all = join(all, getMagnitude(input));
  if (steering.getPromise(node.op) && std::isfinite(abs(getBounds(&node)).hi))
    all.hi = std::max(all.hi, std::log2(abs(getBounds(&node)).hi));
  switch (node.kind) {
  case FromInteger: {
    double largest = abs(getBounds(&node)).hi;
    // A bound that only the integer's type gives says nothing of the data.
    return {0, largest <= 0x1p20 ? std::log2(largest) : 0};
  }
  case Memory:
    return node.object->isPrivate ? all : evaluateSharedMemory(node);
  case Round:
    return all.fitsFloat() ? all : Magnitude{};
  case Carrier:
  case Extend:
  case Negate:
    return all;
  case Add:
  case Subtract:
    // The smaller term sets the size only if it is there for when the other is
    // zero, as a softening constant is, or if it is out of range already.
    if (all.fitsFloat() && !in(0).isNone() && !in(1).isNone() &&
        !isConstant(node.inputs[in(0).lo < in(1).lo ? 0 : 1]))
      all.lo = std::max(in(0).lo, in(1).lo);
    return all;
  case Multiply:
    return multiply(in(0), in(1));
  case Divide:
    return multiply(in(0), raise(in(1), Interval::point(-1)));
  case Math:
    if (node.isMath(MathFamily::Absolute))
      return in(0);
    if (node.isMath(MathFamily::Minimum, MathFamily::Maximum, MathFamily::Norm))
      return all;
    if (node.isMath(MathFamily::InverseNorm))
      return raise(all, Interval::point(-1));
    if (node.isMath(MathFamily::MultiplyAdd))
      return join(multiply(in(0), in(1)), in(2));
    return evaluateMathMagnitude(node);
  default:
    return {};
  }
}

/// What a kernel stores after it has read is the next launch's unknown input,
/// and of order one again unless it is out of range.
Magnitude FloatRanges::evaluateSharedMemory(const Node &memory) const {
  Magnitude all;
  for (const Node *stored : memory.inputs)
    if (memory.users.empty() || stored->id < memory.users.front()->id ||
        !getMagnitude(stored).fitsFloat())
      all = join(all, getMagnitude(stored));
  return all;
}

Magnitude FloatRanges::evaluateMathMagnitude(const Node &node) const {
  auto likelyValues = [&](const Node *input) {
    Magnitude size = getMagnitude(input);
    double reach = size.isNone() ? 0 : std::exp2(size.hi);
    return clamp({-reach, reach}, getBounds(input));
  };
  Magnitude size = getMagnitude(node.inputs[0]);
  switch (node.math->family) {
  case MathFamily::SquareRoot:
    return raise(size, Interval::point(0.5));
  case MathFamily::InverseSquareRoot:
    return raise(size, Interval::point(-0.5));
  case MathFamily::Power:
    return raise(size, likelyValues(node.inputs[1]));
  case MathFamily::Scale: {
    Interval shift = likelyValues(node.inputs[1]);
    return multiply(size, {shift.lo, shift.hi});
  }
  case MathFamily::Step:
    return {0, std::max(size.hi, 0.0)};
  case MathFamily::Exponential: {
    // A result that merely may underflow is harmless unless it is a divisor or
    // feeds a logarithm, which has a rule of its own.
    Interval x = likelyValues(node.inputs[0]);
    double reach = abs(x).hi;
    double largest = node.math->increasing
                         ? abs(evaluate(*node.math, {x})).hi
                         : std::max(std::exp(reach), std::tgamma(reach + 1));
    double exponent =
        std::clamp(std::log2(largest), -hugeExponent, hugeExponent);
    return {std::min(exponent, 0.0), exponent};
  }
  default:
    return {};
  }
}

std::optional<int> getSmallPower(const Node &node, const FloatRanges &ranges) {
  if (!node.isMath(MathFamily::Power))
    return std::nullopt;
  std::optional<double> exponent = ranges.getValue(node.inputs[1]);
  if (!exponent || *exponent != std::trunc(*exponent) || *exponent < 2 ||
      *exponent > largestProductPower)
    return std::nullopt;
  return static_cast<int>(*exponent);
}

} // namespace gpurw
