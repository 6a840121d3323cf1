//===- Contexts.cpp - Named ways to rewrite a call graph ------------------===//

#include "gpu-rewrite/Plan/Contexts.h"

namespace gpurw {

ContextPolicy ContextPolicy::within(const ContextPolicy &outer) const {
  return {floats ? floats : outer.floats, integers ? integers : outer.integers,
          math ? math : outer.math, force ? force : outer.force,
          isSkipped || outer.isSkipped};
}

Policy ContextPolicy::applyTo(Policy policy) const {
  policy.floats = floats.value_or(policy.floats);
  policy.integers = integers.value_or(policy.integers);
  policy.math = math.value_or(policy.math);
  return policy;
}

/// A choice is an octal digit, and 0 if it is not made.
template <class T> static unsigned toDigit(std::optional<T> choice) {
  return choice ? 1 + static_cast<unsigned>(*choice) : 0;
}

template <class T> static std::optional<T> fromDigit(unsigned digits) {
  return digits % 8 == 0 ? std::nullopt
                         : std::optional(static_cast<T>((digits % 8) - 1));
}

unsigned ContextPolicy::toLine() const {
  return toDigit(floats) | toDigit(integers) << 3 | toDigit(math) << 6 |
         toDigit(force) << 9 | (isSkipped ? 2U : 1U) << 12;
}

ContextPolicy ContextPolicy::fromLine(unsigned line) {
  return {fromDigit<Narrowing>(line), fromDigit<Narrowing>(line >> 3),
          fromDigit<MathPolicy>(line >> 6), fromDigit<bool>(line >> 9),
          line >> 12 == 2};
}

} // namespace gpurw
