//===- ArrayKernel.h - A kernel of the array library ------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_ARRAYKERNEL_H
#define GPU_REWRITE_PLAN_ARRAYKERNEL_H

#include <cstdint>
#include <string>

namespace gpurw {

/// A function `void(const void *closure, size_t column, size_t row)` that does
/// one work-item.
struct ArrayKernel {
  std::string item;
  /// What the compiled kernel is called.
  std::string name;
  uint64_t closureSize = 0;
  uint64_t closureAlignment = 1;
  /// Whether each row is a group, whose items share memory and barriers.
  bool hasGroups = false;
};

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_ARRAYKERNEL_H
