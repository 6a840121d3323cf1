//===- CompensateSums.cpp - Gives a float sum a second float --------------===//
//
// This is Kahan's summation. The second float holds what the last addition
// lost, and joins the next term:
//
//   term += low;  next = sum + term;  low = term - (next - sum);
//
// So the error stays near one rounding, however many terms there are. Once the
// sum is infinite, `low` and then the sum are NaN.
//
//===----------------------------------------------------------------------===//

#include "PlanHolder.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Passes/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace gpurw {

#define GEN_PASS_DEF_COMPENSATESUMSPASS
#include "gpu-rewrite/Passes/Passes.h.inc"

namespace {

class Pairs {
public:
  Pairs(ModuleOp module, const Plan &plan);

private:
  bool isTotal(Value value) const;
  Value getLow(Value value);
  Value addLow(BlockArgument argument);
  Value compensate(Operation *sum);

  SetVector<Operation *> sums;
  DenseMap<Value, Value> lows;
};

} // namespace

Pairs::Pairs(ModuleOp module, const Plan &plan) {
  module.walk([&](Operation *op) {
    const Decision *decision = findNarrowed(plan, op->getLoc(), Aspect::Math);
    if (decision && decision->rule == Rule::FloatPair &&
        isa<arith::AddFOp, arith::SubFOp>(op) &&
        op->getResult(0).getType().isF32())
      sums.insert(op);
  });
  for (Operation *sum : sums)
    getLow(sum->getResult(0));
}

/// Whether `value` is a copy of one of the sums.
bool Pairs::isTotal(Value value) const {
  SetVector<Value> copies;
  copies.insert(value);
  for (size_t next = 0; next < copies.size(); ++next) {
    Operation *source = copies[next].getDefiningOp();
    if (sums.contains(source))
      return true;
    if (!source)
      forEachIncoming(
          cast<BlockArgument>(copies[next]),
          [&](Value from, Operation *, unsigned) { copies.insert(from); });
    else if (isa<arith::SelectOp>(source))
      copies.insert_range(source->getOperands().drop_front());
  }
  return false;
}

Value Pairs::addLow(BlockArgument argument) {
  SmallVector<std::tuple<Value, Operation *, unsigned>> edges;
  forEachIncoming(argument, [&](Value from, Operation *branch, unsigned edge) {
    edges.emplace_back(from, branch, edge);
  });
  // The operands are added at once, so that they keep the arguments' order.
  Value low = lows[argument] = argument.getOwner()->addArgument(
      argument.getType(), UnknownLoc::get(argument.getContext()));
  for (auto [from, branch, edge] : edges)
    cast<BranchOpInterface>(branch).getSuccessorOperands(edge).append(from);
  for (auto [from, branch, edge] : edges) {
    Value passed = getLow(from);
    cast<BranchOpInterface>(branch)
        .getSuccessorOperands(edge)
        .slice(cast<BlockArgument>(low).getArgNumber(), 1)
        .assign(passed);
  }
  return low;
}

Value Pairs::compensate(Operation *sum) {
  bool subtracts = isa<arith::SubFOp>(sum);
  unsigned side = subtracts || isTotal(sum->getOperand(0)) ? 0 : 1;
  Value total = sum->getOperand(side);
  Value term = sum->getOperand(1 - side);
  ImplicitLocOpBuilder builder(cast<NameLoc>(sum->getLoc()).getChildLoc(), sum);
  if (subtracts)
    term = arith::NegFOp::create(builder, term);
  // The earlier low part may depend on this one, so it is filled in last.
  auto joined = arith::AddFOp::create(builder, term, term,
                                      arith::FastMathFlags::contract);
  Value next = arith::AddFOp::create(builder, total, joined);
  Value low = arith::SubFOp::create(
      builder, joined, arith::SubFOp::create(builder, next, total));
  // What is left of the old operation is a copy, and still marks the sum.
  sum->setOperands(
      {next, arith::ConstantOp::create(
                 builder, builder.getF32FloatAttr(subtracts ? 0.0F : -0.0F))});
  lows[sum->getResult(0)] = low;
  joined->setOperand(1, getLow(total));
  return low;
}

Value Pairs::getLow(Value value) {
  if (Value known = lows.lookup(value))
    return known;
  Operation *source = value.getDefiningOp();
  if (sums.contains(source))
    return compensate(source);
  OpBuilder builder(value.getContext());
  builder.setInsertionPointAfterValue(value);
  Location location = builder.getUnknownLoc();
  if (!isTotal(value))
    return lows[value] = arith::ConstantOp::create(builder, location,
                                                   builder.getF32FloatAttr(0));
  if (!source)
    return addLow(cast<BlockArgument>(value));
  Operation *choice = builder.clone(*source);
  lows[value] = choice->getResult(0);
  for (unsigned arm : {1, 2})
    choice->setOperand(arm, getLow(source->getOperand(arm)));
  return choice->getResult(0);
}

namespace {

struct CompensateSumsPass : impl::CompensateSumsPassBase<CompensateSumsPass> {
  void runOnOperation() override {
    Pairs pairs(getOperation(), getAnalysis<PlanHolder>().get());
    markAnalysesPreserved<PlanHolder>();
  }
};

} // namespace
} // namespace gpurw
