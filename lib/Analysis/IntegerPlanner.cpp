//===- IntegerPlanner.cpp - Chooses the 64-bit integers to narrow ---------===//
//
// An operation is narrowed when its operands and its result are proven to fit
// one 32-bit type, so that the result is exact.
//
//===----------------------------------------------------------------------===//

#include "Planners.h"

#include "gpu-rewrite/Analysis/Primitives.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;
using llvm::ConstantRange;

namespace gpurw {
namespace {

struct Candidate {
  Value value;
  Decision decision;
};

} // namespace

static IntegerFit getFit(const ConstantRange &range) {
  return {range.getMinSignedBits() <= 32, range.getActiveBits() <= 32};
}

/// Whether `op` would read a negative operand as a huge one, or, for a left
/// shift, may not be given one in source.
static bool needsNonNegative(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return compare.getPredicate() >= arith::CmpIPredicate::ult;
  return isa<arith::DivUIOp, arith::RemUIOp, arith::ShRUIOp, arith::ShLIOp,
             arith::MinUIOp, arith::MaxUIOp>(op);
}

static IntegerFit getOperationFit(Operation *op,
                                  const IntegerRanges &integers) {
  auto in = [&](unsigned index) {
    return integers.getAt(op->getOperand(index), op->getBlock());
  };
  IntegerFit fit = getFit(in(0)) & getFit(in(1));
  if (!isa<arith::CmpIOp>(op))
    fit = fit & getFit(integers.get(op->getResult(0)));
  if (needsNonNegative(op))
    fit.asSigned &= fit.asUnsigned;
  // The remainder is 0, but the quotient overflows on the way.
  if (isa<arith::RemSIOp>(op) && in(1).contains(APInt::getAllOnes(64)) &&
      in(0).contains(APInt(64, INT32_MIN, /*isSigned=*/true)))
    return {};
  if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op) &&
      in(1).getUnsignedMax().uge(32))
    return {};
  return fit;
}

static std::vector<Candidate> findCandidates(const Analyses &analyses) {
  std::vector<Candidate> candidates;
  auto add = [&](Value value, IntegerFit fit, bool isOperation) {
    Decision decision = startDecision(value.getLoc(), value.getParentBlock(),
                                      Aspect::Integer, analyses);
    decision.isVariable = isVariableMark(value.getDefiningOp());
    decision.isOperation = isOperation;
    decision.fit = fit;
    decision.rule = Rule::IntegerRange;
    decision.reason = "its values are not proven to fit 32 bits";
    if (analyses.steering.getPolicy(value.getLoc(), value.getParentBlock())
            .integers == Narrowing::Keep) {
      decision.fit = {};
      decision.rule = Rule::Policy;
      decision.reason = analyses.steering.describePolicy(value.getLoc(),
                                                         value.getParentBlock(),
                                                         "--int=keep") +
                        " asks for it";
    } else if (analyses.steering.getAction(
                   value.getLoc(), value.getParentBlock()) == Action::Keep) {
      decision.fit = {};
      decision.rule = Rule::KeepComment;
      decision.reason = "a comment or the config asks for it";
    }
    candidates.push_back({value, std::move(decision)});
  };
  auto addCarrier = [&](Value value) {
    if (value.getType().isInteger(64))
      add(value, getFit(analyses.integers.get(value)), /*isOperation=*/false);
  };
  for (Program::Function function : analyses.program.getFunctions()) {
    for (Block *block : analyses.program.getBlocks(function)) {
      if (!block->isEntryBlock())
        llvm::for_each(block->getArguments(), addCarrier);
      for (Operation &op : *block) {
        if (isVariableMark(&op) || isa<arith::SelectOp>(op))
          addCarrier(op.getResult(0));
        else if (isIntegerArithmetic(&op) &&
                 op.getOperand(0).getType().isInteger(64))
          add(op.getResult(0), getOperationFit(&op, analyses.integers), true);
      }
    }
  }
  return candidates;
}

/// Gives all candidates that share text the type that suits every one of them.
static void applyTextConstraints(MutableArrayRef<Candidate> candidates,
                                 const TextConstraints &text) {
  llvm::EquivalenceClasses<SiteId> groups;
  for (auto [a, b] : text.ties)
    groups.unionSets(a, b);
  DenseMap<SiteId, IntegerFit> fitOfGroup;
  SmallVector<std::pair<Decision *, SiteId>> members;
  for (auto &[value, decision] : candidates) {
    if (!decision.isOperation && !decision.isVariable)
      continue;
    if (SiteId site = getEditableSite(value.getLoc(), text)) {
      SiteId group = groups.getOrInsertLeaderValue(site);
      IntegerFit &fit =
          fitOfGroup.try_emplace(group, decision.fit).first->second;
      fit = fit & decision.fit;
      // In source, a value of an unsigned type cannot pass as a negative one.
      if (text.unsignedSites.contains(site))
        fit.asSigned = false;
      members.emplace_back(&decision, group);
    } else if (decision.fit.any()) {
      refuseAsUneditable(decision, text);
      decision.fit = {};
    }
  }
  for (auto [decision, group] : members) {
    if (decision->fit.any() && !fitOfGroup[group].any()) {
      decision->rule = Rule::Tie;
      decision->reason = "it shares its text with values that may not fit";
    }
    decision->fit = fitOfGroup[group];
  }
}

/// Marks the candidates that fit and are connected to arithmetic that fits. A
/// variable is not worth narrowing on its own. In text, a lone sum or product
/// is not worth its casts either, as the user's compiler shortens it anyway.
static std::vector<bool> findWorthwhile(ArrayRef<Candidate> candidates,
                                        const Analyses &analyses) {
  DenseMap<Value, unsigned> indexOfValue;
  for (auto [index, candidate] : llvm::enumerate(candidates))
    if (candidate.decision.fit.any())
      indexOfValue[candidate.value] = index;

  llvm::IntEqClasses regions(candidates.size());
  DenseMap<SiteId, unsigned> firstOfSite;
  for (auto [value, index] : indexOfValue) {
    auto join = [&](Value neighbour) {
      if (auto found = indexOfValue.find(neighbour);
          found != indexOfValue.end())
        regions.join(index, found->second);
    };
    if (Operation *op = value.getDefiningOp())
      llvm::for_each(op->getOperands(), join);
    else
      analyses.program.forEachSource(cast<BlockArgument>(value), join);
    if (SiteId site = candidates[index].decision.place.site; site != noSite)
      regions.join(index, firstOfSite.try_emplace(site, index).first->second);
  }
  if (analyses.request.text)
    for (auto [a, b] : analyses.request.text->ties)
      if (firstOfSite.contains(a) && firstOfSite.contains(b))
        regions.join(firstOfSite[a], firstOfSite[b]);

  DenseSet<unsigned> withArithmetic;
  DenseSet<unsigned> worthAnEdit;
  for (auto [value, index] : indexOfValue) {
    if (candidates[index].decision.isOperation)
      withArithmetic.insert(regions.findLeader(index));
    if (!analyses.request.text || candidates[index].decision.isVariable ||
        isa_and_present<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
                        arith::RemUIOp>(value.getDefiningOp()))
      worthAnEdit.insert(regions.findLeader(index));
  }
  std::vector<bool> worthwhile(candidates.size());
  for (auto [value, index] : indexOfValue)
    worthwhile[index] = withArithmetic.contains(regions.findLeader(index)) &&
                        worthAnEdit.contains(regions.findLeader(index));
  return worthwhile;
}

void planIntegers(const Analyses &analyses, Plan &plan) {
  std::vector<Candidate> candidates = findCandidates(analyses);
  if (analyses.request.text)
    applyTextConstraints(candidates, *analyses.request.text);
  std::vector<bool> worthwhile = findWorthwhile(candidates, analyses);
  for (auto [index, candidate] : llvm::enumerate(candidates)) {
    Decision &decision = candidate.decision;
    if (worthwhile[index]) {
      decision.outcome = Outcome::Narrowed;
      decision.rule = Rule::NarrowInteger;
      decision.reason = "every value is proven to fit";
    } else if (decision.fit.any()) {
      decision.rule = Rule::Unprofitable;
      decision.reason = "it fits, but narrowing it would gain nothing";
    }
    plan.add(std::move(decision));
  }
}

} // namespace gpurw
