//===- DoubleMath.cpp - Double math for CPU kernels -----------------------===//
//
// So that a value which a rule keeps wide does not cost its kernel the vectors.
// The methods are those of FloatMath.cpp. Each function is within 3 ulp, and
// each polynomial interpolates at Chebyshev nodes.
//
//===----------------------------------------------------------------------===//

#include "Polynomials.h"

#include <bit>
#include <cstdint>

extern "C" {
double sin(double);
double cos(double);
}

namespace {

constexpr double ln2 = 0x1.62e42fefa39efp-1;
constexpr double ln2Rest = 0x1.abc9e3b39803fp-56;
constexpr double pi = 0x1.921fb54442d18p1;
constexpr double piRest = 0x1.1a62633145c07p-53;
constexpr double piLast = -0x1.f1976b7ed8fbcp-109;
constexpr uint64_t signBit = uint64_t{1} << 63;
/// Adding this rounds to an integer, which then sits in the sum's low bits.
constexpr double rounder = 0x1.8p52;
constexpr double largestReducedAngle = 0x1p30;

uint64_t toBits(double x) { return std::bit_cast<uint64_t>(x); }
double fromBits(uint64_t bits) { return std::bit_cast<double>(bits); }

/// 2^n for a whole n within the range of normal numbers.
double powerOfTwo(double n) {
  return fromBits(toBits(n + (rounder + 1023)) << 52);
}

/// (-1)^n sin(x - turns * pi), for the n in `rounded`.
double reducedSin(double x, double turns, double rounded) {
  double r =
      mulAdd(turns, -piLast, mulAdd(turns, -piRest, mulAdd(turns, -pi, x)));
  double z = r * r;
  double series = polynomial(z, -0x1.5555555555555p-3, 0x1.1111111111107p-7,
                             -0x1.a01a01a018aa4p-13, 0x1.71de3a5456157p-19,
                             -0x1.ae6455a19c839p-26, 0x1.61240148670ffp-33,
                             -0x1.ae5132b2ff2f8p-41, 0x1.89a3c52cec84dp-49);
  return fromBits(toBits(limit(mulAdd(r * z, series, r), -1.0, 1.0)) ^
                  (toBits(rounded) << 63));
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): `gpurw_` and the C name.
extern "C" {

double gpurw_exp(double x) {
  x = limit(x, -746.0, 710.0);
  double n = mulAdd(x, 1 / ln2, rounder) - rounder;
  double r = mulAdd(n, -ln2Rest, mulAdd(n, -ln2, x));
  double series = polynomial(r, 0x1.0000000000001p-1, 0x1.5555555555556p-3,
                             0x1.5555555553d56p-5, 0x1.11111111109afp-7,
                             0x1.6c16c17890eb4p-10, 0x1.a01a01a7c73c0p-13,
                             0x1.a019b8f9792eep-16, 0x1.71de0da24602dp-19,
                             0x1.28919ccaf9211p-22, 0x1.af38c67fbb53ep-26);
  double half = mulAdd(n, 0.5, rounder) - rounder;
  return (1 + mulAdd(r * r, series, r)) * powerOfTwo(half) *
         powerOfTwo(n - half);
}

/// ln(1 + f) = 2 atanh(s), with s = f / (2 + f) and 2 s = f - s f.
double gpurw_log(double x) {
  constexpr uint64_t rootOfHalf = 0x3fe6a09e667f3bcd;
  bool isSubnormal = x < 0x1p-1022;
  uint64_t bits =
      toBits(isSubnormal ? x * 0x1p52 : x) + (toBits(1.0) - rootOfHalf);
  double exponent = fromBits((bits >> 52) | toBits(rounder)) -
                    (rounder + (isSubnormal ? 1075.0 : 1023.0));
  double f = fromBits((bits & 0x000fffffffffffff) + rootOfHalf) - 1;
  double s = f / (2 + f);
  double z = s * s;
  double series = polynomial(z, 0x1.5555555555558p-1, 0x1.99999999952bfp-2,
                             0x1.2492492df5266p-2, 0x1.c71c62e0922bcp-3,
                             0x1.7462b61242bb4p-3, 0x1.39fe31c77715cp-3,
                             0x1.2b5a8aca255fdp-3);
  double small = mulAdd(s, mulAdd(z, series, -f), exponent * ln2Rest);
  return withLogLimits(mulAdd(exponent, ln2, small + f), x);
}

double gpurw_sin(double x) {
  double size = __builtin_fabs(x);
  double rounded = mulAdd(size, 1 / pi, rounder);
  double sine = fromBits(toBits(reducedSin(size, rounded - rounder, rounded)) ^
                         (toBits(x) & signBit));
  if (size > largestReducedAngle) [[unlikely]]
    return sin(x);
  return sine;
}

double gpurw_cos(double x) {
  double size = __builtin_fabs(x);
  double rounded = mulAdd(size, 1 / pi, 0.5) + rounder;
  double cosine = reducedSin(size, rounded - rounder - 0.5, rounded);
  if (size > largestReducedAngle) [[unlikely]]
    return cos(x);
  return size < 0x1p-27 ? 1 : cosine;
}
}
// NOLINTEND(readability-identifier-naming)
