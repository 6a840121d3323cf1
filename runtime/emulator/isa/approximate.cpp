//===- approximate.cpp - A model of the approximate instructions ----------===//
//
// The hardware reduces its argument and interpolates in a table, so its error
// is a ripple over the reduced argument, and powers of two come out exact. The
// model adds such a ripple to the true value. With the final rounding it stays
// within the ISA's bound, which the comment on each function gives.
//
//===----------------------------------------------------------------------===//

#include "approximate.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace gpurw::emulator::approximate {

static std::uint64_t bits_of(double x) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &x, sizeof x);
  return bits;
}

static double from_bits(std::uint64_t bits) {
  double x = 0;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

/// A triangle wave from -1 to 1, over a fraction of 2^32. It is 0 at 0. The
/// prime number of periods keeps it from vanishing at other round arguments.
static double ripple(std::uint32_t fraction) {
  const auto phase = static_cast<std::int32_t>((fraction * 97) - (1U << 30));
  return 1 - (std::fabs(static_cast<double>(phase)) * 0x1p-30);
}

/// The ripple over the digits of `x`, which are none for 0 and infinity.
static double ripple_of(double x) { return ripple(bits_of(x) >> 20); }

/// Rounds to a multiple of `step`, a power of two, for `|x| < 2^51 step`.
static double to_grid(double x, double step) {
  const double shift = step * 0x1.8p52;
  return (x + shift) - shift;
}

/// 2 ulp.
float ex2(float x) {
  const double exact = std::exp2(static_cast<double>(x));
  if (!(std::fabs(x) < 256))
    return static_cast<float>(exact);
  const double error = ripple(static_cast<std::int64_t>(x * 0x1p32));
  return static_cast<float>(exact * (1 + (0x1.8p-25 * error)));
}

/// 2^-22: absolute between 1/2 and 2, so that results near 0 lose their digits,
/// and relative elsewhere.
float lg2(float x) {
  const double exact = std::log2(static_cast<double>(x));
  return static_cast<float>(
      to_grid(exact + (0x1.4p-24 * ripple_of(x)), 0x1p-23));
}

/// 2^-20.5 up to 2 pi and 2^-14.7 up to 100 pi, absolute. Those are the errors
/// of a float product with 1 / (2 pi) that is rounded toward zero, so that is
/// how the angle is reduced. The error keeps growing with the angle.
static float wave(float angle, double (*exact)(double)) {
  constexpr double turn = 6.283185307179586;
  const double product =
      std::fabs(double{angle}) * static_cast<float>(1 / turn);
  const double turns = from_bits(bits_of(product) & (~0ULL << 29));
  const double fraction = turns - std::floor(turns);
  if (std::isnan(fraction))
    return NAN;
  const double value = exact(fraction * turn);
  const double error = ripple(static_cast<std::uint64_t>(fraction * 0x1p32));
  return static_cast<float>(
      std::clamp(to_grid(value * (1 + (0x1p-23 * error)), 0x1p-24), -1.0, 1.0));
}

float sin(float x) {
  return std::copysign(1.0F, x) * wave(x, [](double y) { return std::sin(y); });
}

float cos(float x) {
  return wave(x, [](double y) { return std::cos(y); });
}

/// 2^-11, relative. A subnormal passes through, and large arguments give 1.
float tanh(float x) {
  const double exact = std::tanh(static_cast<double>(x));
  if (!std::isnormal(x) || std::fabs(x) > 8)
    return static_cast<float>(exact);
  return static_cast<float>(
      std::clamp(exact * (1 + (0x1.fp-12 * ripple_of(x))), -1.0, 1.0));
}

static double reciprocal(float x) {
  return (1 + (0x1.fp-26 * ripple_of(x))) / x;
}

/// 1 ulp.
float rcp(float x) { return static_cast<float>(reciprocal(x)); }

/// 2^-23, relative.
float sqrt(float x) {
  return static_cast<float>(std::sqrt(static_cast<double>(x)) *
                            (1 + (0x1.fp-25 * ripple_of(x))));
}

/// 2^-22.9, relative.
float rsqrt(float x) {
  return static_cast<float>((1 + (0x1.2p-24 * ripple_of(x))) /
                            std::sqrt(static_cast<double>(x)));
}

/// 2 ulp: the product with a reciprocal of 24 bits, whatever its exponent.
float div_full(float a, float b) {
  const double inverse = reciprocal(b);
  if (!std::isnormal(inverse))
    return static_cast<float>(a * inverse);
  return static_cast<float>(
      a * from_bits((bits_of(inverse) + (1U << 28)) & (~0ULL << 29)));
}

/// The same, but that the reciprocal of a divisor above 2^126 is zero.
float div(float a, float b) {
  return std::fabs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : div_full(a, b);
}

static double high_word(double x) {
  if (std::isnan(x))
    return from_bits(0x7fffffff00000000);
  return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0, x)
                                            : from_bits(bits_of(x) >> 32 << 32);
}

double rcp_seed(double x) { return high_word(1 / high_word(x)); }

double rsqrt_seed(double x) { return high_word(1 / std::sqrt(high_word(x))); }

} // namespace gpurw::emulator::approximate
