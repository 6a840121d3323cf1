//===- Plan.h - The decisions that both appliers carry out ------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_PLAN_H
#define GPU_REWRITE_PLAN_PLAN_H

#include "gpu-rewrite/Plan/Facts.h"
#include "gpu-rewrite/Plan/Guard.h"
#include "gpu-rewrite/Plan/Rules.h"
#include "llvm/ADT/StringRef.h"

#include "gpu-rewrite/Plan/Buffers.h"
#include "llvm/ADT/STLFunctionalExtras.h"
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

enum class Ground : uint8_t {
  Proven,
  /// Tested at each launch, with the original to fall back on.
  Guarded,
  /// It rests on the sizes of unknown values, or on the user's word.
  Assumed,
};

/// One function on the way from a kernel, and the place in it that leads on.
struct CallStep {
  std::string function;
  SourcePosition position;

  auto operator<=>(const CallStep &) const = default;
};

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
  /// Begins in the kernel, and ends at `position`.
  std::vector<CallStep> callPath;
  /// The symbol of the kernel.
  std::string kernel;
  /// False for variables, parameters and the like, which only carry values.
  bool isOperation = false;
  bool isVariable = false;
  /// False where only a library's code, such as Thrust's, leads to the place.
  bool isInUserCode = true;
  /// For a narrowed integer.
  IntegerFit fit;
  /// For `Rule::SmallPower`.
  int exponent = 0;
  /// Where a numerical rule found the hazard that keeps this place.
  SourcePosition origin;
  /// The estimated part of the kernel's arithmetic that float would save here.
  double gain = 0;

  bool isNarrowed() const { return outcome == Outcome::Narrowed; }
};

/// Something to know about a kernel, which decides nothing.
struct Advice {
  Rule rule;
  std::string text;
  SourcePosition position;
  std::string kernel;
};

/// An operation that a shadow run watches.
struct ShadowSite {
  enum class Kind : uint8_t { Operation, Result, Branch, Integer };

  Kind kind;
  SourcePosition position;
};

class Plan {
public:
  /// Replaces an earlier decision about the same place and aspect.
  void add(Decision decision);

  const Decision *find(Place place, Aspect aspect) const;

  /// Calls `move` for each position in the source.
  void movePositions(llvm::function_ref<void(SourcePosition &)> move);
  /// Returns the decision if it narrows `place`, and null otherwise.
  const Decision *findNarrowed(Place place, Aspect aspect) const;

  const std::vector<Decision> &getDecisions() const { return decisions; }

  std::vector<Guard> guards;
  std::vector<Advice> advice;
  /// Only under `--float=storage`.
  std::vector<HeldValue> held;
  /// On request: for each line, those that compute its operands.
  std::map<SourcePosition, std::set<SourcePosition>> feeders;

private:
  std::vector<Decision> decisions;
  std::map<std::pair<Aspect, Place>, size_t> index;
};

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_PLAN_H
