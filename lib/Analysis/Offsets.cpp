//===- Offsets.cpp - How far address arithmetic moves ---------------------===//

#include "Offsets.h"

#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;

namespace gpurw {

Offsets getDistance(LLVM::GEPOp gep, const DataLayout &layout) {
  Offsets distance;
  Type type = gep.getElemType();
  for (auto [level, index] : llvm::enumerate(gep.getIndices())) {
    auto constant = dyn_cast<IntegerAttr>(index);
    if (!constant)
      matchPattern(cast<Value>(index), m_Constant(&constant));
    if (auto record = dyn_cast<LLVM::LLVMStructType>(type);
        record && level > 0) {
      uint64_t offset = 0;
      for (Type field : record.getBody().take_front(constant.getInt() + 1)) {
        if (!record.isPacked())
          offset = llvm::alignTo(offset, layout.getTypeABIAlignment(field));
        type = field;
        offset += layout.getTypeSize(field);
      }
      distance.offset +=
          static_cast<int64_t>(offset - layout.getTypeSize(type));
      continue;
    }
    if (auto array = dyn_cast<LLVM::LLVMArrayType>(type); array && level > 0)
      type = array.getElementType();
    else if (level > 0)
      return {0, 1};
    auto size = static_cast<int64_t>(layout.getTypeSize(type).getFixedValue());
    if (constant && constant.getValue().isSignedIntN(32))
      distance.offset += constant.getValue().getSExtValue() * size;
    else
      distance.stride = std::gcd(distance.stride, size);
  }
  return distance;
}

} // namespace gpurw
