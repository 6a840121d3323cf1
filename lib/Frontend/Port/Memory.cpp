//===- Memory.cpp - The memory of the evaluator ---------------------------===//

#include "Memory.h"
#include "llvm/IR/GlobalValue.h"

using namespace llvm;

namespace gpurw {

static constexpr uint64_t mostEvaluatorBytes = 256 << 20;

static uint32_t getOffset(uint64_t address) {
  return static_cast<uint32_t>(address);
}

uint64_t EvaluatorMemory::allocate(uint64_t size, bool isUnknown) {
  if (size > mostEvaluatorBytes - allocated)
    return 0;
  allocated += size;
  objects.push_back({std::vector<uint8_t>(size), BitVector(size, isUnknown)});
  return objects.size() << 32;
}

EvaluatorMemory::Object *EvaluatorMemory::find(uint64_t address,
                                               uint64_t size) {
  uint64_t number = (address >> 32) - 1;
  return number < objects.size() && size <= mostEvaluatorBytes &&
                 getOffset(address) + size <= objects[number].bytes.size()
             ? &objects[number]
             : nullptr;
}

Constant *EvaluatorMemory::toPointer(uint64_t address, Type *type) {
  return ConstantExpr::getIntToPtr(
      ConstantInt::get(Type::getInt64Ty(type->getContext()), address), type);
}

uint64_t EvaluatorMemory::toAddress(const Constant *pointer) {
  auto *number = isa<ConstantExpr>(pointer)
                     ? dyn_cast<ConstantInt>(pointer->getOperand(0))
                     : nullptr;
  return number ? number->getZExtValue() : 0;
}

std::optional<std::vector<uint8_t>> EvaluatorMemory::read(uint64_t address,
                                                          uint64_t size) {
  Object *object = find(address, size);
  uint32_t offset = getOffset(address);
  if (!object || object->isUnknown.find_first_in(offset, offset + size) >= 0)
    return std::nullopt;
  return ArrayRef(object->bytes).slice(offset, size).vec();
}

bool EvaluatorMemory::write(uint64_t address, ArrayRef<uint8_t> bytes) {
  Object *object = find(address, bytes.size());
  if (!object || !object->isWritable)
    return false;
  uint32_t offset = getOffset(address);
  llvm::copy(bytes, object->bytes.begin() + offset);
  object->isUnknown.reset(offset, offset + bytes.size());
  return true;
}

bool EvaluatorMemory::copy(uint64_t to, uint64_t from, uint64_t size) {
  std::optional<std::vector<uint8_t>> bytes = read(from, size);
  return size == 0 || (bytes && write(to, *bytes));
}

bool EvaluatorMemory::fill(uint64_t address, uint8_t byte, uint64_t size) {
  return size == 0 || (find(address, size) &&
                       write(address, std::vector<uint8_t>(size, byte)));
}

SmallVector<std::pair<Type *, uint64_t>>
EvaluatorMemory::getMembers(Type *type) const {
  SmallVector<std::pair<Type *, uint64_t>> members;
  if (auto *record = dyn_cast<StructType>(type)) {
    for (auto [member, offset] :
         zip(record->elements(),
             layout.getStructLayout(record)->getMemberOffsets()))
      members.emplace_back(member, offset);
  } else if (type->isArrayTy() || type->isVectorTy()) {
    Type *element = type->getContainedType(0);
    uint64_t count = type->isArrayTy()
                         ? type->getArrayNumElements()
                         : cast<FixedVectorType>(type)->getNumElements();
    for (uint64_t index = 0; index < count; ++index)
      members.emplace_back(element, index * layout.getTypeAllocSize(element));
  }
  return members;
}

Constant *EvaluatorMemory::load(uint64_t address, Type *type,
                                bool namesGlobals) {
  if (type->isAggregateType() || type->isVectorTy()) {
    SmallVector<Constant *> parts;
    for (auto [member, offset] : getMembers(type))
      if (!parts.emplace_back(load(address + offset, member, namesGlobals)))
        return nullptr;
    if (type->isVectorTy())
      return ConstantVector::get(parts);
    return type->isArrayTy()
               ? ConstantArray::get(cast<ArrayType>(type), parts)
               : ConstantStruct::get(cast<StructType>(type), parts);
  }
  std::optional<std::vector<uint8_t>> bytes =
      read(address, layout.getTypeStoreSize(type));
  if (!bytes)
    return nullptr;
  APInt bits(8 * bytes->size(), 0);
  LoadIntFromMemory(bits, bytes->data(), bytes->size());
  bits = bits.trunc(layout.getTypeSizeInBits(type));
  if (type->isIntegerTy())
    return ConstantInt::get(type, bits);
  if (type->isFloatingPointTy())
    return ConstantFP::get(type, APFloat(type->getFltSemantics(), bits));
  if (!namesGlobals || bits.isZero())
    return toPointer(bits.getZExtValue(), type);
  Object *target = find(bits.getZExtValue());
  if (!target || !target->global)
    return nullptr;
  return ConstantExpr::getPointerCast(
      ConstantExpr::getGetElementPtr(
          Type::getInt8Ty(type->getContext()),
          const_cast<GlobalValue *>(target->global),
          ConstantInt::get(type->getContext(), bits.getLoBits(32))),
      type);
}

bool EvaluatorMemory::store(uint64_t address, const Constant &value) {
  Type *type = value.getType();
  uint64_t size = layout.getTypeStoreSize(type);
  if (value.isNullValue() || isa<UndefValue>(value))
    return fill(address, 0, size);
  if (type->isAggregateType() || type->isVectorTy())
    return all_of(enumerate(getMembers(type)), [&](auto member) {
      Constant *part = value.getAggregateElement(member.index());
      return part && store(address + member.value().second, *part);
    });
  APInt bits(64, toAddress(&value));
  if (auto *integer = dyn_cast<ConstantInt>(&value))
    bits = integer->getValue();
  else if (auto *real = dyn_cast<ConstantFP>(&value))
    bits = real->getValue().bitcastToAPInt();
  else if (bits.isZero())
    return false;
  std::vector<uint8_t> bytes(size);
  StoreIntToMemory(bits.zext(8 * size), bytes.data(), size);
  return write(address, bytes);
}

} // namespace gpurw
