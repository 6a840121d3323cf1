//===- Slots.cpp - The values that come from the host ---------------------===//

#include "Slots.h"
#include "Offsets.h"
#include "gpu-rewrite/Plan/Conventions.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace gpurw {

static constexpr unsigned longestArray = 32;

static bool isOnlyRead(Value pointer) {
  return llvm::all_of(pointer.getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<LLVM::GEPOp, LLVM::AddrSpaceCastOp>(user))
      return isOnlyRead(user->getResult(0));
    return isa<LLVM::LoadOp>(user) ||
           (isa<LLVM::MemcpyOp>(user) && use.getOperandNumber() == 1);
  });
}

Slots::Slots(const Program &program, bool hasClosure)
    : layout(program.getModule()) {
  for (Program::Function kernel : program.getKernels())
    for (BlockArgument parameter : kernel.getArguments())
      if (unsigned index = parameter.getArgNumber();
          (kernel.getArgAttr(index, LLVM::LLVMDialect::getByValAttrName()) ||
           (hasClosure && index == 0)) &&
          isOnlyRead(parameter))
        records.insert(parameter);
}

static bool isZero(llvm::PointerUnion<IntegerAttr, Value> index) {
  auto constant = dyn_cast<IntegerAttr>(index);
  return constant ? constant.getValue().isZero()
                  : matchPattern(cast<Value>(index), m_Zero());
}

static Slot getSlot(BlockArgument parameter) {
  return {cast<Program::Function>(parameter.getOwner()->getParentOp())
              .getName()
              .str(),
          static_cast<int>(parameter.getArgNumber())};
}

SmallVector<Slot, 1> Slots::findAt(Value pointer) const {
  if (records.contains(pointer))
    return {getSlot(cast<BlockArgument>(pointer))};
  if (auto global = pointer.getDefiningOp<LLVM::AddressOfOp>())
    return {{global.getGlobalName().str(), Slot::contents}};
  if (auto conversion = pointer.getDefiningOp<LLVM::AddrSpaceCastOp>())
    return findAt(conversion.getArg());
  auto gep = pointer.getDefiningOp<LLVM::GEPOp>();
  if (!gep)
    return {};

  Offsets distance = getDistance(gep, layout);
  int64_t count = 1;
  if (distance.stride != 0) {
    auto array = dyn_cast<LLVM::LLVMArrayType>(gep.getElemType());
    if (!array || gep.getIndices().size() != 2 || distance.offset != 0 ||
        !isZero(gep.getIndices()[0]) || array.getNumElements() > longestArray)
      return {};
    count = static_cast<int64_t>(array.getNumElements());
  }
  SmallVector<Slot, 1> slots;
  for (const Slot &base : findAt(gep.getBase()))
    for (int64_t index = 0; index < count; ++index)
      slots.emplace_back(base).offset +=
          distance.offset + (index * distance.stride);
  if (slots.size() > longestArray)
    slots.clear();
  return slots;
}

SmallVector<Slot, 1> Slots::find(Value value) const {
  if (auto parameter = dyn_cast<BlockArgument>(value)) {
    Block *block = parameter.getOwner();
    if (block->isEntryBlock() &&
        block->getParentOp()->hasAttr(kernelAttribute) &&
        !records.contains(value))
      return {getSlot(parameter)};
  } else if (auto load = value.getDefiningOp<LLVM::LoadOp>()) {
    return findAt(load.getAddr());
  } else if (auto global = value.getDefiningOp<LLVM::AddressOfOp>()) {
    return {{global.getGlobalName().str(), Slot::address}};
  }
  return {};
}

} // namespace gpurw
