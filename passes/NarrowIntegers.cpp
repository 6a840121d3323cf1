//===- NarrowIntegers.cpp - Turn planned i64 into i32 ---------------------===//

#include "PlanHolder.h"
#include "Retyper.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

namespace gpurw {

#define GEN_PASS_DEF_NARROWINTEGERSPASS
#include "gpu-rewrite/Passes/Passes.h.inc"

static Type narrowInteger(Type type) {
  return type.isInteger(64) ? IntegerType::get(type.getContext(), 32) : type;
}

static Value truncate(OpBuilder &builder, Location location, Value value,
                      Type to) {
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return arith::ConstantOp::create(
        builder, location, builder.getIntegerAttr(to, constant.trunc(32)));
  Operation *source = value.getDefiningOp();
  if (isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(source) &&
      source->getOperand(0).getType() == to)
    return source->getOperand(0);
  return arith::TruncIOp::create(builder, location, to, value);
}

/// Brings the flags and the signedness of `op` in line with its 32-bit type.
static void adapt(Operation *op, IntegerFit fit) {
  using Flags = arith::IntegerOverflowFlags;
  Flags flags = (fit.asSigned ? Flags::nsw : Flags::none) |
                (fit.asUnsigned ? Flags::nuw : Flags::none);
  if (auto wraps = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(wraps.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(op->getContext(), flags));
  if (!fit.asUnsigned)
    return;
  if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
    using enum arith::CmpIPredicate;
    for (auto [from, to] :
         {std::pair{slt, ult}, {sle, ule}, {sgt, ugt}, {sge, uge}})
      if (compare.getPredicate() == from)
        compare.setPredicate(to);
    return;
  }
  StringRef name = llvm::StringSwitch<StringRef>(op->getName().getStringRef())
                       .Case("arith.divsi", "arith.divui")
                       .Case("arith.remsi", "arith.remui")
                       .Case("arith.shrsi", "arith.shrui")
                       .Case("arith.minsi", "arith.minui")
                       .Case("arith.maxsi", "arith.maxui")
                       .Default("");
  if (!name.empty())
    op->replaceAllUsesWith(OpBuilder(op).create(OperationState(
        op->getLoc(), name, op->getOperands(), op->getResultTypes())));
}

namespace {

struct NarrowIntegersPass : impl::NarrowIntegersPassBase<NarrowIntegersPass> {
  void runOnOperation() override {
    const Plan &plan = getAnalysis<PlanHolder>().get();
    auto getFit = [&](Location location) {
      return findNarrowed(plan, location, Aspect::Integer)->fit;
    };
    auto convert = [&](OpBuilder &builder, Location location, Value value,
                       Type to) -> Value {
      if (to.isInteger(32))
        return truncate(builder, location, value, to);
      if (getFit(value.getLoc()).asUnsigned)
        return arith::ExtUIOp::create(builder, location, to, value);
      return arith::ExtSIOp::create(builder, location, to, value);
    };
    Program program(getOperation());
    Retyper retyper{Aspect::Integer, narrowInteger, convert};
    for (Operation *op : retyper.apply(program, plan))
      adapt(op, getFit(op->getLoc()));
    retyper.removeLeftovers(program);
    markAnalysesPreserved<PlanHolder>();
  }
};

} // namespace
} // namespace gpurw
