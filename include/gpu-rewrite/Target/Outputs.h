//===- Outputs.h - The memory that a kernel writes --------------*- C++ -*-===//

#ifndef GPU_REWRITE_TARGET_OUTPUTS_H
#define GPU_REWRITE_TARGET_OUTPUTS_H

#include "gpu-rewrite/Plan/Facts.h"
#include "llvm/IR/Function.h"

namespace gpurw {

struct KernelOutputs {
  /// The lines of a description for the probe: see runtime/probe/probe.h. A
  /// label is a name, a tab, and for each run of numbers in an element its
  /// offset, kind, size, count and group.
  std::string lines;
  /// Whether the kernel also writes where no parameter or variable leads, or
  /// values of no single type.
  bool hasHiddenOutputs = false;
};

/// `kernel` is simplified. With `hasClosure`, its first parameter points to its
/// arguments. The probe knows a variable by its symbol and `unit`.
KernelOutputs describeOutputs(llvm::Function &kernel, const SourceFacts &facts,
                              bool hasClosure, llvm::StringRef unit);

} // namespace gpurw

#endif // GPU_REWRITE_TARGET_OUTPUTS_H
