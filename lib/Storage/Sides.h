//===- Sides.h - What is the device's, and what the host's ------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_STORAGE_SIDES_H
#define GPU_REWRITE_LIB_STORAGE_SIDES_H

#include "gpu-rewrite/Storage/Program.h"
#include "llvm/ADT/DenseSet.h"

namespace gpurw::storage {

struct Sides {
  explicit Sides(const Program &program);

  /// By function. One may run on both.
  std::vector<bool> runsOnDevice;
  std::vector<bool> runsOnHost;
  /// Whether it may run many times.
  std::vector<bool> repeats;
  /// The groups of wide numbers that the device stores.
  llvm::DenseSet<Shape> deviceGroups;
};

using FunctionTest = llvm::function_ref<bool(FunctionId)>;

/// Marks the `roots` and what they call, short of those that are `closed`.
std::vector<bool> findCalled(const Program &program, FunctionTest roots,
                             FunctionTest closed = nullptr);
/// The group behind all the pointers of `shape`.
Shape findElement(const Shapes &shapes, Shape shape);
/// The groups of wide numbers that `shape` reaches.
std::vector<Shape> findNumbers(const Shapes &shapes, Shape shape, Depth depth);

} // namespace gpurw::storage

#endif // GPU_REWRITE_LIB_STORAGE_SIDES_H
