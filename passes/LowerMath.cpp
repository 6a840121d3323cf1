//===- LowerMath.cpp - Turn math functions into library calls -------------===//

#include "Declarations.h"
#include "PlanHolder.h"
#include "gpu-rewrite/Analysis/Places.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace gpurw {

#define GEN_PASS_DEF_LOWERMATHPASS
#include "gpu-rewrite/Passes/Passes.h.inc"

static Value multiplyOut(OpBuilder &builder, Location location, Value base,
                         int exponent) {
  if (exponent == 1)
    return base;
  Value half = multiplyOut(builder, location, base, exponent / 2);
  auto times = [&](Value a, Value b) -> Value {
    return arith::MulFOp::create(builder, location, a, b,
                                 arith::FastMathFlags::contract);
  };
  return exponent % 2 == 0 ? times(half, half) : times(times(half, half), base);
}

static void lowerDivision(arith::DivFOp division, Rule rule, bool forCpu,
                          Declarations &declarations) {
  // With this flag, NVPTX turns 1 / x into its approximate reciprocal, and the
  // CPU's back end estimates the root in a / sqrt(x).
  if (rule == Rule::Reciprocal || forCpu) {
    division.setFastmath(division.getFastmath() | arith::FastMathFlags::afn);
    return;
  }
  OpBuilder builder(division);
  Location location = cast<NameLoc>(division.getLoc()).getChildLoc();
  Value quotient;
  if (rule == Rule::FastMath) {
    quotient =
        declarations.call(builder, location, getFastDivision().getCalleeName(),
                          division.getOperands(), division.getType());
  } else if (auto root = stripVariableMarks(division.getRhs())
                             .getDefiningOp<math::SqrtOp>()) {
    quotient = arith::MulFOp::create(
        builder, location, division.getLhs(),
        math::RsqrtOp::create(builder, location, root.getOperand()),
        arith::FastMathFlags::contract);
  } else {
    return;
  }
  division.replaceAllUsesWith(quotient);
  division.erase();
}

/// This flag means nothing to LLVM on an addition, and so can tell the CPU's
/// back end which ones may go through a float.
static void markPartialSum(Operation *op, const Plan &plan) {
  if (!isa<arith::AddFOp, arith::SubFOp>(op))
    return;
  const Decision *decision = findNarrowed(plan, op->getLoc(), Aspect::Math);
  auto sum = cast<arith::ArithFastMathInterface>(op);
  op->setAttr(
      sum.getFastMathAttrName(),
      arith::FastMathFlagsAttr::get(
          op->getContext(),
          bitEnumSet(sum.getFastMathFlagsAttr().getValue(),
                     arith::FastMathFlags::afn,
                     decision && decision->rule == Rule::RunningTotal)));
}

/// The LLVM operation for a function that the CPU has as an instruction or two.
static StringRef getCpuInstruction(const MathFunction &function) {
  static const llvm::StringMap<StringRef> names{
      {"ceil", "llvm.intr.ceil"},   {"copysign", "llvm.intr.copysign"},
      {"fabs", "llvm.intr.fabs"},   {"floor", "llvm.intr.floor"},
      {"fma", "llvm.intr.fma"},     {"fmax", "llvm.intr.maxnum"},
      {"fmin", "llvm.intr.minnum"}, {"nearbyint", "llvm.intr.nearbyint"},
      {"rint", "llvm.intr.rint"},   {"round", "llvm.intr.round"},
      {"sqrt", "llvm.intr.sqrt"},   {"trunc", "llvm.intr.trunc"},
      {"powi", "llvm.intr.powi"}};
  return names.lookup(function.name);
}

namespace {

struct LowerMathPass : impl::LowerMathPassBase<LowerMathPass> {
  using Base::Base;

  void runOnOperation() override {
    const Plan &plan = getAnalysis<PlanHolder>().get();
    Declarations declarations(getOperation());
    // While a root is still an operation of its own.
    getOperation().walk([&](arith::DivFOp division) {
      if (const Decision *decision =
              findNarrowed(plan, division.getLoc(), Aspect::Math);
          decision && division.getType().isF32())
        lowerDivision(division, decision->rule, forCpu, declarations);
    });
    if (forCpu)
      getOperation().walk([&](Operation *op) { markPartialSum(op, plan); });
    getOperation().walk([&](Operation *op) {
      const MathFunction *function = getMathFunction(op);
      if (!function)
        return;
      std::optional<Place> place = getPlace(op->getLoc());
      const Decision *decision =
          place ? plan.find(*place, Aspect::Math) : nullptr;
      // Run alone, this pass meets doubles that the plan would have narrowed.
      if (decision && decision->isNarrowed() &&
          !op->getResult(0).getType().isF32())
        decision = nullptr;

      op->getResult(0).replaceAllUsesWith(
          lower(op, function, decision, declarations));
      op->erase();
    });
    markAnalysesPreserved<PlanHolder>();
  }

  Value lower(Operation *op, const MathFunction *function,
              const Decision *decision, Declarations &declarations) const {
    bool cheaper = decision && decision->isNarrowed();
    OpBuilder builder(op);
    Type type = op->getResult(0).getType();
    auto call = [&](StringRef name) {
      return declarations.call(builder, op->getLoc(), name, op->getOperands(),
                               type);
    };
    if (cheaper && decision->rule == Rule::SmallPower)
      return multiplyOut(builder, op->getLoc(), op->getOperand(0),
                         decision->exponent);
    bool isFloat = getMathType(op).isF32();
    if (!forCpu) {
      Value result = call(cheaper ? function->getIntrinsic()->getCalleeName()
                                  : function->getLibdeviceName(isFloat));
      // The user's flags allow an approximate root.
      if (auto root = dyn_cast<math::SqrtOp>(op);
          root && !cheaper &&
          bitEnumContainsAny(root.getFastmath(), arith::FastMathFlags::afn))
        result.getDefiningOp<LLVM::CallOp>().setFastmathFlags(
            LLVM::FastmathFlags::afn);
      return result;
    }
    if (StringRef name = getCpuInstruction(*function); !name.empty())
      return builder
          .create(OperationState(op->getLoc(), name, op->getOperands(), type))
          ->getResult(0);
    return call((decision ? libmPrefix.str() : "") +
                function->getName(isFloat));
  }
};

} // namespace
} // namespace gpurw
