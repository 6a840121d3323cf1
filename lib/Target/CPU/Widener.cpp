//===- Widener.cpp - Does one instruction for many lanes ------------------===//

#include "Widener.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace gpurw {

Type *Widener::getType(Value *value) const {
  return shapes.get(value).isVarying() ? widen(value->getType())
                                       : value->getType();
}

Value *Widener::getVector(Value *value) {
  std::optional<int64_t> stride = shapes.get(value).stride;
  if (!stride)
    return get(value);
  if (*stride == 0)
    return builder.CreateVectorSplat(lanes, get(value));
  Value *offsets = builder.CreateMul(
      builder.CreateStepVector(widen(builder.getInt64Ty())),
      ConstantInt::getSigned(widen(builder.getInt64Ty()), *stride));
  if (value->getType()->isPointerTy())
    return builder.CreatePtrAdd(get(value), offsets);
  return builder.CreateAdd(builder.CreateVectorSplat(lanes, get(value)),
                           offsets);
}

bool Widener::isSafeWithoutLanes(const Instruction &instruction) const {
  if (auto *call = dyn_cast<CallInst>(&instruction))
    return isHint(instruction) || isWidenable(*call);
  return isa<PHINode, BranchInst, ReturnInst, AllocaInst>(instruction) ||
         (!instruction.mayReadOrWriteMemory() &&
          isSafeToSpeculativelyExecute(&instruction));
}

void Widener::emit(Instruction &instruction, Value *mask) {
  if (!isHint(instruction))
    set(&instruction, shapes.get(&instruction).isVarying()
                          ? emitVector(instruction, mask)
                          : emitScalar(instruction));
}

Value *Widener::emitScalar(Instruction &instruction) {
  if (auto *local = dyn_cast<AllocaInst>(&instruction)) {
    auto size = static_cast<uint64_t>(shapes.get(local).stride.value_or(0));
    AllocaInst *all =
        builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), size * lanes));
    all->setAlignment(local->getAlign());
    return all;
  }
  Instruction *copy = instruction.clone();
  for (Use &operand : copy->operands())
    operand.set(get(operand));
  // Lane 0 may be inactive, and so break promises that the active lanes keep.
  if (!shapes.get(&instruction).isUniform())
    copy->dropPoisonGeneratingFlags();
  return builder.Insert(copy);
}

Value *Widener::emitVector(Instruction &instruction, Value *mask) {
  if (isa<LoadInst, StoreInst>(instruction))
    return emitAccess(instruction, mask);
  if (auto *call = dyn_cast<CallInst>(&instruction); call && isWidenable(*call))
    return emitIntrinsic(*call);
  if (!isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
           FreezeInst, GetElementPtrInst>(instruction) ||
      instruction.getOpcode() == Instruction::FRem)
    return emitForEachLane(instruction, mask);

  Instruction *copy = instruction.clone();
  for (Use &operand : copy->operands()) {
    bool mayStayScalar = isa<GetElementPtrInst>(copy) ||
                         (isa<SelectInst>(copy) && operand.getOperandNo() == 0);
    // One operand of an address is a vector in any case, as the address varies.
    operand.set(mayStayScalar && shapes.get(operand).isUniform() &&
                        any_of(instruction.operands(),
                               [&](Value *other) {
                                 return !shapes.get(other).isUniform();
                               })
                    ? get(operand)
                    : getVector(operand));
  }
  // An inactive lane must not trap.
  if (copy->isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction))
    copy->setOperand(1,
                     builder.CreateSelect(
                         mask, copy->getOperand(1),
                         ConstantInt::get(copy->getOperand(1)->getType(), 1)));
  copy->mutateType(widen(instruction.getType()));
  copy->dropUnknownNonDebugMetadata();
  return builder.Insert(copy);
}

bool Widener::isContiguous(Instruction &access) const {
  Type *type = getLoadStoreType(&access);
  const DataLayout &layout = access.getDataLayout();
  return layout.getTypeSizeInBits(type) ==
             layout.getTypeAllocSizeInBits(type) &&
         shapes.get(getLoadStorePointerOperand(&access)).stride ==
             static_cast<int64_t>(
                 layout.getTypeAllocSize(type).getFixedValue());
}

Value *Widener::emitAccess(Instruction &access, Value *mask) {
  Value *pointer = getLoadStorePointerOperand(&access);
  Align alignment = getLoadStoreAlignment(&access);
  if (isa<LoadInst>(access)) {
    Type *type = widen(access.getType());
    return isContiguous(access)
               ? builder.CreateMaskedLoad(type, get(pointer), alignment, mask)
               : builder.CreateMaskedGather(type, getVector(pointer), alignment,
                                            mask);
  }
  Value *stored = getVector(access.getOperand(0));
  return isContiguous(access)
             ? builder.CreateMaskedStore(stored, get(pointer), alignment, mask)
             : builder.CreateMaskedScatter(stored, getVector(pointer),
                                           alignment, mask);
}

bool Widener::isWidenable(const CallInst &call) const {
  Intrinsic::ID id = call.getIntrinsicID();
  return isTriviallyVectorizable(id) &&
         all_of(call.args(), [&](const Use &argument) {
           return !isVectorIntrinsicWithScalarOpAtArg(
                      id, argument.getOperandNo(), nullptr) ||
                  shapes.get(argument).isUniform();
         });
}

Value *Widener::emitIntrinsic(CallInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  SmallVector<Value *> arguments;
  for (Use &argument : call.args())
    arguments.push_back(
        isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr)
            ? get(argument)
            : getVector(argument));
  return builder.CreateIntrinsic(widen(call.getType()), id, arguments,
                                 isa<FPMathOperator>(call) ? FMFSource(&call)
                                                           : FMFSource());
}

/// Loops over the set bits of `mask`, of which there is at least one.
Value *Widener::emitForEachLane(Instruction &instruction, Value *mask) {
  SmallVector<Value *> operands;
  for (Value *operand : instruction.operands())
    operands.push_back(shapes.get(operand).isUniform() ? get(operand)
                                                       : getVector(operand));
  Value *allBits = builder.CreateBitCast(mask, builder.getIntNTy(lanes));
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *body =
      BasicBlock::Create(builder.getContext(), "", before->getParent());
  BasicBlock *after =
      BasicBlock::Create(builder.getContext(), "", before->getParent());
  builder.CreateBr(body);
  builder.SetInsertPoint(body);

  PHINode *bits = builder.CreatePHI(allBits->getType(), 2);
  PHINode *results = instruction.getType()->isVoidTy()
                         ? nullptr
                         : builder.CreatePHI(widen(instruction.getType()), 2);
  Value *lane =
      builder.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder.getTrue());
  Instruction *copy = instruction.clone();
  for (auto [use, operand] : zip(copy->operands(), operands))
    use.set(shapes.get(use).isUniform()
                ? operand
                : builder.CreateExtractElement(operand, lane));
  if (auto *call = dyn_cast<CallInst>(copy))
    call->setTailCall(false);
  builder.Insert(copy);

  Value *gathered = nullptr;
  if (results) {
    gathered = builder.CreateInsertElement(results, copy, lane);
    results->addIncoming(PoisonValue::get(results->getType()), before);
    results->addIncoming(gathered, body);
  }
  Value *rest = builder.CreateAnd(
      bits, builder.CreateSub(bits, builder.getIntN(lanes, 1)));
  bits->addIncoming(allBits, before);
  bits->addIncoming(rest, body);
  builder.CreateCondBr(builder.CreateIsNotNull(rest), body, after);
  builder.SetInsertPoint(after);
  return gathered;
}

} // namespace gpurw
