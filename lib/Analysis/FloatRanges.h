//===- FloatRanges.h - How large floating-point values get ------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_ANALYSIS_FLOATRANGES_H
#define GPU_REWRITE_LIB_ANALYSIS_FLOATRANGES_H

#include "FlowGraph.h"
#include "IntegerRanges.h"

namespace gpurw {

/// The sizes, as powers of two, that the code itself implies for the non-zero
/// values of a node, taking every unknown value to be of order one.
struct Magnitude {
  double lo = 0;
  double hi = 0;

  /// The magnitude of zero.
  static Magnitude none() { return {Interval::infinity, -Interval::infinity}; }
  bool isNone() const { return lo > hi; }
  bool fitsFloat() const { return isNone() || (lo >= -126 && hi < 128); }
};

/// Values that nodes have in one launch.
using Presets = llvm::DenseMap<const Node *, double>;

class FloatRanges {
public:
  FloatRanges(const Program &program, const FlowGraph &graph,
              const IntegerRanges &integers, const Steering &steering,
              Presets presets);

  /// Bounds that rest on no assumption about unknown values, beyond the presets
  /// and the user's promises.
  Interval getBounds(const Node *node) const {
    return bounds[node->id].value_or(Interval{});
  }
  /// These also use the comparisons with constants that lead to `node`.
  llvm::SmallVector<Interval, 3> getInputBounds(const Node *node) const;

  Magnitude getMagnitude(const Node *node) const {
    return magnitudes[node->id];
  }

  /// Whether the optimiser will fold `node` to a constant.
  bool isConstant(const Node *node) const { return constants[node->id]; }

  /// Whether `node` is a constant, or a value that the launch is known to pass.
  bool isFixed(const Node *node) const {
    return isConstant(node) || getValue(node);
  }
  /// The value of a node that has only one.
  std::optional<double> getValue(const Node *node) const;

private:
  void addFacts(const Node &compare);
  Interval getBoundsAt(const Node *input, const Node &user) const;
  void findBounds(const FlowGraph &graph);
  void findMagnitudes(const FlowGraph &graph);
  std::optional<Interval> evaluateBounds(const Node &node) const;
  Interval getIntegerBounds(const Node &node) const;
  Magnitude evaluateMagnitude(const Node &node) const;
  Magnitude evaluateSharedMemory(const Node &memory) const;
  Magnitude evaluateMathMagnitude(const Node &node) const;

  const IntegerRanges &integers;
  const Steering &steering;
  Presets presets;
  Conditions<const Node *, Interval> facts;
  std::vector<std::optional<Interval>> bounds;
  std::vector<Magnitude> magnitudes;
  std::vector<bool> constants;
};

/// The node that `node` is a plain copy of, or `node` itself.
const Node *stripCopies(const Node *node);

/// The exponent of a `pow` that is cheaper as a product.
std::optional<int> getSmallPower(const Node &node, const FloatRanges &ranges);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_ANALYSIS_FLOATRANGES_H
