//===- MathBounds.cpp - Math functions over intervals ---------------------===//

#include "gpu-rewrite/Numerics/MathTable.h"

#include <algorithm>
#include <cmath>

using namespace llvm;

namespace gpurw {

using enum MathFamily;

static Interval evaluatePower(Interval base, Interval exponent) {
  if (exponent.isPoint() && std::fmod(exponent.lo, 2) == 0)
    base = abs(base);
  if (base.lo < 0)
    return {};
  Interval power = exponent * Interval{std::log(base.lo), std::log(base.hi)};
  // Minus zero to a negative odd power is minus infinity.
  if (base.lo == 0 && exponent.lo < 0)
    return {};
  return {std::exp(power.lo), std::exp(power.hi)};
}

Interval evaluate(const MathFunction &function, ArrayRef<Interval> arguments) {
  Interval x = arguments.front();
  Interval y = arguments.back();
  if (function.increasing) {
    // Below its domain a function gives NaN, which intervals do not describe.
    double lo = function.increasing(x.lo);
    double hi = function.increasing(x.hi);
    return {std::isnan(lo) ? function.range.lo : lo,
            std::isnan(hi) ? function.range.hi : hi};
  }
  switch (function.family) {
  case Absolute:
    return arguments.size() == 1 ? abs(x) : join(x, -x);
  case Minimum:
    return {std::min(x.lo, y.lo), std::min(x.hi, y.hi)};
  case Maximum:
    return {std::max(x.lo, y.lo), std::max(x.hi, y.hi)};
  case MultiplyAdd:
    return x * arguments[1] + y;
  case Power:
    return evaluatePower(x, y);
  case Step: // A remainder is smaller than its divisor.
    return arguments.size() == 2 ? join(y, -y) : function.range;
  case Scale:
    return x * Interval{std::exp2(y.lo), std::exp2(y.hi)};
  default:
    return function.range;
  }
}

} // namespace gpurw
