//===- Interval.cpp - Closed intervals of real numbers --------------------===//

#include "gpu-rewrite/Numerics/Interval.h"

#include <algorithm>
#include <cmath>

namespace gpurw {

/// A NaN end comes from infinities that cancel, and bounds nothing.
static Interval fromEnds(double lo, double hi) {
  return {std::isnan(lo) ? -Interval::infinity : lo,
          std::isnan(hi) ? Interval::infinity : hi};
}

Interval Interval::point(double value) { return fromEnds(value, value); }

Interval join(Interval a, Interval b) {
  return {std::min(a.lo, b.lo), std::max(a.hi, b.hi)};
}

Interval clamp(Interval a, Interval bounds) {
  Interval common{std::max(a.lo, bounds.lo), std::min(a.hi, bounds.hi)};
  return common.lo <= common.hi ? common : a;
}

Interval abs(Interval a) {
  if (a.lo >= 0)
    return a;
  return a.hi <= 0 ? -a : Interval{0, std::max(-a.lo, a.hi)};
}

Interval square(Interval a) { return abs(a) * abs(a); }

Interval operator-(Interval a) { return {-a.hi, -a.lo}; }

Interval operator+(Interval a, Interval b) {
  return fromEnds(a.lo + b.lo, a.hi + b.hi);
}

Interval operator-(Interval a, Interval b) { return a + -b; }

Interval operator*(Interval a, Interval b) {
  // Zero times an infinite end is the limit of zero times large numbers.
  auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  auto [lo, hi] = std::minmax({times(a.lo, b.lo), times(a.lo, b.hi),
                               times(a.hi, b.lo), times(a.hi, b.hi)});
  return {lo, hi};
}

Interval operator/(Interval a, Interval b) {
  if (a.isPoint() && b.isPoint() && b.lo != 0)
    return Interval::point(a.lo / b.lo);
  // A divisor that may be zero may be either zero, so the sign is unknown.
  if (b.lo <= 0 && b.hi >= 0)
    return {};
  return a * Interval{1 / b.hi, 1 / b.lo};
}

} // namespace gpurw
