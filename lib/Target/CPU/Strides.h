//===- Strides.h - Accesses whose stride is data ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TARGET_CPU_STRIDES_H
#define GPU_REWRITE_LIB_TARGET_CPU_STRIDES_H

#include "llvm/IR/IRBuilder.h"

namespace gpurw {

/// Evenly spaced addresses, of which `mask` selects at least one.
struct StridedAccess {
  llvm::FixedVectorType *type;
  llvm::Value *first;
  /// In bytes.
  llvm::Value *stride;
  llvm::Value *mask;
  llvm::Align alignment;
};

/// Each tests the stride, and takes one vector access if the elements are
/// neighbours.
llvm::Value *emitStridedLoad(llvm::IRBuilderBase &builder,
                             const StridedAccess &access);
void emitStridedStore(llvm::IRBuilderBase &builder, const StridedAccess &access,
                      llvm::Value *stored);

/// Emits `body` for each set bit of `mask`, which has at least one.
void emitForEachSetLane(llvm::IRBuilderBase &builder, llvm::Value *mask,
                        llvm::function_ref<void(llvm::Value *lane)> body);

/// Stack memory for a vector, whose elements are then reached by number.
llvm::Value *addBuffer(llvm::IRBuilderBase &builder, llvm::Type *vector);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TARGET_CPU_STRIDES_H
