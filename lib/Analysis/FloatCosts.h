//===- FloatCosts.h - What floating-point work costs ------------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_FLOATCOSTS_H
#define GPU_REWRITE_ANALYSIS_FLOATCOSTS_H

#include "FloatRanges.h"
#include "gpu-rewrite/Numerics/Costs.h"

namespace gpurw {

/// Estimates, in float additions for each thread.
class FloatCosts {
public:
  FloatCosts(const Program &program, const FlowGraph &graph,
             const FloatRanges &ranges, const DeviceCosts &device);

  /// How often `node` runs, once it is out of the loops that do not change it.
  int64_t getFrequency(const Node &node) const { return frequencies[node.id]; }
  /// The product that shares one instruction with `sum`, or null.
  const Node *getFusedProduct(const Node &sum) const {
    return productOfSum.lookup(&sum);
  }
  /// What all runs of `node` cost as it is written.
  int64_t getCost(const Node &node) const {
    return getCostOfOne(node, node.isDouble) * getFrequency(node);
  }
  /// What float would take off that, leaving new conversions aside.
  int64_t getSaving(const Node &node) const {
    return getCost(node) - (getCostOfOne(node, false) * getFrequency(node));
  }

private:
  int64_t getCostOfOne(const Node &node, bool inDouble) const;

  const FloatRanges &ranges;
  const DeviceCosts &device;
  std::vector<int64_t> frequencies;
  llvm::DenseMap<const Node *, const Node *> productOfSum;
  llvm::DenseSet<const Node *> fusedProducts;
};

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_FLOATCOSTS_H
