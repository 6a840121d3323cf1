//===- Shapes.h - How values and control differ between lanes ---*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TARGET_CPU_SHAPES_H
#define GPU_REWRITE_LIB_TARGET_CPU_SHAPES_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace gpurw {

/// How a value changes from one lane to the next.
struct Shape {
  /// The constant difference, in bytes for a pointer. Zero for a value that all
  /// lanes share, and nothing for any other.
  std::optional<int64_t> stride;
  /// Whether the difference, though no constant, is the same for all lanes.
  bool isAffine = false;

  bool isUniform() const { return stride == 0; }
  bool isVarying() const { return !stride && !isAffine; }
  bool operator==(const Shape &) const = default;
};

/// Analyses a work-item function `(closure, column, row)` whose loops are in
/// LLVM's simplified and loop-closed forms.
class Shapes {
public:
  explicit Shapes(llvm::Function &item);

  /// Why the function cannot be vectorised. Empty if it can.
  llvm::StringRef findObstacle() const;

  Shape get(const llvm::Value *value) const;

  /// Each block comes after all that lead to it other than by a back edge, and
  /// the blocks of a loop are together, with its latch last.
  llvm::ArrayRef<llvm::BasicBlock *> getOrder() const { return order; }
  const llvm::LoopInfo &getLoops() const { return loops; }

  /// An earlier block that always runs with the same lanes as `block`, or null.
  llvm::BasicBlock *findBlockWithSameLanes(llvm::BasicBlock *block) const;

  /// An earlier block whose lanes reach `block` all together or not at all, or
  /// null.
  llvm::BasicBlock *findBlockWithAllLanes(llvm::BasicBlock *block) const;

  /// Whether all lanes that enter `loop` go round it equally often.
  bool staysTogether(const llvm::Loop *loop) const;

private:
  void addInOrder(const llvm::Loop *loop,
                  llvm::ArrayRef<llvm::BasicBlock *> all);
  llvm::ArrayRef<llvm::BasicBlock *>
  getRegionBefore(llvm::BasicBlock *block) const;
  bool areExclusive(llvm::BasicBlock *a, llvm::BasicBlock *b) const;
  bool leavesLanesAt(llvm::BasicBlock *barrier, llvm::BasicBlock *from,
                     llvm::BasicBlock *to) const;
  bool delaysWrites(llvm::BasicBlock *barrier) const;
  bool diverges(const llvm::BasicBlock *block) const;
  Shape evaluate(llvm::PHINode &phi) const;
  Shape evaluate(llvm::Instruction &instruction) const;

  llvm::Function &item;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  std::vector<llvm::BasicBlock *> order;
  llvm::DenseMap<const llvm::BasicBlock *, size_t> position;
  llvm::DenseMap<const llvm::Value *, Shape> shapes;
};

/// Whether `instruction` is only a hint to the optimiser, and may be dropped.
bool isHint(const llvm::Instruction &instruction);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TARGET_CPU_SHAPES_H
