//===- MathTable.cpp - The math functions that we understand --------------===//

#include "gpu-rewrite/Numerics/MathTable.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

#include <cmath>
#include <numbers>

using namespace llvm;

namespace gpurw {

static constexpr double pi = std::numbers::pi;
static constexpr Interval any{};
static constexpr Interval positive{0, Interval::infinity};
static constexpr Interval unit{-1, 1};
static constexpr Interval halfTurn{-pi / 2, pi / 2};

using enum MathFamily;

// clang-format off
static constexpr MathFunction functions[] = {
  // name        params family            f64  f32  range     operation        fast   increasing
  {"acos",       "f",   Other,             40,  20, {0, pi},  "math.acos"},
  {"acosh",      "f",   Logarithm,         60,  35, positive, "math.acosh"},
  {"asin",       "f",   Other,             40,  20, halfTurn, "math.asin"},
  {"asinh",      "f",   Logarithm,         60,  35, any,      "math.asinh",     false, ::asinh},
  {"atan",       "f",   Other,             35,  20, halfTurn, "math.atan",      false, ::atan},
  {"atan2",      "ff",  Other,             45,  30, {-pi, pi},"math.atan2"},
  {"atanh",      "f",   Other,             50,  30, any,      "math.atanh"},
  {"cbrt",       "f",   SquareRoot,        20,  12, any,      "math.cbrt",      false, ::cbrt},
  {"ceil",       "f",   Step,               1,   1, any,      "math.ceil",      false, ::ceil},
  {"copysign",   "ff",  Absolute,           0,   0, any,      "math.copysign"},
  {"cos",        "f",   Periodic,          20,  15, unit,     "math.cos",       true},
  {"cosh",       "f",   Exponential,       25,  10, {1, Interval::infinity}, "math.cosh"},
  {"cospi",      "f",   Periodic,          18,  14, unit},
  {"erf",        "f",   Saturating,        45,  18, unit,     "math.erf",       false, ::erf},
  {"erfc",       "f",   Saturating,        60,  35, {0, 2},   "math.erfc"},
  {"erfcinv",    "f",   Other,             70,  30, any},
  {"erfcx",      "f",   Other,             50,  30, positive},
  {"erfinv",     "f",   Other,             60,  20, any},
  {"exp",        "f",   Exponential,       16,   6, positive, "math.exp",       true,  ::exp},
  {"exp10",      "f",   Exponential,       18,   6, positive, "",               true,  ::exp10},
  {"exp2",       "f",   Exponential,       16,   2, positive, "math.exp2",      false, ::exp2},
  {"expm1",      "f",   Exponential,       20,  14, {-1, Interval::infinity}, "math.expm1", false, ::expm1},
  {"fabs",       "f",   Absolute,           0,   0, positive, "math.absf"},
  {"fdim",       "ff",  Norm,               2,   2, positive},
  {"floor",      "f",   Step,               1,   1, any,      "math.floor",     false, ::floor},
  {"fma",        "fff", MultiplyAdd,        1,   1, any,      "math.fma"},
  {"fmax",       "ff",  Maximum,            1,   1, any},
  {"fmin",       "ff",  Minimum,            1,   1, any},
  {"fmod",       "ff",  Step,              20,  20, any},
  {"hypot",      "ff",  Norm,              16,  12, positive},
  {"j0",         "f",   Periodic,          60,  40, unit},
  {"j1",         "f",   Periodic,          60,  40, unit},
  {"lgamma",     "f",   Other,             90,  60, any},
  {"log",        "f",   Logarithm,         28,  16, any,      "math.log",       true,  ::log},
  {"log10",      "f",   Logarithm,         30,  17, any,      "math.log10",     true,  ::log10},
  {"log1p",      "f",   Logarithm,         32,  18, any,      "math.log1p",     false, ::log1p},
  {"log2",       "f",   Logarithm,         30,  17, any,      "math.log2",      true,  ::log2},
  {"nearbyint",  "f",   Step,               1,   1, any,      "",               false, ::nearbyint},
  {"norm3d",     "fff", Norm,              18,  14, positive},
  {"normcdf",    "f",   Saturating,        70,  40, {0, 1}},
  {"normcdfinv", "f",   Other,             70,  30, any},
  {"pow",        "ff",  Power,             80,  45, any,      "math.powf",      true},
  {"powi",       "fi",  Power,             12,  12, any},
  {"rcbrt",      "f",   InverseSquareRoot, 20,  10, any},
  {"remainder",  "ff",  Step,              25,  25, any},
  {"rint",       "f",   Step,               1,   1, any,      "math.roundeven", false, ::rint},
  {"round",      "f",   Step,               2,   2, any,      "math.round",     false, ::round},
  {"rsqrt",      "f",   InverseSquareRoot,  6,   2, positive, "math.rsqrt"},
  {"sin",        "f",   Periodic,          20,  15, unit,     "math.sin",       true},
  {"sinh",       "f",   Exponential,       30,  14, any,      "math.sinh",      false, ::sinh},
  {"sinpi",      "f",   Periodic,          18,  14, unit},
  {"sqrt",       "f",   SquareRoot,         9,   6, positive, "math.sqrt",      false, ::sqrt},
  {"tan",        "f",   Periodic,          35,  18, any,      "math.tan",       true},
  {"tanh",       "f",   Saturating,        30,  14, unit,     "math.tanh",      false, ::tanh},
  {"tgamma",     "f",   Exponential,       90,  60, any},
  {"trunc",      "f",   Step,               1,   1, any,      "math.trunc",     false, ::trunc},
  {"y0",         "f",   Periodic,          80,  50, any},
  {"y1",         "f",   Periodic,          80,  50, any},
};
// clang-format on

std::string MathFunction::getName(bool isFloat) const {
  return (name + (isFloat ? "f" : "")).str();
}

std::string MathFunction::getLibdeviceName(bool isFloat) const {
  return "__nv_" + getName(isFloat);
}

std::string MathFunction::getIntrinsicName() const {
  return "__" + getName(/*isFloat=*/true);
}

std::string MathFunction::getLibdeviceIntrinsicName() const {
  return "__nv_fast_" + getName(/*isFloat=*/true);
}

ArrayRef<MathFunction> getMathFunctions() { return functions; }

/// Maps C names of both forms, and operation names, to their rows.
static const StringMap<const MathFunction *> &getIndex() {
  static const StringMap<const MathFunction *> index = [] {
    StringMap<const MathFunction *> rows;
    for (const MathFunction &function : functions) {
      rows[function.getName(false)] = rows[function.getName(true)] = &function;
      if (!function.operation.empty())
        rows[function.operation] = &function;
    }
    return rows;
  }();
  return index;
}

const MathFunction *findMathFunction(StringRef name) {
  name.consume_front("__nv_");
  return name.contains('.') ? nullptr : getIndex().lookup(name);
}

const MathFunction *findMathFunctionInSource(StringRef name) {
  name.consume_front("__builtin_");
  if (name == "abs" || name == "min" || name == "max")
    return findMathFunction(("f" + name).str());
  return findMathFunction(name);
}

const MathFunction *findMathOperation(StringRef operationName) {
  return operationName.contains('.') ? getIndex().lookup(operationName)
                                     : nullptr;
}

std::string getLibdeviceNameOfOther(StringRef name) {
  static constexpr StringLiteral others[] = {
      "frexp",     "ilogb",  "jn",     "ldexp",  "llrint",
      "llround",   "logb",   "lrint",  "lround", "modf",
      "nextafter", "remquo", "scalbn", "sincos", "yn"};
  if (!is_contained(others, name) &&
      !(name.ends_with("f") && is_contained(others, name.drop_back())))
    return "";
  // `long` and `long long` are the same type to libdevice.
  return ((name.starts_with("lr") ? "__nv_l" : "__nv_") + name).str();
}

static Interval evaluatePower(Interval base, Interval exponent) {
  if (exponent.isPoint() && std::fmod(exponent.lo, 2) == 0)
    base = abs(base);
  if (base.lo < 0)
    return any;
  Interval power = exponent * Interval{std::log(base.lo), std::log(base.hi)};
  // Minus zero to a negative odd power is minus infinity.
  if (base.lo == 0 && exponent.lo < 0)
    return any;
  return {std::exp(power.lo), std::exp(power.hi)};
}

Interval evaluate(const MathFunction &function, ArrayRef<Interval> arguments) {
  Interval x = arguments.front();
  Interval y = arguments.back();
  if (function.increasing) {
    // Below its domain a function gives NaN, which intervals do not describe.
    double lo = function.increasing(x.lo);
    double hi = function.increasing(x.hi);
    return {std::isnan(lo) ? function.range.lo : lo,
            std::isnan(hi) ? function.range.hi : hi};
  }
  switch (function.family) {
  case Absolute:
    return arguments.size() == 1 ? abs(x) : join(x, -x);
  case Minimum:
    return {std::min(x.lo, y.lo), std::min(x.hi, y.hi)};
  case Maximum:
    return {std::max(x.lo, y.lo), std::max(x.hi, y.hi)};
  case MultiplyAdd:
    return x * arguments[1] + y;
  case Power:
    return evaluatePower(x, y);
  case Step: // A remainder is smaller than its divisor.
    return join(y, -y);
  default:
    return function.range;
  }
}

// The domains are those of the intrinsic function table in NVIDIA's CUDA C++
// Programming Guide, less the parts where its bound is only absolute and the
// result is near zero.
std::optional<StringRef> checkIntrinsicDomain(const MathFunction &function,
                                              ArrayRef<Interval> arguments) {
  Interval x = arguments.front();
  switch (function.family) {
  case Logarithm:
    if (x.hi <= 0.5 || x.lo >= 2)
      return std::nullopt;
    return "the argument may be near 1, where the intrinsic loses the "
           "result's digits";
  case Periodic:
    if (!(function.name == "tan" ? x.isWithin(-1, 1) : x.isWithin(-pi, pi)))
      return "the angle is not proven small enough for the intrinsic";
    if (function.name != "cos" && abs(x).lo < 0.1)
      return "the angle may be near 0, where the intrinsic loses the result's "
             "digits";
    return std::nullopt;
  case Power:
    if (x.lo <= 0)
      return "the base is not proven positive";
    if (!arguments.back().isWithin(-16, 16))
      return "a large exponent would magnify the intrinsic's error";
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

std::optional<StringRef> checkFastDivisionDomain(Interval divisor) {
  if (abs(divisor).isWithin(0x1p-126, 0x1p126))
    return std::nullopt;
  return "the divisor is not proven to lie between 2^-126 and 2^126";
}

} // namespace gpurw
