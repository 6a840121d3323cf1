//===- Policy.h - What the user allows a rewrite to do ----------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_POLICY_H
#define GPU_REWRITE_PLAN_POLICY_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <optional>
#include <string>

namespace gpurw {

/// How far one kind of 64-bit type may be narrowed.
enum class Narrowing : uint8_t {
  Keep,
  /// Only the doubles that float code fell into.
  Promotions,
  /// Arithmetic only: memory layout and outside signatures stay.
  Compute,
  /// Buffers, fields and signatures too.
  Storage,
};

enum class MathPolicy : uint8_t {
  /// Library functions such as `expf`.
  Accurate,
  /// Intrinsics wherever they are right for the inputs that can reach them.
  Fast,
  /// Every intrinsic, and flush-to-zero.
  Fastest,
};

/// The values of the options, and of the config file's keys.
inline constexpr std::pair<llvm::StringRef, Narrowing> floatPolicies[] = {
    {"keep", Narrowing::Keep},
    {"promotions", Narrowing::Promotions},
    {"compute", Narrowing::Compute},
    {"storage", Narrowing::Storage}};
inline constexpr std::pair<llvm::StringRef, Narrowing> integerPolicies[] = {
    {"keep", Narrowing::Keep},
    {"compute", Narrowing::Compute},
    {"storage", Narrowing::Storage}};
inline constexpr std::pair<llvm::StringRef, MathPolicy> mathPolicies[] = {
    {"accurate", MathPolicy::Accurate},
    {"fast", MathPolicy::Fast},
    {"fastest", MathPolicy::Fastest}};

/// The parts of a policy that a command line or a config file names.
struct PolicyChoices {
  std::optional<Narrowing> floats;
  std::optional<Narrowing> integers;
  std::optional<MathPolicy> math;
  /// The card or architecture whose costs decide what pays.
  std::optional<std::string> card;
  bool force = false;

  bool operator==(const PolicyChoices &) const = default;

  /// These, with `others` in the gaps.
  PolicyChoices orElse(const PolicyChoices &others) const {
    return {floats ? floats : others.floats,
            integers ? integers : others.integers, math ? math : others.math,
            card ? card : others.card, force || others.force};
  }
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

  bool narrowsStorage() const {
    return rewrite &&
           (floats == Narrowing::Storage || integers == Narrowing::Storage);
  }
  bool flushesSubnormalsOnGpu() const {
    return rewrite && math == MathPolicy::Fastest;
  }
  bool flushesSubnormalsOnCpu() const {
    return rewrite && math != MathPolicy::Accurate;
  }
};

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_POLICY_H
