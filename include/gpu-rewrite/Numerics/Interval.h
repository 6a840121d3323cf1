//===- Interval.h - Closed intervals of real numbers ------------*- C++ -*-===//

#ifndef GPU_REWRITE_NUMERICS_INTERVAL_H
#define GPU_REWRITE_NUMERICS_INTERVAL_H

#include <limits>

namespace gpurw {

/// Bounds on a value that is not NaN. The ends are computed in double and
/// rounded to nearest, so they may be off by rounding error: use an interval
/// for questions of domain and magnitude, never for exactness.
struct Interval {
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  double lo = -infinity;
  double hi = infinity;

  static Interval point(double value);

  bool isPoint() const { return lo == hi; }
  bool isWithin(double low, double high) const {
    return lo >= low && hi <= high;
  }
  bool operator==(const Interval &) const = default;
};

Interval join(Interval a, Interval b);
/// The common part, or `a` if there is none.
Interval clamp(Interval a, Interval bounds);
Interval abs(Interval a);
Interval square(Interval a);
Interval operator-(Interval a);
Interval operator+(Interval a, Interval b);
Interval operator-(Interval a, Interval b);
Interval operator*(Interval a, Interval b);
Interval operator/(Interval a, Interval b);

} // namespace gpurw

#endif // GPU_REWRITE_NUMERICS_INTERVAL_H
