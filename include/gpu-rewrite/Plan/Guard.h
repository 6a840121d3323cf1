//===- Guard.h - The test that admits a 32-bit kernel -----------*- C++ -*-===//
//
// A guard is interval arithmetic over a kernel's integer expressions, put off
// until the launch, when the arguments and the shape are known.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_PLAN_GUARD_H
#define GPU_REWRITE_PLAN_GUARD_H

#include "llvm/ADT/ArrayRef.h"

#include <string>
#include <vector>

namespace gpurw {

struct GuardTerm {
  enum class Kind : uint8_t {
    Constant,
    /// An integer among the arguments. The guard fails if it is negative.
    Argument,
    /// `value` counts through x, y and z of the grid, and then of the block.
    LaunchSize,
    Add,
    Subtract,
    Multiply,
    /// Rounds down. The dividend is not negative, and the divisor is positive.
    Divide,
    Minimum,
    Maximum,
    /// Two to the power of `left`, which is not negative.
    PowerOfTwo,
    /// The guard fails unless `left <= right`.
    AtMost,
  };

  Kind kind = Kind::Constant;
  /// The numbers of earlier terms. For an argument, the number of its parameter
  /// and its width in bits.
  unsigned left = 0;
  unsigned right = 0;
  /// For an argument, its offset in bytes within a struct.
  int64_t value = 0;
  /// The guard fails unless the term fits `int`. Where this is false, that
  /// follows from the earlier terms.
  bool needsCheck = false;

  bool operator==(const GuardTerm &) const = default;
  bool isLeaf() const { return kind <= Kind::LaunchSize; }
};

struct Guard {
  std::string kernel;
  /// Otherwise the kernel makes the test itself.
  bool isOnHost = false;
  /// Since each term fits `int` or fails the guard, 64 bits compute the next.
  std::vector<GuardTerm> terms{};
  /// The test in words, for reports.
  std::string description{};

  /// The copy of the kernel that runs when the guard holds.
  std::string getTwinName() const { return kernel + "__i32"; }
};

/// Spells out what `terms` test. `names` are those of the parameters.
std::string describeGuard(llvm::ArrayRef<GuardTerm> terms,
                          llvm::ArrayRef<std::string> names);

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_GUARD_H
