//===- NarrowFloats.cpp - Turn planned doubles into floats ----------------===//

#include "Declarations.h"
#include "PlanHolder.h"
#include "Retyper.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace gpurw {

#define GEN_PASS_DEF_NARROWFLOATSPASS
#include "gpu-rewrite/Passes/Passes.h.inc"

static Value convert(OpBuilder &builder, Location location, Value value,
                     Type to) {
  if (to.isF64())
    return arith::ExtFOp::create(builder, location, to, value);
  Operation *source = value.getDefiningOp();
  if (FloatAttr constant; matchPattern(value, m_Constant(&constant)))
    return arith::ConstantOp::create(
        builder, location,
        builder.getFloatAttr(to, constant.getValueAsDouble()));
  // These make a value of any type, an empty struct included.
  if (isa_and_present<arith::SIToFPOp, arith::UIToFPOp, LLVM::PoisonOp,
                      LLVM::UndefOp, LLVM::ZeroOp>(source)) {
    Value direct = builder.clone(*source)->getResult(0);
    direct.setType(to);
    return direct;
  }
  return arith::TruncFOp::create(builder, location, to, value);
}

/// Makes a narrowed call of libdevice or of a shuffle call the float form.
static void callFloatForm(LLVM::CallOp call, Declarations &declarations) {
  std::string name;
  if (const MathFunction *function = getMathFunction(call))
    name = function->getLibdeviceName(/*isFloat=*/true);
  else if (isShuffle(call))
    name = (getCalleeName(call).drop_back(2) + "32").str();
  else
    return;
  declarations.get(name, call.getArgOperands(), call.getResult().getType());
  call.setCallee(name);
}

/// What the user's fast-math flags say of doubles need not hold of floats: one
/// may overflow where a double did not, and a GPU approximates only floats.
static void dropLiberties(Operation *op) {
  using enum arith::FastMathFlags;
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  if (flagged && flagged.getFastMathFlagsAttr())
    op->setAttr(flagged.getFastMathAttrName(),
                arith::FastMathFlagsAttr::get(
                    op->getContext(),
                    bitEnumClear(flagged.getFastMathFlagsAttr().getValue(),
                                 nnan | ninf | afn)));
}

/// Removes the way up to double and down again.
static void foldRoundTrip(Operation *op) {
  auto down = dyn_cast<arith::TruncFOp>(op);
  if (!down)
    return;
  auto up = stripVariableMarks(down.getIn()).getDefiningOp<arith::ExtFOp>();
  if (up && up.getIn().getType() == down.getType())
    down.replaceAllUsesWith(up.getIn());
}

namespace {

struct NarrowFloatsPass : impl::NarrowFloatsPassBase<NarrowFloatsPass> {
  void runOnOperation() override {
    const Plan &plan = getAnalysis<PlanHolder>().get();
    Program program(getOperation());
    Retyper retyper{Aspect::Float, narrowDoubles, convert};
    Declarations declarations(getOperation());
    for (Operation *op : retyper.apply(program, plan)) {
      dropLiberties(op);
      if (auto call = dyn_cast<LLVM::CallOp>(op))
        callFloatForm(call, declarations);
    }
    program.forEachOperation(foldRoundTrip);
    retyper.removeLeftovers(program);
    markAnalysesPreserved<PlanHolder>();
  }
};

} // namespace
} // namespace gpurw
