//===- Raise.cpp - Raise LLVM operations to arith, math and gpu -----------===//

#include "Declarations.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Passes/Passes.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

namespace gpurw {

#define GEN_PASS_DEF_RAISEPASS
#include "gpu-rewrite/Passes/Passes.h.inc"

/// The `arith` operation with the operands and meaning of an LLVM operation or
/// of one of libdevice's integer functions.
static StringRef getArithName(StringRef name) {
  static const llvm::StringMap<StringRef> names{
      {"llvm.fadd", "arith.addf"},
      {"llvm.fsub", "arith.subf"},
      {"llvm.fmul", "arith.mulf"},
      {"llvm.fdiv", "arith.divf"},
      {"llvm.fneg", "arith.negf"},
      {"llvm.fcmp", "arith.cmpf"},
      {"llvm.fpext", "arith.extf"},
      {"llvm.fptrunc", "arith.truncf"},
      {"llvm.sitofp", "arith.sitofp"},
      {"llvm.uitofp", "arith.uitofp"},
      {"llvm.fptosi", "arith.fptosi"},
      {"llvm.fptoui", "arith.fptoui"},
      {"llvm.add", "arith.addi"},
      {"llvm.sub", "arith.subi"},
      {"llvm.mul", "arith.muli"},
      {"llvm.icmp", "arith.cmpi"},
      {"llvm.sdiv", "arith.divsi"},
      {"llvm.udiv", "arith.divui"},
      {"llvm.srem", "arith.remsi"},
      {"llvm.urem", "arith.remui"},
      {"llvm.and", "arith.andi"},
      {"llvm.or", "arith.ori"},
      {"llvm.xor", "arith.xori"},
      {"llvm.shl", "arith.shli"},
      {"llvm.ashr", "arith.shrsi"},
      {"llvm.lshr", "arith.shrui"},
      {"llvm.sext", "arith.extsi"},
      {"llvm.zext", "arith.extui"},
      {"llvm.trunc", "arith.trunci"},
      {"llvm.bitcast", "arith.bitcast"},
      {"llvm.select", "arith.select"},
      {"llvm.mlir.constant", "arith.constant"},
      {"llvm.intr.smin", "arith.minsi"},
      {"llvm.intr.smax", "arith.maxsi"},
      {"llvm.intr.umin", "arith.minui"},
      {"llvm.intr.umax", "arith.maxui"},
      {"__nv_min", "arith.minsi"},
      {"__nv_max", "arith.maxsi"},
      {"__nv_umin", "arith.minui"},
      {"__nv_umax", "arith.maxui"},
      {"__nv_llmin", "arith.minsi"},
      {"__nv_llmax", "arith.maxsi"},
      {"__nv_ullmin", "arith.minui"},
      {"__nv_ullmax", "arith.maxui"}};
  return names.lookup(name);
}

static arith::FastMathFlags raiseFlags(LLVM::FastmathFlags flags) {
  using From = LLVM::FastmathFlags;
  using To = arith::FastMathFlags;
  To raised = To::none;
  for (auto [from, to] : {std::pair{From::nnan, To::nnan},
                          {From::ninf, To::ninf},
                          {From::nsz, To::nsz},
                          {From::arcp, To::arcp},
                          {From::contract, To::contract},
                          {From::afn, To::afn},
                          {From::reassoc, To::reassoc}})
    if (bitEnumContainsAll(flags, from))
      raised = raised | to;
  return raised;
}

static void copyFlags(Operation *op, Operation *raised) {
  MLIRContext *context = op->getContext();
  // With `contract` on both, MLIR would fold away a rounding to float and back.
  if (isa<arith::ExtFOp, arith::TruncFOp>(raised))
    return;
  auto fast = dyn_cast<LLVM::FastmathFlagsInterface>(op);
  if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(raised);
      flagged && fast)
    raised->setAttr(
        flagged.getFastMathAttrName(),
        arith::FastMathFlagsAttr::get(
            context, raiseFlags(fast.getFastmathAttr().getValue())));
  auto wraps = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(op);
  if (auto flagged =
          dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(raised);
      flagged && wraps) {
    using Flags = arith::IntegerOverflowFlags;
    Flags flags = (wraps.hasNoSignedWrap() ? Flags::nsw : Flags::none) |
                  (wraps.hasNoUnsignedWrap() ? Flags::nuw : Flags::none);
    raised->setAttr(flagged.getIntegerOverflowAttrName(),
                    arith::IntegerOverflowFlagsAttr::get(context, flags));
  }
}

/// Creates the operation `name` with the operands, types and flags of `op`.
static Value createLike(OpBuilder &builder, Operation *op, StringRef name) {
  OperationState state(op->getLoc(), name, op->getOperands(),
                       op->getResultTypes());
  if (auto constant = dyn_cast<LLVM::ConstantOp>(op))
    state.addAttribute("value", constant.getValue());
  // The two dialects number their predicates alike.
  if (isa<LLVM::ICmpOp, LLVM::FCmpOp>(op))
    state.addAttribute("predicate", op->getAttr("predicate"));
  Operation *raised = builder.create(state);
  copyFlags(op, raised);
  return raised->getResult(0);
}

/// The row of a call to libm or libdevice, or of an LLVM math intrinsic.
static const MathFunction *recognizeMath(Operation *op,
                                         const Declarations &declarations) {
  StringRef name = getCalleeName(op);
  if (LLVM::LLVMFuncOp callee = declarations.find(name);
      callee && !callee.isExternal())
    return nullptr;
  if (name.empty()) {
    name = op->getName().getStringRef();
    if (name == "llvm.frem")
      name = "fmod";
    else if (!name.consume_front("llvm.intr."))
      return nullptr;
    name = llvm::StringSwitch<StringRef>(name)
               .Case("minnum", "fmin")
               .Case("maxnum", "fmax")
               .Case("fmuladd", "fma")
               .Case("roundeven", "rint")
               .Default(name);
  }
  const MathFunction *function = findMathFunction(name);
  Type type = getMathType(op);
  auto isOfKind = [&](char kind, Type given) {
    if (kind == 'f')
      return given == type;
    return llvm::isUpper(kind) ? isa<LLVM::LLVMPointerType>(given)
                               : given.isInteger(kind == 'l' ? 64 : 32);
  };
  if (!function || !type ||
      op->getNumOperands() != function->parameters.size() ||
      !isOfKind(function->result, op->getResult(0).getType()))
    return nullptr;
  for (auto [kind, operand] :
       llvm::zip(function->parameters, op->getOperandTypes()))
    if (!isOfKind(kind, operand))
      return nullptr;
  return function;
}

static Value raiseThreadIndex(OpBuilder &builder, Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (!name.consume_front("nvvm.read.ptx.sreg."))
    return nullptr;
  auto [special, axis] = name.split('.');
  StringRef raised = llvm::StringSwitch<StringRef>(special)
                         .Case("tid", "gpu.thread_id")
                         .Case("ntid", "gpu.block_dim")
                         .Case("ctaid", "gpu.block_id")
                         .Case("nctaid", "gpu.grid_dim")
                         .Default("");
  std::optional<gpu::Dimension> dimension = gpu::symbolizeDimension(axis);
  if (raised.empty() || !dimension)
    return nullptr;
  OperationState state(op->getLoc(), raised);
  state.addTypes(builder.getIndexType());
  state.addAttribute("dimension",
                     gpu::DimensionAttr::get(op->getContext(), *dimension));
  return arith::IndexCastUIOp::create(builder, op->getLoc(),
                                      builder.getI32Type(),
                                      builder.create(state)->getResult(0));
}

static bool isSyncThreads(Operation *op) {
  auto call = dyn_cast<LLVM::CallIntrinsicOp>(op);
  return call && call.getIntrin() == "llvm.nvvm.barrier.cta.sync.aligned.all" &&
         matchPattern(call.getArgs()[0], m_Zero());
}

static Value raiseValue(OpBuilder &builder, Operation *op,
                        Declarations &declarations) {
  auto isScalar = [](Type type) { return type.isIntOrFloat(); };
  Type type = op->getResult(0).getType();

  if (const MathFunction *function = recognizeMath(op, declarations)) {
    if (!function->operation.empty())
      return createLike(builder, op, function->operation);
    return declarations.call(
        builder, op->getLoc(),
        function->getLibdeviceName(getMathType(op).isF32()), op->getOperands(),
        type);
  }
  if (!isScalar(type) || !llvm::all_of(op->getOperandTypes(), isScalar))
    return nullptr;
  if (auto constant = dyn_cast<LLVM::ConstantOp>(op))
    if (cast<TypedAttr>(constant.getValue()).getType() != type)
      return nullptr;
  StringRef callee = getCalleeName(op);
  StringRef name =
      getArithName(callee.empty() ? op->getName().getStringRef() : callee);
  return name.empty() ? raiseThreadIndex(builder, op)
                      : createLike(builder, op, name);
}

namespace {

struct RaisePass : impl::RaisePassBase<RaisePass> {
  void runOnOperation() override {
    Declarations declarations(getOperation());
    SetVector<Operation *> functions;
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      if (function->hasAttr(kernelAttribute))
        functions.insert(function);

    OpBuilder builder(&getContext());
    for (size_t next = 0; next < functions.size(); ++next) {
      functions[next]->walk([&](Operation *op) {
        if (LLVM::LLVMFuncOp callee = declarations.find(getCalleeName(op)))
          functions.insert(callee);
        builder.setInsertionPoint(op);
        if (isSyncThreads(op)) {
          gpu::BarrierOp::create(builder, op->getLoc());
          op->erase();
        } else if (op->getNumResults() == 1) {
          if (Value raised = raiseValue(builder, op, declarations)) {
            op->getResult(0).replaceAllUsesWith(raised);
            op->erase();
          }
        }
      });
    }
  }
};

} // namespace
} // namespace gpurw
