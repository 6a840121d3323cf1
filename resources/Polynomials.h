//===- Polynomials.h - What the inline math functions share -----*- C++ -*-===//

#ifndef GPU_REWRITE_RESOURCES_POLYNOMIALS_H
#define GPU_REWRITE_RESOURCES_POLYNOMIALS_H

inline float mulAdd(float a, float b, float c) {
  return __builtin_fmaf(a, b, c);
}
inline double mulAdd(double a, double b, double c) {
  return __builtin_fma(a, b, c);
}

/// Lets NaN through, unlike `fmin` and `fmax`.
template <class Real> Real limit(Real x, Real lo, Real hi) {
  x = lo > x ? lo : x;
  return hi < x ? hi : x;
}

/// Horner's rule, lowest coefficient first.
template <class Real, class... Rest>
Real polynomial(Real x, Real first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0)
    return first;
  else
    return mulAdd(polynomial(x, rest...), x, first);
}

/// Replaces `logarithm` where `x` is zero, negative, infinite or NaN.
template <class Real> Real withLogLimits(Real logarithm, Real x) {
  constexpr Real endless = __builtin_inff();
  Real outside = x == 0 ? -endless : __builtin_nanf("");
  logarithm = x == endless ? x : logarithm;
  return x > 0 ? logarithm : outside;
}

#endif // GPU_REWRITE_RESOURCES_POLYNOMIALS_H
