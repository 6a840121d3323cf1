//===- Guards.cpp - Guards as code ----------------------------------------===//

#include "gpu-rewrite/Target/Guards.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace gpurw {

/// Once a term has failed, later ones get any operands at all. None may trap or
/// give poison then.
static Value *emitOperation(IRBuilderBase &builder, GuardTerm::Kind kind,
                            Value *a, Value *b) {
  using enum GuardTerm::Kind;
  Type *half = builder.getInt32Ty();
  switch (kind) {
  case Add:
    return builder.CreateAdd(a, b);
  case Subtract:
    return builder.CreateSub(a, b);
  case Multiply:
    return builder.CreateMul(a, b);
  case Divide:
    b = builder.CreateBinaryIntrinsic(
        Intrinsic::umax, builder.CreateTrunc(b, half), builder.getInt32(1));
    return builder.CreateZExt(
        builder.CreateUDiv(builder.CreateTrunc(a, half), b), a->getType());
  case Minimum:
    return builder.CreateBinaryIntrinsic(Intrinsic::smin, a, b);
  case Maximum:
    return builder.CreateBinaryIntrinsic(Intrinsic::smax, a, b);
  case PowerOfTwo:
    return builder.CreateShl(builder.getInt64(1),
                             builder.CreateBinaryIntrinsic(
                                 Intrinsic::umin, a, builder.getInt64(31)));
  default:
    return builder.CreateICmpSLE(a, b);
  }
}

Value *emitGuard(IRBuilderBase &builder, const Guard &guard,
                 function_ref<Value *(const GuardTerm &)> read) {
  using enum GuardTerm::Kind;
  Value *limit = builder.getInt64(INT32_MAX);
  Value *holds = builder.getTrue();
  SmallVector<Value *> values;
  for (const GuardTerm &term : guard.terms) {
    Value *value = builder.getInt64(term.value);
    Value *test = nullptr;
    if (term.kind == Argument || term.kind == LaunchSize) {
      value = builder.CreateZExt(builder.CreateFreeze(read(term)),
                                 builder.getInt64Ty());
      if (term.kind == Argument)
        test = builder.CreateICmpULE(value, limit);
    } else if (!term.isLeaf()) {
      value = emitOperation(builder, term.kind, values[term.left],
                            values[term.right]);
    }
    if (term.kind == AtMost)
      test = value;
    else if (term.needsCheck)
      test = builder.CreateICmpULE(
          builder.CreateSub(value, builder.getInt64(INT32_MIN)),
          builder.getInt64(UINT32_MAX));
    if (test)
      holds = builder.CreateAnd(holds, test);
    values.push_back(value);
  }
  return holds;
}

static Value *readInKernel(IRBuilderBase &builder, Function &kernel,
                           const GuardTerm &term) {
  static constexpr Intrinsic::ID sizes[] = {
      Intrinsic::nvvm_read_ptx_sreg_nctaid_x,
      Intrinsic::nvvm_read_ptx_sreg_nctaid_y,
      Intrinsic::nvvm_read_ptx_sreg_nctaid_z,
      Intrinsic::nvvm_read_ptx_sreg_ntid_x,
      Intrinsic::nvvm_read_ptx_sreg_ntid_y,
      Intrinsic::nvvm_read_ptx_sreg_ntid_z};
  if (term.kind == GuardTerm::Kind::LaunchSize)
    return builder.CreateIntrinsic(sizes[term.value], {});
  Value *parameter = kernel.getArg(term.left);
  if (!parameter->getType()->isPointerTy())
    return parameter;
  return builder.CreateAlignedLoad(
      builder.getIntNTy(term.right),
      builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), parameter,
                                         term.value),
      commonAlignment(
          kernel.getParamAlign(term.left).value_or(Align(term.right / 8)),
          term.value));
}

void dispatchInKernel(Module &module, const Guard &guard) {
  Function *kernel = module.getFunction(guard.kernel);
  Function *twin = module.getFunction(guard.getTwinName());
  // The twin becomes a helper that works on the kernel's own arguments.
  twin->setCallingConv(CallingConv::C);
  twin->setLinkage(GlobalValue::InternalLinkage);
  twin->removeFnAttr(Attribute::NoInline);
  twin->addFnAttr(Attribute::AlwaysInline);
  for (unsigned index = 0; index < twin->arg_size(); ++index) {
    twin->removeParamAttr(index, Attribute::ByVal);
    twin->removeParamAttr(index, "nvvm.grid_constant");
  }

  BasicBlock &entry = kernel->getEntryBlock();
  for (Instruction &instruction : make_early_inc_range(entry))
    if (isa<AllocaInst>(instruction) && &instruction != &entry.front() &&
        isa<llvm::Constant>(instruction.getOperand(0)))
      instruction.moveBefore(entry.begin());
  BasicBlock *wide = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  entry.getTerminator()->eraseFromParent();
  BasicBlock *narrow =
      BasicBlock::Create(module.getContext(), "", kernel, wide);

  IRBuilder<> builder(&entry);
  if (DISubprogram *scope = kernel->getSubprogram())
    builder.SetCurrentDebugLocation(
        DILocation::get(module.getContext(), scope->getLine(), 0, scope));
  builder.CreateCondBr(emitGuard(builder, guard,
                                 [&](const GuardTerm &term) {
                                   return readInKernel(builder, *kernel, term);
                                 }),
                       narrow, wide);
  builder.SetInsertPoint(narrow);
  builder.CreateCall(twin,
                     SmallVector<Value *>(make_pointer_range(kernel->args())));
  builder.CreateRetVoid();
}

} // namespace gpurw
