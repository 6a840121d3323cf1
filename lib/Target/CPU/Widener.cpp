//===- Widener.cpp - Does one instruction for many lanes ------------------===//

#include "Widener.h"
#include "Strides.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace gpurw {

Type *Widener::getType(Value *value) const {
  Shape shape = shapes.get(value);
  if (shape.isAffine)
    return ArrayType::get(value->getType(), 2);
  return shape.isVarying() ? widen(value->getType()) : value->getType();
}

static Value *addOffset(IRBuilderBase &builder, Value *value, Value *offset) {
  return value->getType()->isPtrOrPtrVectorTy()
             ? builder.CreatePtrAdd(value, offset)
             : builder.CreateAdd(value, offset);
}

Value *Widener::getLane(Value *value, unsigned lane) {
  Shape shape = shapes.get(value);
  if (shape.isAffine)
    return builder.CreateExtractValue(get(value), lane);
  return lane == 0 || shape.isUniform()
             ? get(value)
             : addOffset(builder, get(value), getStride(value));
}

Value *Widener::getStride(Value *value) {
  Type *type = builder.getInt64Ty();
  if (std::optional<int64_t> stride = shapes.get(value).stride)
    return ConstantInt::getSigned(type, *stride);
  Value *first = builder.CreateBitOrPointerCast(getLane(value, 0), type);
  return builder.CreateSub(
      builder.CreateBitOrPointerCast(getLane(value, 1), type), first);
}

Value *Widener::makePair(function_ref<Value *(unsigned)> getOne) {
  Value *first = getOne(0);
  Value *pair = builder.CreateInsertValue(
      PoisonValue::get(ArrayType::get(first->getType(), 2)), first, 0);
  return builder.CreateInsertValue(pair, getOne(1), 1);
}

Value *Widener::getVector(Value *value) {
  Shape shape = shapes.get(value);
  if (shape.isVarying())
    return get(value);
  Value *first = getLane(value, 0);
  if (shape.isUniform() || !first->getType()->isPointerTy())
    first = builder.CreateVectorSplat(lanes, first);
  if (shape.isUniform())
    return first;
  Value *strides = builder.CreateVectorSplat(lanes, getStride(value));
  return addOffset(
      builder, first,
      builder.CreateMul(builder.CreateStepVector(strides->getType()), strides));
}

Value *Widener::getLike(Value *value, Value *like) {
  if (shapes.get(like).isAffine)
    return makePair([&](unsigned lane) { return getLane(value, lane); });
  return shapes.get(like).isVarying() ? getVector(value) : get(value);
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
  if (shapes.get(&instruction).isAffine)
    return makePair([&](unsigned lane) { return emitLane(instruction, lane); });
  return emitLane(instruction, 0);
}

Value *Widener::emitLane(Instruction &instruction, unsigned lane) {
  Instruction *copy = instruction.clone();
  for (Use &operand : copy->operands())
    operand.set(getLane(operand, lane));
  // The lane may be inactive, and so break promises that the active lanes keep.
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

/// Whether a vector of what is accessed is laid out as an array is.
static bool isPacked(Instruction &access) {
  Type *type = getLoadStoreType(&access);
  const DataLayout &layout = access.getDataLayout();
  return layout.getTypeSizeInBits(type) == layout.getTypeAllocSizeInBits(type);
}

bool Widener::isContiguous(Instruction &access) const {
  return isPacked(access) &&
         shapes.get(getLoadStorePointerOperand(&access)).stride ==
             static_cast<int64_t>(
                 access.getDataLayout()
                     .getTypeAllocSize(getLoadStoreType(&access))
                     .getFixedValue());
}

Value *Widener::emitAccess(Instruction &access, Value *mask) {
  Value *pointer = getLoadStorePointerOperand(&access);
  Align alignment = getLoadStoreAlignment(&access);
  if (shapes.get(pointer).isAffine && isPacked(access)) {
    StridedAccess strided{
        cast<FixedVectorType>(widen(getLoadStoreType(&access))),
        getLane(pointer, 0), getStride(pointer), mask, alignment};
    if (isa<LoadInst>(access))
      return emitStridedLoad(builder, strided);
    emitStridedStore(builder, strided, getVector(access.getOperand(0)));
    return nullptr;
  }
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

Value *Widener::emitForEachLane(Instruction &instruction, Value *mask) {
  SmallVector<Value *> operands;
  for (Value *operand : instruction.operands())
    operands.push_back(shapes.get(operand).isUniform() ? get(operand)
                                                       : getVector(operand));
  Value *results = instruction.getType()->isVoidTy()
                       ? nullptr
                       : addBuffer(builder, widen(instruction.getType()));
  auto loadResults = [&] {
    return builder.CreateLoad(widen(instruction.getType()), results);
  };
  emitForEachSetLane(builder, mask, [&](Value *lane) {
    Instruction *copy = instruction.clone();
    for (auto [use, operand] : zip(copy->operands(), operands))
      use.set(shapes.get(use).isUniform()
                  ? operand
                  : builder.CreateExtractElement(operand, lane));
    if (auto *call = dyn_cast<CallInst>(copy))
      call->setTailCall(false);
    builder.Insert(copy);
    if (results)
      builder.CreateStore(
          builder.CreateInsertElement(loadResults(), copy, lane), results);
  });
  return results ? loadResults() : nullptr;
}

} // namespace gpurw
