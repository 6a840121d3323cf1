//===- Slots.h - The values that come from the host -------------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_SLOTS_H
#define GPU_REWRITE_ANALYSIS_SLOTS_H

#include "gpu-rewrite/Analysis/Program.h"
#include "gpu-rewrite/Plan/Facts.h"

namespace gpurw {

class Slots {
public:
  Slots(const Program &program, bool hasClosure);

  /// The slots that `value` may be read from: one, or for an element of a small
  /// array, all of the array's. None unless it is a parameter of a kernel, a
  /// member of one that nothing writes to, or a device variable or its address.
  llvm::SmallVector<Slot, 1> find(mlir::Value value) const;

private:
  llvm::SmallVector<Slot, 1> findAt(mlir::Value pointer) const;

  mlir::DataLayout layout;
  /// The parameters that point to arguments which stay as they were passed.
  llvm::DenseSet<mlir::Value> records;
};

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_SLOTS_H
