//===- FloatCosts.h - What floating-point work costs ------------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_FLOATCOSTS_H
#define GPU_REWRITE_ANALYSIS_FLOATCOSTS_H

#include "FloatRanges.h"
#include "gpu-rewrite/Numerics/Costs.h"

namespace gpurw {

/// Estimates, in float additions for each thread.
class FloatCosts {
public:
  FloatCosts(const Program &program, const FloatRanges &ranges,
             const DeviceCosts &device)
      : program(program), ranges(ranges), device(device) {}

  /// How often `node` runs.
  int64_t getFrequency(const Node &node) const {
    return node.block ? program.getFrequency(node.block) : 1;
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

  const Program &program;
  const FloatRanges &ranges;
  const DeviceCosts &device;
};

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_FLOATCOSTS_H
