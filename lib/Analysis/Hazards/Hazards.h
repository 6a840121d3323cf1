//===- Hazards.h - The numerical rules --------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_ANALYSIS_HAZARDS_HAZARDS_H
#define GPU_REWRITE_LIB_ANALYSIS_HAZARDS_HAZARDS_H

#include "../FloatRanges.h"
#include "gpu-rewrite/Analysis/Planner.h"

namespace gpurw {

/// Why a node must not lose accuracy.
struct Hold {
  Rule rule;
  std::string reason;
  /// Where the rule found the hazard.
  const Node *origin = nullptr;
};

/// The nodes that the numerical rules keep as they are.
class Hazards {
public:
  Hazards(const Program &program, const FlowGraph &graph,
          const FloatRanges &ranges, const IntegerRanges &integers,
          const Steering &steering, const PlanRequest &request);

  /// Also keeps what the rules keep when they know the constants of a launch.
  void addFromLaunch(const Hazards &launch);

  /// The first rule that claimed `node`, if any did.
  const std::optional<Hold> &getHold(const Node *node) const {
    return holds[node->id];
  }
  bool isHeldBy(const Node *node, Rule rule) const {
    return heldBy[node->id] & bit(rule);
  }

  bool isHeldOnlyBy(const Node *node, Rule rule) const {
    return heldBy[node->id] == bit(rule);
  }

  /// Whether the user asked for `node` to be narrowed.
  bool isReleased(const Node *node) const { return released[node->id]; }
  /// Whether `node` adds to a running sum that is to be a pair of floats.
  bool isPaired(const Node *node) const { return paired[node->id]; }
  /// Steep functions whose results are stored to memory of type double.
  llvm::ArrayRef<const Node *> getUnboundedResults() const {
    return unboundedResults;
  }

  using NodeTest = llvm::function_ref<bool(const Node *)>;
  enum class Towards : uint8_t { Users, Inputs };

  /// Marks `seeds`, and what they reach through nodes that pass `through`.
  std::vector<bool> spread(Towards direction, NodeTest seeds,
                           NodeTest through) const;

private:
  static uint32_t bit(Rule rule) { return 1U << static_cast<unsigned>(rule); }

  void findBitPatterns();
  void followDirectives(const Steering &steering);
  void findPairs(const Steering &steering,
                 const std::optional<TextConstraints> &text);
  void findRunningTotals(bool overLaunches);
  void findTotalsOverLaunches();
  void findConvergence();
  void findTestsOnHost();
  void findMagnitudes();
  void findCancellation();
  void findErrorTerms();
  void findExactIntegers();
  void findUniforms(const std::vector<bool> &holdsInteger);
  void findOpaqueUses();
  void findForcedIntrinsics();

  /// Whether a `narrow` on `node` outweighs `hold`.
  bool yields(const Node *node, const Hold &hold) const;
  /// Keeps `node` alone.
  void keep(const Node *node, const Hold &hold);
  /// Keeps all of `nodes`, or none if one of them is released.
  void keepTogether(llvm::ArrayRef<const Node *> nodes, Hold hold);
  /// Keeps each connected group of members together.
  void keepRegions(NodeTest isMember, const Hold &hold);
  /// Keeps `node` and all that it is computed from, up to a released node.
  void keepSlice(const Node *node, Hold hold);

  const Program &program;
  const FlowGraph &graph;
  const FloatRanges &ranges;
  const IntegerRanges &integers;
  std::vector<std::optional<Hold>> holds;
  std::vector<uint32_t> heldBy;
  std::vector<uint32_t> slicedBy;
  std::vector<bool> released;
  /// Free of the rules, and left to the costs.
  std::vector<bool> allowed;
  std::vector<bool> paired;
  std::vector<const Node *> unboundedResults;
  /// The nodes of running sums, short ones included.
  std::vector<bool> isSum;
  /// The nodes whose results come back to them without passing through memory.
  std::vector<bool> isFedBack;
  /// The nodes of running products in loops of unknown length.
  std::vector<bool> isLongProduct;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_ANALYSIS_HAZARDS_HAZARDS_H
