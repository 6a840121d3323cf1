//===- HeldValues.cpp - What storage has to keep wide ---------------------===//
//
// The rules judge values in IR, and storage is narrowed in source. A field of a
// parameter is never loaded in IR, so an operand is listed by its operation
// too.
//
//===----------------------------------------------------------------------===//

#include "Planners.h"
#include "gpu-rewrite/Analysis/Places.h"
#include "gpu-rewrite/Analysis/Primitives.h"

using namespace mlir;

namespace gpurw {

/// A library's kernel only reads bits to shuffle or to sort them, which it does
/// in any type.
static std::optional<Hold> findHold(const Analyses &analyses,
                                    const Node &value) {
  const std::optional<Hold> &hold = analyses.hazards.getHold(&value);
  const SourceFacts &facts = analyses.request.facts;
  if (!hold || hold->rule != Rule::BitPattern ||
      facts.userFiles.contains(getPosition(hold->origin->location, facts).file))
    return hold;
  for (Rule rule : {Rule::Convergence, Rule::Magnitude, Rule::Cancellation,
                    Rule::ExactInteger, Rule::RunningTotal})
    if (analyses.hazards.isHeldBy(&value, rule))
      return Hold{rule, getRuleSummary(rule).rtrim('.').lower(), &value};
  return std::nullopt;
}

void listHeldValues(const Analyses &analyses, Plan &plan) {
  using Kind = HeldValue::Kind;
  const SourceFacts &facts = analyses.request.facts;
  DenseSet<const Node *> looped;
  for (const Node &node : analyses.graph.getNodes())
    if (const std::optional<Hold> &hold = analyses.hazards.getHold(&node);
        hold && node.isLoopCarried)
      looped.insert(hold->origin);
  auto add = [&](Kind kind, const Node &place, const Node &value) {
    std::optional<Hold> hold = findHold(analyses, value);
    // A comment names its memory by itself.
    if (!hold || !value.isDouble || hold->rule == Rule::KeepComment)
      return;
    SourcePosition position = getPosition(place.location, facts);
    SourcePosition origin = getPosition(hold->origin->location, facts);
    plan.held.push_back({kind, position, hold->rule, hold->reason, origin,
                         isa<LLVM::StoreOp>(place.op),
                         looped.contains(hold->origin)});
    if (hold->rule == Rule::Magnitude && isa<LLVM::StoreOp>(place.op) &&
        !facts.userFiles.contains(position.file))
      plan.held.push_back({kind, {}, hold->rule, hold->reason, origin});
  };
  for (const Node &node : analyses.graph.getNodes()) {
    if (!node.op)
      continue;
    if (isVariableMark(node.op)) {
      add(Kind::Variable, node, node);
    } else if (isa<LLVM::LoadOp, LLVM::StoreOp, LLVM::AtomicRMWOp>(node.op)) {
      add(Kind::Access, node, node);
    } else if (node.isOperation() || node.is(NodeKind::ToInteger)) {
      add(Kind::Operation, node, node);
      for (auto [index, input] : llvm::enumerate(node.inputs))
        add(HeldValue::getOperand(index), node, *input);
    }
  }
}

} // namespace gpurw
