//===- ExitTests.h - What decides whether a loop goes on --------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_ANALYSIS_HAZARDS_EXITTESTS_H
#define GPU_REWRITE_LIB_ANALYSIS_HAZARDS_EXITTESTS_H

#include "../MemoryObjects.h"

namespace gpurw {

/// The comparisons that decide, directly or through flags and calls, whether a
/// loop or a recursion goes on. The loop may be on the host.
class ExitTests {
public:
  ExitTests(const Program &program, const MemoryObjects &objects);

  bool contains(mlir::Operation *compare) const {
    return visited.contains(compare->getResult(0));
  }

private:
  void addConditionOf(mlir::Block *block);
  void addChoicesLeadingTo(mlir::Block *block);
  void addSources(mlir::Value value);
  void add(mlir::Value value);

  const Program &program;
  llvm::DenseSet<mlir::Value> visited;
  llvm::SmallVector<mlir::Value> work;
  /// Stores of integers, any of which may set a flag that a loop reads.
  llvm::SmallVector<mlir::LLVM::StoreOp> stores;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_ANALYSIS_HAZARDS_EXITTESTS_H
