//===- Hazards.h - The numerical rules --------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_ANALYSIS_HAZARDS_HAZARDS_H
#define GPU_REWRITE_LIB_ANALYSIS_HAZARDS_HAZARDS_H

#include "../FloatRanges.h"
#include "gpu-rewrite/Analysis/Planner.h"

namespace gpurw {

/// Why a node must not lose accuracy.
struct Hold {
  Rule rule;
  llvm::StringRef reason;
};

/// The nodes that the numerical rules keep as they are.
class Hazards {
public:
  Hazards(const Program &program, const FlowGraph &graph,
          const FloatRanges &ranges, const IntegerRanges &integers,
          const PlanRequest &request);

  /// The first rule that claimed `node`, if any did.
  std::optional<Hold> getHold(const Node *node) const {
    return holds[node->id];
  }
  bool isHeldBy(const Node *node, Rule rule) const {
    return heldBy[node->id] & bit(rule);
  }

private:
  using NodeTest = llvm::function_ref<bool(const Node *)>;
  enum class Towards : uint8_t { Users, Inputs };

  static uint32_t bit(Rule rule) { return 1U << static_cast<unsigned>(rule); }

  void findBitPatterns();
  void findKeepComments(const SourceFacts &facts);
  void findRunningTotals();
  void findConvergence();
  void findMagnitudes();
  void findCancellation();
  void findExactIntegers();
  void findOpaqueUses();

  /// Keeps `node` alone.
  void keep(const Node *node, Hold hold);
  /// Keeps `node` and all that it is computed from.
  void keepSlice(const Node *node, Hold hold);

  /// Marks `seeds`, and what they reach through nodes that pass `through`.
  std::vector<bool> spread(Towards direction, NodeTest seeds,
                           NodeTest through) const;

  const Program &program;
  const FlowGraph &graph;
  const FloatRanges &ranges;
  const IntegerRanges &integers;
  std::vector<std::optional<Hold>> holds;
  std::vector<uint32_t> heldBy;
  std::vector<uint32_t> slicedBy;
  /// The nodes of running sums, short ones included.
  std::vector<bool> isSum;
  /// The nodes of running products in loops of unknown length.
  std::vector<bool> isLongProduct;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_ANALYSIS_HAZARDS_HAZARDS_H
