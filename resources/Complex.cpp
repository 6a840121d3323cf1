//===- Complex.cpp - What std::complex calls, for kernels -----------------===//
//
// Code built for the host leaves complex arithmetic to libm and to the
// compiler's runtime, which no device has. These bodies are linked into array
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

template <class Real> Parts<Real> sine(Parts<Real> z) {
  Parts<Real> turned = hyperbolicSine(Parts<Real>{-z.im, z.re});
  return {turned.im, -turned.re};
}

template <class Real> Parts<Real> cosine(Parts<Real> z) {
  return hyperbolicCosine(Parts<Real>{-z.im, z.re});
}

} // namespace

// On x86-64, a struct of two reals is passed and returned as a complex number
// is. NOLINTBEGIN: these names and their types are the C library's.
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
  Complex##mode cexp##suffix(Complex##mode z) {                                \
    return pack(exponential(unpack(z)));                                       \
  }                                                                            \
  Complex##mode clog##suffix(Complex##mode z) {                                \
    return pack(logarithm(unpack(z)));                                         \
  }                                                                            \
  Complex##mode csqrt##suffix(Complex##mode z) {                               \
    return pack(root(unpack(z)));                                              \
  }                                                                            \
  Complex##mode csin##suffix(Complex##mode z) {                                \
    return pack(sine(unpack(z)));                                              \
  }                                                                            \
  Complex##mode ccos##suffix(Complex##mode z) {                                \
    return pack(cosine(unpack(z)));                                            \
  }                                                                            \
  Complex##mode csinh##suffix(Complex##mode z) {                               \
    return pack(hyperbolicSine(unpack(z)));                                    \
  }                                                                            \
  Complex##mode ccosh##suffix(Complex##mode z) {                               \
    return pack(hyperbolicCosine(unpack(z)));                                  \
  }                                                                            \
  Complex##mode cpow##suffix(Complex##mode z, Complex##mode w) {               \
    return pack(power(unpack(z), unpack(w)));                                  \
  }                                                                            \
  }

GPURW_DEFINE_COMPLEX(double, , dc)
GPURW_DEFINE_COMPLEX(float, f, sc)
// NOLINTEND
