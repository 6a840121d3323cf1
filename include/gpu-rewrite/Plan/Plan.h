//===- Plan.h - The decisions that both appliers carry out ------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_PLAN_H
#define GPU_REWRITE_PLAN_PLAN_H

#include "gpu-rewrite/Plan/Site.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace gpurw {

/// The question that a decision answers about its place.
enum class Aspect : uint8_t {
  /// Does this double become a float?
  Float,
  /// Does this 64-bit integer become a 32-bit one?
  Integer,
  /// Does this float function become something cheaper than the library's?
  Math,
};

enum class Outcome : uint8_t {
  Narrowed,
  Kept,
  /// Narrowing would be right, but this applier cannot do it.
  Refused,
};

enum class Ground : uint8_t { Proven, Assumed };

/// Each rule has an entry under the same name in docs/rules.md.
enum class Rule : uint8_t {
  NarrowFloat,
  NarrowInteger,
  FastMath,
  SmallPower,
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
};

llvm::StringRef getRuleName(Rule rule);

/// The 32-bit types that hold every value of an integer place exactly.
struct IntegerFit {
  bool asSigned = false;
  bool asUnsigned = false;

  bool any() const { return asSigned || asUnsigned; }
  IntegerFit operator&(IntegerFit other) const {
    return {asSigned && other.asSigned, asUnsigned && other.asUnsigned};
  }
};

struct Decision {
  Place place;
  Aspect aspect = Aspect::Float;
  Outcome outcome = Outcome::Kept;
  Rule rule = Rule::Unprofitable;
  Ground ground = Ground::Proven;
  std::string reason;
  SourcePosition position;
  /// False for variables, parameters and the like, which only carry values.
  bool isOperation = false;
  /// False where only a library's code, such as Thrust's, leads to the place.
  bool isInUserCode = true;
  /// For a narrowed integer.
  IntegerFit fit;
  /// For `Rule::SmallPower`.
  int exponent = 0;

  bool isNarrowed() const { return outcome == Outcome::Narrowed; }
};

class Plan {
public:
  void add(Decision decision);

  const Decision *find(Place place, Aspect aspect) const;

  /// Returns the decision if it narrows `place`, and null otherwise.
  const Decision *findNarrowed(Place place, Aspect aspect) const;

  /// Returns a decision that holds for every copy of `site`, if all of them
  /// are narrowed in the same way.
  std::optional<Decision> findNarrowedSite(SiteId site, Aspect aspect) const;

  const std::vector<Decision> &getDecisions() const { return decisions; }

private:
  std::vector<Decision> decisions;
  std::map<std::pair<Aspect, Place>, size_t> index;
};

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_PLAN_H
