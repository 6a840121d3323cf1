//===- Offsets.h - How far address arithmetic moves -------------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_OFFSETS_H
#define GPU_REWRITE_ANALYSIS_OFFSETS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace gpurw {

/// The byte offsets `offset + k * stride` from the start of an object.
struct Offsets {
  int64_t offset = 0;
  int64_t stride = 0;

  bool isOnSlots() const { return offset % 8 == 0 && stride % 8 == 0; }
  auto operator<=>(const Offsets &) const = default;
};

Offsets getDistance(mlir::LLVM::GEPOp gep, const mlir::DataLayout &layout);

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_OFFSETS_H
