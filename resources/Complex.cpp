//===- Complex.cpp - What std::complex calls, for kernels -----------------===//
//
// Code built for the host leaves complex arithmetic to libm and to the
// compiler's runtime, which no device has. These bodies are linked into
// kernels before the analyses run, so that they are narrowed like the user's
// own code.
//
// Division, multiplication and `cabs` treat infinities as annex G of the C
// standard asks. The other functions are for finite arguments.
//
//===----------------------------------------------------------------------===//

#include <cmath>

namespace {

template <class Real> struct Parts {
  Real re;
  Real im;

  bool isInfinite() const { return std::isinf(re) || std::isinf(im); }
  bool isLost() const { return std::isnan(re) && std::isnan(im); }

  /// An infinite number as a finite one that points the same way.
  Parts direction() const {
    return {std::copysign(Real(std::isinf(re)), re),
            std::copysign(Real(std::isinf(im)), im)};
  }
  Parts withoutNaN() const {
    return {std::isnan(re) ? 0 : re, std::isnan(im) ? 0 : im};
  }
  Parts conjugate() const { return {re, -im}; }
  Parts scaled(Real factor) const { return {factor * re, factor * im}; }
};

template <class Real> Parts<Real> times(Parts<Real> a, Parts<Real> b) {
  return {(a.re * b.re) - (a.im * b.im), (a.re * b.im) + (a.im * b.re)};
}

template <class Real> Parts<Real> multiply(Parts<Real> a, Parts<Real> b) {
  Parts<Real> product = times(a, b);
  if (!product.isLost() || !(a.isInfinite() || b.isInfinite()))
    return product;
  auto tame = [](Parts<Real> z) {
    return z.isInfinite() ? z.direction() : z.withoutNaN();
  };
  return times(tame(a), tame(b)).scaled(INFINITY);
}

/// Smith's method, which never squares the divisor and so stays in range.
template <class Real> Parts<Real> divide(Parts<Real> a, Parts<Real> b) {
  bool isSteep = std::abs(b.im) > std::abs(b.re);
  Parts<Real> top = isSteep ? Parts<Real>{a.im, -a.re} : a;
  Parts<Real> bottom = isSteep ? Parts<Real>{b.im, -b.re} : b;
  Real slope = bottom.im / bottom.re;
  Real size = bottom.re + (bottom.im * slope);
  Parts<Real> quotient{(top.re + (top.im * slope)) / size,
                       (top.im - (top.re * slope)) / size};
  if (!quotient.isLost())
    return quotient;
  if (b.re == 0 && b.im == 0)
    return a.scaled(std::copysign(Real(INFINITY), b.re));
  if (a.isInfinite() && !b.isInfinite())
    return times(a.direction(), b.conjugate()).scaled(INFINITY);
  if (b.isInfinite() && !a.isInfinite())
    return times(a, b.direction().conjugate()).scaled(0);
  return quotient;
}

template <class Real> Parts<Real> exponential(Parts<Real> z) {
  return Parts<Real>{std::cos(z.im), std::sin(z.im)}.scaled(std::exp(z.re));
}

template <class Real> Parts<Real> logarithm(Parts<Real> z) {
  return {std::log(std::hypot(z.re, z.im)), std::atan2(z.im, z.re)};
}

template <class Real> Parts<Real> root(Parts<Real> z) {
  Real large = std::sqrt((std::hypot(z.re, z.im) + std::abs(z.re)) / 2);
  Real small = large == 0 ? 0 : std::abs(z.im) / (2 * large);
  return {z.re >= 0 ? large : small,
          std::copysign(z.re >= 0 ? small : large, z.im)};
}

template <class Real>
Parts<Real> power(Parts<Real> base, Parts<Real> exponent) {
  if (base.re == 0 && base.im == 0)
    return {Real(exponent.re == 0 && exponent.im == 0), 0};
  return exponential(times(exponent, logarithm(base)));
}

template <class Real> Parts<Real> hyperbolicSine(Parts<Real> z) {
  return {std::sinh(z.re) * std::cos(z.im), std::cosh(z.re) * std::sin(z.im)};
}

template <class Real> Parts<Real> hyperbolicCosine(Parts<Real> z) {
  return {std::cosh(z.re) * std::cos(z.im), std::sinh(z.re) * std::sin(z.im)};
}

template <class Real> Parts<Real> cosine(Parts<Real> z) {
  return hyperbolicCosine(Parts<Real>{-z.im, z.re});
}

/// Kahan's form. Far from the imaginary axis the result is 1 to any precision.
template <class Real> Parts<Real> hyperbolicTangent(Parts<Real> z) {
  Real t = std::tan(z.im);
  Real s = std::sinh(std::fmin(std::fmax(z.re, Real(-20)), Real(20)));
  Real beta = 1 + (t * t);
  Real size = 1 + (beta * s * s);
  Real decay = std::exp(-2 * std::fmax(std::abs(z.re) - 20, Real(0)));
  return {beta * s * std::sqrt(1 + (s * s)) / size, t / size * decay};
}

// The inverse functions are those of Kahan's "Branch cuts for complex
// elementary functions", which take the side of a cut from the sign of a zero.
template <class Real> Parts<Real> arcSine(Parts<Real> z) {
  Parts<Real> a = root(Parts<Real>{1 - z.re, -z.im});
  Parts<Real> b = root(Parts<Real>{1 + z.re, z.im});
  return {std::atan2(z.re, times(a, b).re),
          std::asinh(times(a.conjugate(), b).im)};
}

template <class Real> Parts<Real> arcCosine(Parts<Real> z) {
  Parts<Real> a = root(Parts<Real>{1 - z.re, -z.im});
  Parts<Real> b = root(Parts<Real>{1 + z.re, z.im});
  return {2 * std::atan2(a.re, b.re), std::asinh(times(b.conjugate(), a).im)};
}

template <class Real> Parts<Real> areaCosine(Parts<Real> z) {
  Parts<Real> angle = arcCosine(z);
  return {std::abs(angle.im), std::copysign(angle.re, z.im)};
}

template <class Real> Parts<Real> areaTangent(Parts<Real> z) {
  Real x = std::abs(z.re);
  Real distance = std::hypot(1 - x, z.im);
  return {std::copysign(std::log1p(4 * x / distance / distance) / 4, z.re),
          std::atan2(2 * z.im, ((1 - x) * (1 + x)) - (z.im * z.im)) / 2};
}

/// `f(iz) / i`, which takes a circular function to its hyperbolic one and back.
template <class Real, Parts<Real> (*Function)(Parts<Real>)>
Parts<Real> turned(Parts<Real> z) {
  Parts<Real> result = Function({-z.im, z.re});
  return {result.im, -result.re};
}

} // namespace

// On x86-64, a struct of two reals is passed and returned as a complex number
// is. NOLINTBEGIN: these names and their types are the C library's.
#define GPURW_UNARY(mode, name, ...)                                           \
  Complex##mode name(Complex##mode z) { return pack(__VA_ARGS__(unpack(z))); }
#define GPURW_DEFINE_COMPLEX(Real, suffix, mode)                               \
  struct Complex##mode {                                                       \
    Real re;                                                                   \
    Real im;                                                                   \
  };                                                                           \
  static Parts<Real> unpack(Complex##mode z) { return {z.re, z.im}; }          \
  static Complex##mode pack(Parts<Real> z) { return {z.re, z.im}; }            \
  extern "C" {                                                                 \
  Complex##mode __mul##mode##3(Real a, Real b, Real c, Real d) {               \
    return pack(multiply<Real>({a, b}, {c, d}));                               \
  }                                                                            \
  Complex##mode __div##mode##3(Real a, Real b, Real c, Real d) {               \
    return pack(divide<Real>({a, b}, {c, d}));                                 \
  }                                                                            \
  Real cabs##suffix(Complex##mode z) { return std::hypot(z.re, z.im); }        \
  Real carg##suffix(Complex##mode z) { return std::atan2(z.im, z.re); }        \
  GPURW_UNARY(mode, cexp##suffix, exponential)                                 \
  GPURW_UNARY(mode, clog##suffix, logarithm)                                   \
  GPURW_UNARY(mode, csqrt##suffix, root)                                       \
  GPURW_UNARY(mode, csin##suffix, turned<Real, hyperbolicSine>)                \
  GPURW_UNARY(mode, ccos##suffix, cosine)                                      \
  GPURW_UNARY(mode, ctan##suffix, turned<Real, hyperbolicTangent>)             \
  GPURW_UNARY(mode, csinh##suffix, hyperbolicSine)                             \
  GPURW_UNARY(mode, ccosh##suffix, hyperbolicCosine)                           \
  GPURW_UNARY(mode, ctanh##suffix, hyperbolicTangent)                          \
  GPURW_UNARY(mode, casin##suffix, arcSine)                                    \
  GPURW_UNARY(mode, cacos##suffix, arcCosine)                                  \
  GPURW_UNARY(mode, catan##suffix, turned<Real, areaTangent>)                  \
  GPURW_UNARY(mode, casinh##suffix, turned<Real, arcSine>)                     \
  GPURW_UNARY(mode, cacosh##suffix, areaCosine)                                \
  GPURW_UNARY(mode, catanh##suffix, areaTangent)                               \
  Complex##mode cpow##suffix(Complex##mode z, Complex##mode w) {               \
    return pack(power(unpack(z), unpack(w)));                                  \
  }                                                                            \
  }

GPURW_DEFINE_COMPLEX(double, , dc)
GPURW_DEFINE_COMPLEX(float, f, sc)
// NOLINTEND
