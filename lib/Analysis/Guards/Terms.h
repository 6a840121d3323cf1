//===- Terms.h - Formulas over a launch's arguments -------------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_GUARDS_TERMS_H
#define GPU_REWRITE_ANALYSIS_GUARDS_TERMS_H

#include "gpu-rewrite/Plan/Guard.h"

#include <array>
#include <deque>
#include <map>

namespace gpurw {

/// A formula, and at once the condition that it and all its parts fit `int`.
struct Term {
  GuardTerm step{};
  const Term *left = nullptr;
  const Term *right = nullptr;
  /// Only asks that both parts hold, and has no value.
  bool isConjunction = false;
  /// Bounds on the value in every launch where the condition holds.
  int64_t least = 0;
  int64_t most = 0;
  /// The values in two imagined launches: many threads with small arguments,
  /// and few threads with larger ones.
  std::array<int64_t, 2> samples{};
  /// Whether the condition holds in those. A hash's multiplier fails there, and
  /// would only send every real launch to the 64-bit kernel.
  bool isPlausible = true;

  bool isConstant() const {
    return !isConjunction && step.kind == GuardTerm::Kind::Constant;
  }
};

/// Makes terms, simplifying them and sharing equal ones.
class Terms {
public:
  const Term *getConstant(int64_t value);
  const Term *getArgument(unsigned parameter, int64_t offset, unsigned width);
  const Term *getLaunchSize(unsigned index);

  const Term *add(const Term *a, const Term *b);
  const Term *add(const Term *a, int64_t b) { return add(a, getConstant(b)); }
  const Term *subtract(const Term *a, const Term *b);
  const Term *negate(const Term *a) { return subtract(getConstant(0), a); }
  const Term *multiply(const Term *a, const Term *b);
  /// Takes a negative dividend for 0, and a divisor below 1 for 1.
  const Term *divide(const Term *a, const Term *b);
  const Term *min(const Term *a, const Term *b);
  const Term *max(const Term *a, const Term *b);
  const Term *powerOfTwo(const Term *a);

  /// In these conditions, null is one that always holds.
  const Term *atMost(const Term *a, const Term *b);
  const Term *isNotNegative(const Term *a) { return atMost(getConstant(0), a); }
  const Term *all(std::initializer_list<const Term *> conditions);

  /// The steps that test `conditions`, each after its parts.
  static std::vector<GuardTerm>
  flatten(llvm::ArrayRef<const Term *> conditions);

private:
  const Term *make(GuardTerm::Kind kind, const Term *a, const Term *b);
  const Term *intern(Term term);

  std::deque<Term> storage;
  std::map<
      std::tuple<int, const Term *, const Term *, int64_t, unsigned, unsigned>,
      const Term *>
      index;
};

inline bool isPlausible(const Term *condition) {
  return !condition || condition->isPlausible;
}

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_GUARDS_TERMS_H
