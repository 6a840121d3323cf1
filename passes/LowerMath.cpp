//===- LowerMath.cpp - Turn math functions into library calls -------------===//

#include "Declarations.h"
#include "PlanHolder.h"
#include "gpu-rewrite/Analysis/Places.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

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
    getOperation().walk([&](Operation *op) {
      const MathFunction *function = getMathFunction(op);
      std::optional<Place> place = getPlace(op->getLoc());
      const Decision *decision =
          place ? plan.find(*place, Aspect::Math) : nullptr;
      // Run alone, this pass meets doubles that the plan would have narrowed.
      if (decision && decision->isNarrowed() &&
          !op->getResult(0).getType().isF32())
        decision = nullptr;
      if (!function && !(decision && decision->isNarrowed()))
        return;
      op->getResult(0).replaceAllUsesWith(
          lower(op, function, decision, declarations));
      op->erase();
    });
    markAnalysesPreserved<PlanHolder>();
  }

  /// `function` is null for a division.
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
    if (!function)
      return call("__nv_fast_fdividef");
    if (!forCpu)
      return call(cheaper ? function->getLibdeviceIntrinsicName()
                          : function->getLibdeviceName(type.isF32()));
    if (StringRef name = getCpuInstruction(*function); !name.empty())
      return builder
          .create(OperationState(op->getLoc(), name, op->getOperands(), type))
          ->getResult(0);
    return call((decision ? libmPrefix.str() : "") +
                function->getName(type.isF32()));
  }
};

} // namespace
} // namespace gpurw
