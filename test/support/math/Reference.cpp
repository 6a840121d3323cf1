//===- Reference.cpp - Expected values, from MPFR -------------------------===//

#include "Cases.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

#include <bit>
#include <cmath>
#include <functional>
#include <mpfr.h>

using namespace llvm;

namespace gpurw {
namespace {

class Big {
public:
  Big(double value = 0) {
    mpfr_init2(number, 192);
    mpfr_set_d(number, value, MPFR_RNDN);
  }
  Big(const Big &other) : Big() { mpfr_set(number, other.number, MPFR_RNDN); }
  Big &operator=(Big other) {
    mpfr_swap(number, other.number);
    return *this;
  }
  ~Big() { mpfr_clear(number); }

  template <typename Function, typename... Operands>
  static Big of(Function function, const Operands &...operands) {
    Big result;
    function(result.number, operands.number..., MPFR_RNDN);
    return result;
  }

  mpfr_t number;
};

using Unary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
using Binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

} // namespace

static Big operator+(const Big &a, const Big &b) {
  return Big::of(mpfr_add, a, b);
}
static Big operator*(const Big &a, const Big &b) {
  return Big::of(mpfr_mul, a, b);
}
static Big operator/(const Big &a, const Big &b) {
  return Big::of(mpfr_div, a, b);
}

static Big normcdf(const Big &x) {
  return Big::of(mpfr_erfc, x / Big::of(mpfr_sqrt, Big(2)) * -1) / 2;
}

/// Finds the x with `rising(x) == y`, by halving over all doubles and then past
/// their last place. `low` and `high` are the function's limits.
static Big invert(const std::function<Big(const Big &)> &rising, double y,
                  double low, double high) {
  if (std::isnan(y) || y <= low || y >= high)
    return y == low || y == high
               ? std::copysign(INFINITY, y - ((low + high) / 2))
               : NAN;
  auto isBelow = [&](const Big &x) {
    return mpfr_cmp_d(rising(x).number, y) < 0;
  };
  if (y == (low + high) / 2)
    return 0.0;
  double sign = isBelow(0.0) ? 1 : -1;
  auto near = std::bit_cast<uint64_t>(0.0);
  auto far = std::bit_cast<uint64_t>(40.0);
  while (far - near > 1) {
    uint64_t middle = near + ((far - near) / 2);
    (isBelow(sign * std::bit_cast<double>(middle)) == (sign > 0) ? near : far) =
        middle;
  }
  Big inner = sign * std::bit_cast<double>(near);
  Big outer = sign * std::bit_cast<double>(far);
  return isBelow((inner + outer) / 2) == (sign > 0) ? outer : inner;
}

static Big erfcx(double x) {
  if (!(x > 1e4))
    return Big::of(mpfr_exp, Big(x) * x) * Big::of(mpfr_erfc, Big(x));
  Big step = Big(-0.5) / x / x;
  return (1 + (step * (1 + (step * 3)))) / x /
         Big::of(mpfr_sqrt, Big::of(mpfr_acos, Big(-1)));
}

static Big sumBesselI(int order, double x) {
  if (!(std::abs(x) < 800))
    return order == 0 ? std::abs(x) * INFINITY : x * INFINITY;
  Big term = order == 0 ? Big(1) : Big(x) / 2;
  Big sum = term;
  for (int k = 1; k < 40 + (2 * std::abs(x)); ++k)
    sum = sum + (term = term * x * x / (4.0 * k * (k + order)));
  return sum;
}

static std::optional<Big> computeSimple(StringRef name,
                                        const Arguments &arguments) {
  static const StringMap<Unary> unary{{"acos", mpfr_acos},
                                      {"acosh", mpfr_acosh},
                                      {"asin", mpfr_asin},
                                      {"asinh", mpfr_asinh},
                                      {"atan", mpfr_atan},
                                      {"atanh", mpfr_atanh},
                                      {"cbrt", mpfr_cbrt},
                                      {"ceil", mpfr_rint_ceil},
                                      {"cos", mpfr_cos},
                                      {"cosh", mpfr_cosh},
                                      {"cospi", mpfr_cospi},
                                      {"erf", mpfr_erf},
                                      {"erfc", mpfr_erfc},
                                      {"exp", mpfr_exp},
                                      {"exp10", mpfr_exp10},
                                      {"exp2", mpfr_exp2},
                                      {"expm1", mpfr_expm1},
                                      {"fabs", mpfr_abs},
                                      {"floor", mpfr_rint_floor},
                                      {"j0", mpfr_j0},
                                      {"j1", mpfr_j1},
                                      {"llrint", mpfr_rint},
                                      {"llround", mpfr_rint_round},
                                      {"log", mpfr_log},
                                      {"log10", mpfr_log10},
                                      {"log1p", mpfr_log1p},
                                      {"log2", mpfr_log2},
                                      {"modf.first", mpfr_rint_trunc},
                                      {"nearbyint", mpfr_rint},
                                      {"rint", mpfr_rint},
                                      {"round", mpfr_rint_round},
                                      {"sin", mpfr_sin},
                                      {"sincos.first", mpfr_sin},
                                      {"sincos.second", mpfr_cos},
                                      {"sincospi.first", mpfr_sinpi},
                                      {"sincospi.second", mpfr_cospi},
                                      {"sinh", mpfr_sinh},
                                      {"sinpi", mpfr_sinpi},
                                      {"sqrt", mpfr_sqrt},
                                      {"tan", mpfr_tan},
                                      {"tanh", mpfr_tanh},
                                      {"tgamma", mpfr_gamma},
                                      {"trunc", mpfr_rint_trunc},
                                      {"y0", mpfr_y0},
                                      {"y1", mpfr_y1}};
  static const StringMap<Binary> binary{
      {"atan2", mpfr_atan2},     {"copysign", mpfr_copysign},
      {"division", mpfr_div},    {"fdim", mpfr_dim},
      {"fmax", mpfr_max},        {"fmin", mpfr_min},
      {"fmod", mpfr_fmod},       {"hypot", mpfr_hypot},
      {"pow", mpfr_pow},         {"remainder", mpfr_remainder},
      {"remquo", mpfr_remainder}};
  if (Unary function = unary.lookup(name))
    return Big::of(function, Big(arguments.reals[0]));
  if (Binary function = binary.lookup(name))
    return Big::of(function, Big(arguments.reals[0]), Big(arguments.reals[1]));
  return std::nullopt;
}

static std::optional<Big> computeComposed(StringRef name,
                                          const Arguments &arguments) {
  auto [a, b, c, d] = arguments.reals;
  auto n = static_cast<int>(arguments.integer);
  Big result;
  auto erf = [](const Big &x) { return Big::of(mpfr_erf, x); };
  if (name == "rsqrt" || name == "reciprocal-root")
    return 1 / Big::of(mpfr_sqrt, Big(a));
  if (name == "reciprocal" || name == "rcbrt")
    return 1 / (name == "rcbrt" ? Big::of(mpfr_cbrt, Big(a)) : Big(a));
  if (name == "fma")
    return Big::of(mpfr_fma, Big(a), Big(b), Big(c));
  if (name == "powi")
    return Big::of(mpfr_pow, Big(a), Big(n));
  if (name == "ldexp" || name == "scalbn")
    return Big(a) * std::exp2(n);
  if (name == "normcdf" || name == "erfcx")
    return name == "erfcx" ? erfcx(a) : normcdf(a);
  if (name == "normcdfinv")
    return invert(normcdf, a, 0, 1);
  if (name == "erfinv")
    return a == 0 ? a : invert(erf, a, -1, 1);
  if (name == "erfcinv")
    return invert([](const Big &x) { return Big::of(mpfr_erfc, x * -1); }, a, 0,
                  2) *
           -1;
  if (name.starts_with("cyl_bessel_i"))
    return sumBesselI(name.back() - '0', a);
  if (name == "jn" || name == "yn") {
    (name == "jn" ? mpfr_jn : mpfr_yn)(result.number, n, Big(a).number,
                                       MPFR_RNDN);
    return result;
  }
  if (name == "lgamma") {
    mpfr_lgamma(result.number, &n, Big(a).number, MPFR_RNDN);
    return result;
  }
  if (!name.contains("norm") && name != "rhypot")
    return std::nullopt;
  result = Big::of(mpfr_hypot, Big(a), Big(b));
  if (name != "rhypot")
    result = Big::of(mpfr_hypot, result, Big(c));
  if (name.ends_with("4d"))
    result = Big::of(mpfr_hypot, result, Big(d));
  return name.starts_with("r") ? 1 / result : result;
}

/// The functions that take a number apart.
static std::optional<double> computePart(StringRef name, double a, double b) {
  long exponent = 0;
  double fraction = mpfr_get_d_2exp(&exponent, Big(a).number, MPFR_RNDN);
  bool isOrdinary = std::isfinite(a) && a != 0;
  if (name == "frexp" || name == "modf")
    return name == "frexp"
               ? fraction
               : std::copysign(
                     mpfr_get_d(
                         Big::of(mpfr_frac, Big(std::isinf(a) ? 0 : a)).number,
                         MPFR_RNDN),
                     a);
  if (name == "logb" && !isOrdinary)
    return a == 0 ? -INFINITY : std::abs(a);
  if (name == "logb" || name == "ilogb" || name == "frexp.integer")
    return isOrdinary ? std::optional<double>(exponent - name.ends_with("logb"))
                      : std::nullopt;
  if (name == "remquo.integer") {
    Big rest;
    mpfr_remquo(rest.number, &exponent, Big(a).number, Big(b).number,
                MPFR_RNDN);
    return mpfr_nan_p(rest.number) ? std::nullopt
                                   : std::optional<double>(exponent % 8);
  }
  if (name == "nextafter")
    return std::nextafter(a, b);
  if (name == "signbit")
    return std::isnan(a) ? std::nullopt
                         : std::optional<double>(std::signbit(a));
  if (name.starts_with("is"))
    return name == "isnan"
               ? std::isnan(a)
               : (name == "isinf" ? std::isinf(a) : std::isfinite(a));
  if (name != "nan")
    report_fatal_error(Twine("no reference for ") + name);
  return NAN;
}

std::optional<double> computeReference(const MathCase &each,
                                       const Arguments &arguments,
                                       bool inFloat) {
  double a = arguments.reals[0];
  // NVIDIA gives no bound for these arguments.
  if ((each.name == "lgamma" && a > -23.0001 && a < -2.2637) ||
      ((each.name == "jn" || each.name == "yn") && std::abs(a) < 1e-12) ||
      (each.name.starts_with("ll") && !(std::abs(a) < 0x1p62)) ||
      (each.name == "copysign" && std::isnan(arguments.reals[1])))
    return std::nullopt;
  std::optional<Big> exact = computeSimple(each.name, arguments);
  if (!exact)
    exact = computeComposed(each.name, arguments);
  if (!exact)
    return computePart(each.name, a, arguments.reals[1]);
  return inFloat ? mpfr_get_flt(exact->number, MPFR_RNDN)
                 : mpfr_get_d(exact->number, MPFR_RNDN);
}

} // namespace gpurw
