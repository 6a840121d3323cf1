//===- Rules.h - The rules and their names ----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_RULES_H
#define GPU_REWRITE_PLAN_RULES_H

#include "llvm/ADT/StringRef.h"

namespace gpurw {

/// Each rule has an entry under the same name in docs/rules.md.
enum class Rule : uint8_t {
  NarrowFloat,
  NarrowComment,
  NarrowInteger,
  GuardedInteger,
  FastMath,
  SmallPower,
  Reciprocal,
  ReciprocalRoot,
  BitPattern,
  KeepComment,
  RunningTotal,
  Convergence,
  Magnitude,
  Cancellation,
  ExactInteger,
  OpaqueUse,
  Unprofitable,
  IntegerRange,
  IntrinsicDomain,
  Tie,
  Uneditable,
  Policy,
  Promotion,
  Deliberate,
  WideInteger,
  AssumedRange,
  UniformDouble,
  MemoryBound,
  NarrowStorage,
  Escape,
  HostUse,
  ByteCount,
  PrecisionSwitch,
  FloatPair,
};

inline constexpr unsigned ruleCount =
    static_cast<unsigned>(Rule::FloatPair) + 1;

llvm::StringRef getRuleName(Rule rule);
/// One sentence, for reports that are read away from the manual.
llvm::StringRef getRuleSummary(Rule rule);

/// Whether `rule` guards results, as opposed to speed or the user's wishes.
inline bool isNumerical(Rule rule) {
  return rule == Rule::BitPattern ||
         (rule >= Rule::RunningTotal && rule <= Rule::OpaqueUse);
}

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_RULES_H
