//===- LowerToLLVM.cpp - Lower arith, gpu and shuffles to llvm and nvvm ---===//

#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Passes/Passes.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace gpurw {

#define GEN_PASS_DEF_LOWERTOLLVMPASS
#include "gpu-rewrite/Passes/Passes.h.inc"

static constexpr int warpSize = 32;

/// Lowers a thread index together with its casts to `i32`.
static void lowerThreadIndex(Operation *op, StringRef special,
                             gpu::Dimension dimension) {
  OpBuilder builder(op);
  OperationState state(op->getLoc(), ("nvvm.read.ptx.sreg." + special + "." +
                                      stringifyDimension(dimension))
                                         .str());
  state.addTypes(builder.getI32Type());
  Value read = builder.create(state)->getResult(0);
  for (Operation *user : llvm::make_early_inc_range(op->getUsers())) {
    if (isa<arith::IndexCastUIOp>(user) &&
        user->getResult(0).getType().isInteger(32)) {
      user->getResult(0).replaceAllUsesWith(read);
      user->erase();
    }
  }
  if (op->use_empty())
    op->erase();
}

static void lowerShuffle(LLVM::CallOp call) {
  ImplicitLocOpBuilder builder(call.getLoc(), call);
  Type i32 = builder.getI32Type();
  auto constant = [&](int value) -> Value {
    return arith::ConstantIntOp::create(builder, i32, value);
  };
  StringRef mode =
      getCalleeName(call).drop_front(shufflePrefix.size()).split('.').first;
  // PTX packs the mask of the lanes' segment above the last lane of a segment,
  // which for `up` is its first.
  Value segments = arith::ShLIOp::create(
      builder,
      arith::SubIOp::create(builder, constant(warpSize), call.getOperand(3)),
      constant(8));
  Value control = arith::OrIOp::create(
      builder, segments, constant(mode == "up" ? 0 : warpSize - 1));
  auto shuffle = [&](Value word) -> Value {
    return NVVM::ShflOp::create(
        builder, word.getType(), call.getOperand(0), word, call.getOperand(2),
        control, NVVM::symbolizeShflKind(mode).value_or(NVVM::ShflKind::idx),
        /*return_value_and_is_valid=*/nullptr);
  };

  Value value = call.getOperand(1);
  if (value.getType().isF32()) {
    value = shuffle(value);
  } else {
    value = LLVM::BitcastOp::create(builder, VectorType::get(2, i32), value);
    for (int half : {0, 1}) {
      Value index = constant(half);
      Value word =
          shuffle(LLVM::ExtractElementOp::create(builder, value, index));
      value = LLVM::InsertElementOp::create(builder, value, word, index);
    }
    value = LLVM::BitcastOp::create(builder, builder.getF64Type(), value);
  }
  call.getResult().replaceAllUsesWith(value);
  call.erase();
}

static void lowerThreadOperation(Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case([](gpu::ThreadIdOp id) {
        lowerThreadIndex(id, "tid", id.getDimension());
      })
      .Case([](gpu::BlockDimOp id) {
        lowerThreadIndex(id, "ntid", id.getDimension());
      })
      .Case([](gpu::BlockIdOp id) {
        lowerThreadIndex(id, "ctaid", id.getDimension());
      })
      .Case([](gpu::GridDimOp id) {
        lowerThreadIndex(id, "nctaid", id.getDimension());
      })
      .Case([](gpu::BarrierOp barrier) {
        OpBuilder builder(barrier);
        NVVM::Barrier0Op::create(builder, barrier.getLoc());
        barrier.erase();
      })
      .Case([](LLVM::CallOp call) { lowerShuffle(call); });
}

namespace {

struct LowerToLLVMPass : impl::LowerToLLVMPassBase<LowerToLLVMPass> {
  void runOnOperation() override {
    SmallVector<Operation *> threadOperations;
    getOperation().walk([&](Operation *op) {
      if (isa<gpu::GPUDialect>(op->getDialect()) || isShuffle(op))
        threadOperations.push_back(op);
    });
    llvm::for_each(threadOperations, lowerThreadOperation);

    LLVMTypeConverter converter(&getContext());
    RewritePatternSet patterns(&getContext());
    arith::populateArithToLLVMConversionPatterns(converter, patterns);
    LLVMConversionTarget target(getContext());
    target.addLegalDialect<NVVM::NVVMDialect>();
    target.addLegalOp<ModuleOp>();
    if (failed(
            applyFullConversion(getOperation(), target, std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace
} // namespace gpurw
