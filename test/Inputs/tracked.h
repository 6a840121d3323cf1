// A number with a bound on how far float arithmetic can be from it. Each operation passes on the
// error of its operands, and adds what IEEE 754 or NVIDIA's tables allow for itself.
#pragma once
#include <cmath>

namespace tracked {

constexpr long double half_ulp = 0x1p-24L;

struct real {
  long double value = 0, error = 0;
  real() = default;
  real(long double value, long double error) : value(value), error(error) {}
  real(float exact) : value(exact) {}
  real(int exact) : value(exact) {}
  real(double rounded) : value(rounded), error(half_ulp * std::fabs(rounded)) {}
};

/// `ulps` count from the correctly rounded result.
inline real round(long double value, long double error, long double ulps = 0) {
  return {value, error + (2 * ulps + 1) * half_ulp * (fabsl(value) + error) + 0x1p-149L};
}

template <class F> real monotonic(F f, real x, long double ulps) {
  const long double y = f(x.value);
  return round(y, fmaxl(fabsl(f(x.value - x.error) - y), fabsl(f(x.value + x.error) - y)), ulps);
}

inline real operator-(real a) { return {-a.value, a.error}; }
inline real operator+(real a, real b) { return round(a.value + b.value, a.error + b.error); }
inline real operator-(real a, real b) { return a + -b; }
inline real operator*(real a, real b) {
  return round(a.value * b.value, fabsl(a.value) * b.error + fabsl(b.value) * a.error + a.error * b.error);
}
inline real operator/(real a, real b) {
  const long double quotient = a.value / b.value, least = fmaxl(fabsl(b.value) - b.error, 0);
  return round(quotient, (a.error + fabsl(quotient) * b.error) / least, 2);
}
inline real fabs(real x) { return {fabsl(x.value), x.error}; }
inline real fmin(real a, real b) { return {fminl(a.value, b.value), fmaxl(a.error, b.error)}; }
inline real fmax(real a, real b) { return {fmaxl(a.value, b.value), fmaxl(a.error, b.error)}; }
inline real sqrt(real x) { return monotonic(sqrtl, x, 1); }
inline real exp(real x) { return monotonic(expl, x, 2 + 1.173L * (fabsl(x.value) + x.error)); }
inline real log(real x) { return monotonic(logl, x, 3); }
inline real tanh(real x) { return monotonic(tanhl, x, 2); }
inline real atan(real x) { return monotonic(atanl, x, 2); }
inline real erf(real x) { return monotonic(erfl, x, 2); }
inline real sin(real x) { return round(sinl(x.value), x.error + 3.6e-7L, 2); }
inline real cos(real x) { return round(cosl(x.value), x.error + 4.2e-7L, 2); }
inline real hypot(real a, real b) { return round(hypotl(a.value, b.value), a.error + b.error, 3); }
inline real pow(real x, int) {
  const real square = x * x;
  return round(square.value, square.error, 4);
}

/// A running total has to keep its accuracy, so adding to it costs only a double's rounding.
inline void accumulate(real &total, real term) {
  total.value += term.value;
  total.error += term.error + 0x1p-53L * fabsl(total.value);
}

inline bool admits(real want, double got) {
  want = round(want.value, want.error);
  return fabsl(got - want.value) <= want.error;
}

} // namespace tracked
