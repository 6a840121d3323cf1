//===- Widener.h - Does one instruction for many lanes ----------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TARGET_CPU_WIDENER_H
#define GPU_REWRITE_LIB_TARGET_CPU_WIDENER_H

#include "Shapes.h"
#include "llvm/IR/IRBuilder.h"

namespace gpurw {

/// Keeps for each value of the work-item function its counterpart: a vector if
/// it varies, a pair of lanes 0 and 1 if it is affine, and otherwise the scalar
/// of lane 0.
class Widener {
public:
  Widener(const Shapes &shapes, unsigned lanes, llvm::IRBuilderBase &builder)
      : shapes(shapes), lanes(lanes), builder(builder) {}

  /// Emits `instruction` for the lanes in `mask`. It is no phi or terminator.
  void emit(llvm::Instruction &instruction, llvm::Value *mask);

  /// Whether `instruction` may be emitted where no lane may be active.
  bool isSafeWithoutLanes(const llvm::Instruction &instruction) const;

  llvm::Value *get(llvm::Value *value) const {
    return counterparts.lookup_or(value, value);
  }
  void set(llvm::Value *value, llvm::Value *counterpart) {
    counterparts[value] = counterpart;
  }
  llvm::Type *getType(llvm::Value *value) const;

  /// `value` with an element for each lane, whatever its shape.
  llvm::Value *getVector(llvm::Value *value);

  /// `value` in the form that `like` has, which is no more regular.
  llvm::Value *getLike(llvm::Value *value, llvm::Value *like);

private:
  llvm::Type *widen(llvm::Type *type) const {
    return llvm::FixedVectorType::get(type, lanes);
  }
  bool isContiguous(llvm::Instruction &access) const;
  /// Lane 0 or 1 of a value that is not varying.
  llvm::Value *getLane(llvm::Value *value, unsigned lane);
  llvm::Value *getStride(llvm::Value *value);
  llvm::Value *makePair(llvm::function_ref<llvm::Value *(unsigned)> getOne);
  llvm::Value *emitLane(llvm::Instruction &instruction, unsigned lane);
  llvm::Value *emitScalar(llvm::Instruction &instruction);
  llvm::Value *emitVector(llvm::Instruction &instruction, llvm::Value *mask);
  llvm::Value *emitAccess(llvm::Instruction &access, llvm::Value *mask);
  bool isWidenable(const llvm::CallInst &call) const;
  llvm::Value *emitIntrinsic(llvm::CallInst &call);
  llvm::Value *emitForEachLane(llvm::Instruction &instruction,
                               llvm::Value *mask);

  const Shapes &shapes;
  unsigned lanes;
  llvm::IRBuilderBase &builder;
  llvm::DenseMap<llvm::Value *, llvm::Value *> counterparts;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TARGET_CPU_WIDENER_H
