//===- Policy.h - What the user allows a rewrite to do ----------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_POLICY_H
#define GPU_REWRITE_PLAN_POLICY_H

#include <cstdint>

namespace gpurw {

/// How far one kind of 64-bit type may be narrowed.
enum class Narrowing : uint8_t {
  Keep,
  /// Only the doubles that float code fell into.
  Promotions,
  /// Arithmetic only: memory layout and outside signatures stay.
  Compute,
};

enum class MathPolicy : uint8_t {
  /// Library functions such as `expf`.
  Accurate,
  /// Intrinsics wherever they are right for the inputs that can reach them.
  Fast,
  /// Every intrinsic, and flush-to-zero.
  Fastest,
};

struct Policy {
  /// False under `--no-rewrite`.
  bool rewrite = true;
  Narrowing floats = Narrowing::Compute;
  Narrowing integers = Narrowing::Compute;
  MathPolicy math = MathPolicy::Fast;
  /// Narrow floats despite the cost model and the numerical rules, short of
  /// breaking bit-level code.
  bool force = false;

  bool flushesSubnormalsOnGpu() const {
    return rewrite && math == MathPolicy::Fastest;
  }
  bool flushesSubnormalsOnCpu() const {
    return rewrite && math != MathPolicy::Accurate;
  }
};

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_POLICY_H
