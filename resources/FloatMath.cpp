//===- FloatMath.cpp - Float math for CPU kernels -------------------------===//
//
// These functions are inlined into a kernel and vectorised with it, so they are
// written for one lane and nearly without branches. They need FMA. Each is
// within 4 ulp over all inputs, and treats zeros, subnormals, infinities and
// NaN as C does. Arguments that would need a long reduction go to libm, one
// lane at a time.
//
// Each polynomial is a minimax fit for relative error over the interval that
// its comment gives, with coefficients rounded to float one at a time.
//
//===----------------------------------------------------------------------===//

#include "Polynomials.h"

#include <bit>
#include <cstdint>
#include <limits>

extern "C" {
float sinf(float);
float cosf(float);
float tanf(float);
float powf(float, float);
float atan2f(float, float);
}

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float log2OfE = 0x1.715476p0F;
constexpr float ln2 = 0x1.62e43p-1F;
constexpr float ln2Rest = -0x1.05c61p-29F;
constexpr float pi = 0x1.921fb6p1F;
constexpr float piRest = -0x1.777a5cp-24F;
constexpr float piLast = -0x1.ee59dap-49F;
constexpr uint32_t signBit = 0x80000000;
/// Adding this rounds to an integer, which then sits in the sum's low bits.
constexpr float rounder = 0x1.8p23F;
/// Up to here, three floats of pi reduce an angle well enough.
constexpr float largestReducedAngle = 0x1p17F;

float magnitude(float x) { return __builtin_fabsf(x); }
float withSignOf(float size, float sign) {
  return __builtin_copysignf(size, sign);
}
uint32_t toBits(float x) { return std::bit_cast<uint32_t>(x); }
float fromBits(uint32_t bits) { return std::bit_cast<float>(bits); }

/// x * 2^n for the n in `rounded`. Two steps reach subnormals and infinity.
float scale(float x, float rounded) {
  auto exponent = static_cast<int32_t>(toBits(rounded) - toBits(rounder));
  auto half = static_cast<uint32_t>(exponent >> 1);
  return x * fromBits((half + 127) << 23) *
         fromBits((static_cast<uint32_t>(exponent) - half + 127) << 23);
}

/// e^r for |r| <= ln(2) / 2.
float expNearZero(float r) {
  return polynomial(r, 1.0F, 0.999999702F, 0.499991477F, 0.166676506F,
                    0.0418981574F, 0.00828948338F);
}

/// e^r - 1 for |r| <= ln(2) / 2.
float expm1NearZero(float r) {
  return mulAdd(r * r,
                polynomial(r, 0.49999997F, 0.166665465F, 0.0416674353F,
                           0.00836625881F, 0.00138706458F),
                r);
}

/// x = n ln(2) + rest.
struct Octaves {
  explicit Octaves(float x) : rounded(mulAdd(x, log2OfE, rounder)) {
    float n = rounded - rounder;
    rest = mulAdd(n, -ln2Rest, mulAdd(n, -ln2, x));
  }
  float rounded;
  float rest;
};

/// e^x / 2, which is finite a little further than e^x is.
float halfExp(float x) {
  Octaves parts(limit(x, -100.0F, 90.0F));
  return scale(1 + expm1NearZero(parts.rest), parts.rounded - 1);
}

/// x = 2^exponent * (1 + fraction), with 1 + fraction in [sqrt(1/2), sqrt(2)).
struct Split {
  explicit Split(float x) {
    constexpr uint32_t rootOfHalf = 0x3f3504f3;
    bool isSubnormal = x < 0x1p-126F;
    uint32_t offset = toBits(isSubnormal ? x * 0x1p23F : x) - rootOfHalf;
    exponent = static_cast<float>(static_cast<int32_t>(offset) >> 23) -
               (isSubnormal ? 23.0F : 0.0F);
    fraction = fromBits((offset & 0x007fffff) + rootOfHalf) - 1;
  }
  /// ln(1 + fraction).
  float log() const {
    float f = fraction;
    return mulAdd(f * f,
                  polynomial(f, -0.499999911F, 0.333339483F, -0.250017822F,
                             0.19962135F, -0.165700629F, 0.149171442F,
                             -0.143100798F, 0.0873975307F),
                  f);
  }
  float exponent;
  float fraction;
};

/// x - turns * pi.
float reduceAngle(float x, float turns) {
  return mulAdd(turns, -piLast, mulAdd(turns, -piRest, mulAdd(turns, -pi, x)));
}

/// sin(r) for |r| <= 1.59.
float sinNearZero(float r) {
  float z = r * r;
  return mulAdd(r * z,
                polynomial(z, -0.166666582F, 0.00833303016F, -0.000198068417F,
                           2.59946614e-06F),
                r);
}

/// Never past 1, where a caller's `acos` or `sqrt(1 - s * s)` would be NaN.
float signedSin(float r, float rounded) {
  return fromBits(toBits(limit(sinNearZero(r), -1.0F, 1.0F)) ^
                  (toBits(rounded) << 31));
}

float sinOfModerate(float x) {
  float size = magnitude(x);
  float rounded = mulAdd(size, 1 / pi, rounder);
  float sine = signedSin(reduceAngle(size, rounded - rounder), rounded);
  return fromBits(toBits(sine) ^ (toBits(x) & signBit));
}

/// cos(x) = (-1)^n sin(x - (n - 1/2) pi).
float cosOfModerate(float x) {
  float rounded = mulAdd(magnitude(x), 1 / pi, 0.5F) + rounder;
  float cosine =
      signedSin(reduceAngle(magnitude(x), rounded - rounder - 0.5F), rounded);
  return magnitude(x) < 0x1p-12F ? 1 : cosine;
}

/// atan(small / large) for 0 <= small <= large.
float atanOfRatio(float small, float large) {
  float t = small / large;
  float z = t * t;
  return mulAdd(t * z,
                polynomial(z, -0.333331525F, 0.199937686F, -0.142110243F,
                           0.106658928F, -0.0755199343F, 0.0432094261F,
                           -0.0163665209F, 0.00292035984F),
                t);
}

/// The angle of (x, y) in the first quadrant.
float firstQuadrantAngle(float y, float x) {
  bool isSteep = y > x;
  float angle = atanOfRatio(isSteep ? x : y, isSteep ? y : x);
  return isSteep ? (pi / 2) - (angle - (piRest / 2)) : angle;
}

/// asin(size) up to 1/2, and beyond it acos(size) / 2.
float reducedAsin(float size) {
  bool isLarge = size > 0.5F;
  float z = isLarge ? mulAdd(size, -0.5F, 0.5F) : size * size;
  float s = isLarge ? __builtin_sqrtf(z) : size;
  return mulAdd(s * z,
                polynomial(z, 0.166667521F, 0.0749530941F, 0.0454691499F,
                           0.0241847783F, 0.0421583056F),
                s);
}

/// erfc(x) for x >= 0, as e^(-x^2) P(t) / (x + 2) with t = (x - 2) / (x + 2).
float erfcOfPositive(float x) {
  x = limit(x, 0.0F, 10.1F);
  float inverse = 1 / (x + 2);
  float rough = mulAdd(inverse, -4, 1.0F);
  // The rounding errors of x + 2 and of x * x would each cost several ulp.
  float t = mulAdd(inverse, mulAdd(rough, -x, mulAdd(rough + 1, -2, x)), rough);
  float p =
      polynomial(t, 1.02158272F, -0.68716085F, 0.279471397F, -0.0364368036F,
                 -0.0215023309F, 0.00643849093F, 0.00304255146F,
                 -0.000730645552F, -0.000529623299F, -4.54300862e-05F);
  float ratio = p * inverse;
  ratio = mulAdd(inverse, mulAdd(ratio, -x, mulAdd(ratio, -2, p)), ratio);
  float square = x * x;
  Octaves parts(-square);
  float rest = parts.rest - mulAdd(x, x, -square);
  return scale(mulAdd(ratio, expm1NearZero(rest), ratio), parts.rounded);
}

/// log2(x) for finite x > 0, to about 40 bits, by the series of atanh.
double wideLog2(float x) {
  Split parts(x);
  double s = parts.fraction / (2.0 + parts.fraction);
  double series = polynomial(s * s, 2.0, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9,
                             2.0 / 11, 2.0 / 13);
  return mulAdd(s * 0x1.71547652b82fep0, series, double{parts.exponent});
}

float exp2OfWide(double x) {
  x = limit(x, -160.0, 130.0);
  double n = __builtin_rint(x);
  return scale(
      1 + expm1NearZero(static_cast<float>((x - n) * 0x1.62e42fefa39efp-1)),
      static_cast<float>(n) + rounder);
}

} // namespace

// The CPU back end finds each function under `gpurw_` and its C name.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

float gpurw_expf(float x) {
  Octaves parts(limit(x, -104.0F, 89.0F));
  return scale(expNearZero(parts.rest), parts.rounded);
}

float gpurw_exp2f(float x) {
  x = limit(x, -151.0F, 129.0F);
  float rounded = x + rounder;
  return scale(expNearZero((x - (rounded - rounder)) * ln2), rounded);
}

float gpurw_exp10f(float x) { return exp2OfWide(x * 0x1.a934f0979a371p1); }

float gpurw_expm1f(float x) {
  Octaves parts(limit(x, -20.0F, 89.0F));
  // Halves keep 2^n finite at the top of the range.
  float half = scale(0.5F, parts.rounded);
  float rest = expm1NearZero(parts.rest);
  return magnitude(x) < 0x1p-25F ? x : 2 * mulAdd(half, rest, half - 0.5F);
}

float gpurw_logf(float x) {
  Split parts(x);
  return withLogLimits(mulAdd(parts.exponent, ln2, parts.log()), x);
}

float gpurw_log2f(float x) {
  Split parts(x);
  return withLogLimits(mulAdd(parts.log(), log2OfE, parts.exponent), x);
}

float gpurw_log10f(float x) {
  Split parts(x);
  return withLogLimits(
      mulAdd(parts.exponent, 0x1.344136p-2F, parts.log() * 0x1.bcb7b2p-2F), x);
}

float gpurw_log1pf(float x) {
  float sum = 1 + x;
  Split parts(sum);
  float lost = (x - (sum - 1)) / sum;
  float logarithm = mulAdd(parts.exponent, ln2, parts.log() + lost);
  return magnitude(x) < 0x1p-25F ? x : withLogLimits(logarithm, sum);
}

float gpurw_sinf(float x) {
  float sine = sinOfModerate(x);
  if (magnitude(x) > largestReducedAngle) [[unlikely]]
    return sinf(x);
  return sine;
}

float gpurw_cosf(float x) {
  float cosine = cosOfModerate(x);
  if (magnitude(x) > largestReducedAngle) [[unlikely]]
    return cosf(x);
  return cosine;
}

float gpurw_tanf(float x) {
  float tangent = sinOfModerate(x) / cosOfModerate(x);
  if (magnitude(x) > largestReducedAngle) [[unlikely]]
    return tanf(x);
  return tangent;
}

float gpurw_atanf(float x) {
  return withSignOf(firstQuadrantAngle(magnitude(x), 1), x);
}

float gpurw_atan2f(float y, float x) {
  float angle = firstQuadrantAngle(magnitude(y), magnitude(x));
  // Two zeros, two infinities, or a NaN.
  if (__builtin_isnan(angle)) [[unlikely]]
    return atan2f(y, x);
  return withSignOf(toBits(x) & signBit ? pi - (angle - piRest) : angle, y);
}

float gpurw_asinf(float x) {
  float angle = reducedAsin(magnitude(x));
  return withSignOf(
      magnitude(x) > 0.5F ? mulAdd(angle, -2, piRest / 2) + (pi / 2) : angle,
      x);
}

float gpurw_acosf(float x) {
  float angle = reducedAsin(magnitude(x));
  float nearEnds = x > 0 ? 2 * angle : mulAdd(angle, -2, piRest) + pi;
  return magnitude(x) > 0.5F ? nearEnds
                             : (pi / 2) - (withSignOf(angle, x) - (piRest / 2));
}

float gpurw_coshf(float x) {
  float half = halfExp(magnitude(x));
  return half + (0.25F / half);
}

float gpurw_sinhf(float x) {
  float z = x * x;
  float series = mulAdd(
      x * z, polynomial(z, 1.0F / 6, 1.0F / 120, 1.0F / 5040, 1.0F / 362880),
      x);
  float half = halfExp(magnitude(x));
  return withSignOf(magnitude(x) < 1 ? series : half - (0.25F / half), x);
}

float gpurw_tanhf(float x) {
  float grown = gpurw_expm1f(limit(2 * magnitude(x), 0.0F, 20.0F));
  return withSignOf(grown / (grown + 2), x);
}

float gpurw_erfcf(float x) {
  float tail = erfcOfPositive(magnitude(x));
  return x < 0 ? 2 - tail : tail;
}

float gpurw_erff(float x) {
  if (magnitude(x) < 1)
    return x * polynomial(x * x, 1.12837911F, -0.376122177F, 0.112789579F,
                          -0.0266604666F, 0.00482136663F, -0.000478937145F,
                          -2.77236177e-05F);
  return withSignOf(1 - erfcOfPositive(magnitude(x)), x);
}

float gpurw_powf(float x, float y) {
  float power = exp2OfWide(y * wideLog2(x));
  if (x > 0 && x < infinity && magnitude(y) < infinity) [[likely]]
    return power;
  return powf(x, y);
}

float gpurw_cbrtf(float x) {
  float root = withSignOf(exp2OfWide(wideLog2(magnitude(x)) * (1.0 / 3)), x);
  return x != 0 && magnitude(x) < infinity ? root : x;
}

float gpurw_hypotf(float x, float y) {
  auto length = static_cast<float>(
      __builtin_sqrt(mulAdd(double{x}, double{x}, double{y} * y)));
  return magnitude(x) == infinity || magnitude(y) == infinity ? infinity
                                                              : length;
}
}
// NOLINTEND(readability-identifier-naming)
