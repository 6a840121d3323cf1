//===- Abi.cpp - Calls between two ways of passing structs ----------------===//
//
// NVPTX passes every struct as a copy in memory, and returns it as a value. On
// x86-64, one of up to 16 bytes travels as one or two scalars of 8 bytes each,
// an empty one not at all, and a larger result goes through a hidden pointer.
// The layouts are the same, so memory converts between the two.
//
//===----------------------------------------------------------------------===//

#include "Port.h"

using namespace llvm;

namespace gpurw {

static constexpr uint64_t eightByte = 8;

/// With room for the scalars that x86-64 reads or writes in its place.
static Value *createSlot(IRBuilderBase &builder, Type *type) {
  Function *function = builder.GetInsertBlock()->getParent();
  if (function->getDataLayout().getTypeAllocSize(type) < 2 * eightByte)
    type = ArrayType::get(builder.getInt8Ty(), 2 * eightByte);
  AllocaInst *slot = IRBuilder<>(&function->front(), function->front().begin())
                         .CreateAlloca(type);
  slot->setAlignment(std::max(slot->getAlign(), Align(2 * eightByte)));
  return slot;
}

static Value *spill(IRBuilderBase &builder, Value *value) {
  Value *slot = createSlot(builder, value->getType());
  builder.CreateStore(value, slot);
  return slot;
}

SmallVector<Passed> getArguments(CallBase &call) {
  SmallVector<Passed> arguments;
  for (unsigned index = 0; index < call.arg_size(); ++index)
    if (!call.paramHasAttr(index, Attribute::StructRet))
      arguments.push_back(
          {call.getArgOperand(index), call.getParamByValType(index)});
  return arguments;
}

Passed getResult(CallBase &call, IRBuilderBase &builder) {
  if (call.hasStructRetAttr())
    return {call.getArgOperand(0), call.getParamStructRetType(0)};
  if (call.getType()->isStructTy())
    return {spill(builder, &call), call.getType()};
  return {call.getType()->isVoidTy() ? nullptr : &call};
}

static Value *passScalar(IRBuilderBase &builder, Value *value,
                         const Argument &parameter, bool converts) {
  Type *from = value->getType();
  Type *to = parameter.getType();
  if (from == to)
    return parameter.hasByValAttr() ? nullptr : value;
  if (!converts)
    return nullptr;
  if (from->isFloatingPointTy() && to->isFloatingPointTy())
    return builder.CreateFPCast(value, to);
  bool isReference =
      parameter.getDereferenceableBytes() ==
      parameter.getParent()->getDataLayout().getTypeAllocSize(from);
  return isReference ? spill(builder, value) : nullptr;
}

CallInst *createCall(IRBuilderBase &builder, Function &callee,
                     ArrayRef<Passed> arguments, Value *result, bool converts) {
  const DataLayout &layout = callee.getDataLayout();
  SmallVector<Value *> values;
  if (callee.hasStructRetAttr())
    values.push_back(result);
  auto getNext = [&] {
    return values.size() < callee.arg_size() ? callee.getArg(values.size())
                                             : nullptr;
  };
  // An empty struct looks like a struct of one byte.
  bool hasSkipped = false;
  bool hasPassedByte = false;
  for (auto [value, pointee] : arguments) {
    Argument *next = getNext();
    uint64_t size =
        pointee ? layout.getTypeAllocSize(pointee).getFixedValue() : 0;
    if (!pointee) {
      values.push_back(next ? passScalar(builder, value, *next, converts)
                            : nullptr);
    } else if (next &&
               (next->getPassPointeeByValueCopySize(layout) == size ||
                (converts && next->getDereferenceableBytes() == size))) {
      values.push_back(value);
    } else if (size == 1 && (!next || !next->getType()->isIntegerTy(8) ||
                             next->hasAttribute(Attribute::NoUndef))) {
      hasSkipped = true;
    } else {
      hasPassedByte |= size == 1;
      for (uint64_t offset = 0; offset < size;) {
        next = getNext();
        if (!next || next->hasByValAttr() || size > 2 * eightByte)
          return nullptr;
        values.push_back(builder.CreateAlignedLoad(
            next->getType(),
            builder.CreateConstGEP1_64(builder.getInt8Ty(), value, offset),
            layout.getABITypeAlign(pointee)));
        offset += alignTo(layout.getTypeStoreSize(next->getType()), eightByte);
      }
    }
  }
  if (values.size() != callee.arg_size() || callee.isVarArg() ||
      is_contained(values, nullptr) || (hasSkipped && hasPassedByte))
    return nullptr;
  CallInst *call = builder.CreateCall(&callee, values);
  call->setAttributes(
      callee.getAttributes().removeFnAttributes(callee.getContext()));
  return call;
}

CallInst *redirectCall(CallBase &call, Function &callee, bool converts) {
  IRBuilder<> builder(&call);
  Type *wanted = call.getType();
  Type *given = callee.getReturnType();
  bool areReal =
      converts && wanted->isFloatingPointTy() && given->isFloatingPointTy();
  bool isRepacked = wanted != given && wanted->isStructTy();
  if (!isRepacked && (call.hasStructRetAttr() != callee.hasStructRetAttr() ||
                      (wanted != given && !areReal)))
    return nullptr;
  Value *slot = call.hasStructRetAttr() ? call.getArgOperand(0) : nullptr;
  if (isRepacked)
    slot = createSlot(builder, wanted);
  CallInst *made =
      createCall(builder, callee, getArguments(call), slot, converts);
  if (!made)
    return nullptr;
  Value *result = areReal ? builder.CreateFPCast(made, wanted) : made;
  if (isRepacked) {
    if (!given->isVoidTy())
      builder.CreateStore(made, slot);
    result = builder.CreateLoad(wanted, slot);
  }
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
  return made;
}

} // namespace gpurw
