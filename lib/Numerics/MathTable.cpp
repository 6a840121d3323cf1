//===- MathTable.cpp - The math functions and their intrinsics ------------===//
//
// The errors are those of the tables of standard and intrinsic functions in
// NVIDIA's CUDA C++ Programming Guide, and of the PTX ISA for instructions.
//
//===----------------------------------------------------------------------===//

#include "gpu-rewrite/Numerics/MathTable.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

#include <cfloat>
#include <cmath>
#include <numbers>

using namespace llvm;

namespace gpurw {

static constexpr double pi = std::numbers::pi;
static constexpr double inf = Interval::infinity;
static constexpr Interval any{};
static constexpr Interval nowhere{inf, -inf};
static constexpr Interval positive{0, inf};
static constexpr Interval unit{-1, 1};
static constexpr Interval halfTurn{-pi / 2, pi / 2};

static constexpr Accuracy exact{0, 0};
static constexpr Accuracy bessel{7, 9, 5e-12, 2.2e-6};
static constexpr Accuracy unknown{inf, inf};

using enum MathFamily;

// clang-format off
static constexpr MathFunction functions[] = {
  //                                                cost      ulps
  // name           result, parameters, family      f64  f32  f64 f32  range      operation         increasing
  {"acos",          'f', "f",    Other,              40,  20, {2, 2},  {0, pi},   "math.acos"},
  {"acosh",         'f', "f",    Logarithm,          60,  35, {3, 4},  positive,  "math.acosh"},
  {"asin",          'f', "f",    Other,              40,  20, {2, 2},  halfTurn,  "math.asin"},
  {"asinh",         'f', "f",    Logarithm,          60,  35, {3, 3},  any,       "math.asinh",     ::asinh},
  {"atan",          'f', "f",    Other,              35,  20, {2, 2},  halfTurn,  "math.atan",      ::atan},
  {"atan2",         'f', "ff",   Other,              45,  30, {2, 3},  {-pi, pi}, "math.atan2"},
  {"atanh",         'f', "f",    Other,              50,  30, {2, 3},  any,       "math.atanh"},
  {"cbrt",          'f', "f",    SquareRoot,         20,  12, {1, 1},  any,       "math.cbrt",      ::cbrt},
  {"ceil",          'f', "f",    Step,                1,   1, exact,   any,       "math.ceil",      ::ceil},
  {"copysign",      'f', "ff",   Absolute,            0,   0, exact,   any,       "math.copysign"},
  {"cos",           'f', "f",    Periodic,           20,  15, {2, 2},  unit,      "math.cos"},
  {"cosh",          'f', "f",    Exponential,        25,  10, {1, 2},  {1, inf},  "math.cosh"},
  {"cospi",         'f', "f",    Periodic,           18,  14, {2, 1},  unit},
  {"cyl_bessel_i0", 'f', "f",    Exponential,        60,  30, {6, 6},  positive},
  {"cyl_bessel_i1", 'f', "f",    Exponential,        60,  30, {6, 6},  any},
  {"erf",           'f', "f",    Saturating,         45,  18, {2, 2},  unit,      "math.erf",       ::erf},
  {"erfc",          'f', "f",    Saturating,         60,  35, {5, 4},  {0, 2},    "math.erfc"},
  {"erfcinv",       'f', "f",    Other,              70,  30, {6, 4},  any},
  {"erfcx",         'f', "f",    Other,              50,  30, {4, 4},  positive},
  {"erfinv",        'f', "f",    Other,              60,  20, {5, 2},  any},
  {"exp",           'f', "f",    Exponential,        16,   6, {1, 2},  positive,  "math.exp",       ::exp},
  {"exp10",         'f', "f",    Exponential,        18,   6, {1, 2},  positive,  "",               ::exp10},
  {"exp2",          'f', "f",    Exponential,        16,   2, {1, 2},  positive,  "math.exp2",      ::exp2},
  {"expm1",         'f', "f",    Exponential,        20,  14, {1, 1},  {-1, inf}, "math.expm1",     ::expm1},
  {"fabs",          'f', "f",    Absolute,            0,   0, exact,   positive,  "math.absf"},
  {"fdim",          'f', "ff",   Norm,                2,   2, exact,   positive},
  {"floor",         'f', "f",    Step,                1,   1, exact,   any,       "math.floor",     ::floor},
  {"fma",           'f', "fff",  MultiplyAdd,         1,   1, exact,   any,       "math.fma"},
  {"fmax",          'f', "ff",   Maximum,             1,   1, exact,   any},
  {"fmin",          'f', "ff",   Minimum,             1,   1, exact,   any},
  {"fmod",          'f', "ff",   Step,               20,  20, exact,   any},
  {"frexp",         'f', "fI",   Step,                3,   3, exact,   unit},
  {"hypot",         'f', "ff",   Norm,               16,  12, {2, 3},  positive},
  {"ilogb",         'i', "f",    Step,                2,   2, exact,   any},
  {"isfinite",      'b', "f",    Classify,            1,   1, exact,   any},
  {"isinf",         'b', "f",    Classify,            1,   1, exact,   any},
  {"isnan",         'b', "f",    Classify,            1,   1, exact,   any},
  {"j0",            'f', "f",    Periodic,           60,  40, bessel,  unit},
  {"j1",            'f', "f",    Periodic,           60,  40, bessel,  unit},
  {"jn",            'f', "if",   Periodic,          200, 150, bessel,  unit},
  {"ldexp",         'f', "fi",   Scale,               3,   3, exact,   any},
  {"lgamma",        'f', "f",    Other,              90,  60, {4, 6},  any},
  {"llrint",        'l', "f",    Step,                1,   1, exact,   any},
  {"llround",       'l', "f",    Step,                3,   3, exact,   any},
  {"log",           'f', "f",    Logarithm,          28,  16, {1, 1},  any,       "math.log",       ::log},
  {"log10",         'f', "f",    Logarithm,          30,  17, {1, 2},  any,       "math.log10",     ::log10},
  {"log1p",         'f', "f",    Logarithm,          32,  18, {1, 1},  any,       "math.log1p",     ::log1p},
  {"log2",          'f', "f",    Logarithm,          30,  17, {1, 1},  any,       "math.log2",      ::log2},
  {"logb",          'f', "f",    Step,                2,   2, exact,   any},
  {"modf",          'f', "fF",   Step,                2,   2, exact,   any},
  {"nan",           'f', "A",    Pointer,             0,   0, exact,   any},
  {"nearbyint",     'f', "f",    Step,                1,   1, exact,   any,       "",               ::nearbyint},
  {"nextafter",     'f', "ff",   Representation,      3,   3, exact,   any},
  {"norm",          'f', "iA",   Pointer,            30,  25, unknown, positive},
  {"norm3d",        'f', "fff",  Norm,               18,  14, {2, 3},  positive},
  {"norm4d",        'f', "ffff", Norm,               22,  17, {2, 3},  positive},
  {"normcdf",       'f', "f",    Saturating,         70,  40, {5, 5},  {0, 1}},
  {"normcdfinv",    'f', "f",    Other,              70,  30, {8, 5},  any},
  {"pow",           'f', "ff",   Power,              80,  45, {2, 4},  any,       "math.powf"},
  {"powi",          'f', "fi",   Power,              12,  12, unknown, any},
  {"rcbrt",         'f', "f",    InverseSquareRoot,  20,  10, {1, 1},  any},
  {"remainder",     'f', "ff",   Step,               25,  25, exact,   any},
  {"remquo",        'f', "ffI",  Step,               30,  30, exact,   any},
  {"rhypot",        'f', "ff",   InverseNorm,        14,  10, {1, 2},  positive},
  {"rint",          'f', "f",    Step,                1,   1, exact,   any,       "math.roundeven", ::rint},
  {"rnorm",         'f', "iA",   Pointer,            30,  25, unknown, positive},
  {"rnorm3d",       'f', "fff",  InverseNorm,        16,  12, {1, 2},  positive},
  {"rnorm4d",       'f', "ffff", InverseNorm,        20,  15, {1, 2},  positive},
  {"round",         'f', "f",    Step,                2,   2, exact,   any,       "math.round",     ::round},
  {"rsqrt",         'f', "f",    InverseSquareRoot,   6,   2, {1, 2},  positive,  "math.rsqrt"},
  {"scalbn",        'f', "fi",   Scale,               3,   3, exact,   any},
  {"signbit",       'b', "f",    Classify,            0,   0, exact,   any},
  {"sin",           'f', "f",    Periodic,           20,  15, {2, 2},  unit,      "math.sin"},
  {"sincos",        'v', "fFF",  Periodic,           28,  22, {2, 2},  unit},
  {"sincospi",      'v', "fFF",  Periodic,           26,  20, {2, 1},  unit},
  {"sinh",          'f', "f",    Exponential,        30,  14, {2, 3},  any,       "math.sinh",      ::sinh},
  {"sinpi",         'f', "f",    Periodic,           18,  14, {2, 1},  unit},
  {"sqrt",          'f', "f",    SquareRoot,          9,   6, exact,   positive,  "math.sqrt",      ::sqrt},
  {"tan",           'f', "f",    Periodic,           35,  18, {2, 4},  any,       "math.tan"},
  {"tanh",          'f', "f",    Saturating,         30,  14, {1, 2},  unit,      "math.tanh",      ::tanh},
  {"tgamma",        'f', "f",    Exponential,        90,  60, {10, 5}, any},
  {"trunc",         'f', "f",    Step,                1,   1, exact,   any,       "math.trunc",     ::trunc},
  {"y0",            'f', "f",    Periodic,           80,  50, bessel,  any},
  {"y1",            'f', "f",    Periodic,           80,  50, bessel,  any},
  {"yn",            'f', "if",   Periodic,          220, 170, bessel,  any},
};

static constexpr StringLiteral nearOne =
    "the argument may be near 1, where the intrinsic loses the result's digits";
static constexpr StringLiteral wrongAngle =
    "the angle may be large or near 0, where the intrinsic loses the result's digits";

// A domain is NVIDIA's, less the parts where its bound is only absolute and the
// result is near zero. NVIDIA gives no bound for `__powf` and `__tanf`; theirs
// follow, on these domains, from those of the intrinsics that they are made of.
static constexpr MathIntrinsic intrinsics[] = {
  // function spelling     domain                      otherwise   ulps, more a unit, absolute, relative
  {"cos",    "__cosf",     {{-pi, pi}, nowhere},       "the angle is not proven to lie within pi of 0", {0, 0, 4.181e-7}},
  {"exp",    "__expf",     {any, nowhere},             "",         {2, 1.173}},
  {"exp10",  "__exp10f",   {any, nowhere},             "",         {2, 2.97}},
  {"log",    "__logf",     {{-inf, 0.5}, {2, inf}},    nearOne,    {3, 0, 3.589e-7}},
  {"log10",  "__log10f",   {{-inf, 0.5}, {2, inf}},    nearOne,    {3, 0, 0x1p-24}},
  {"log2",   "__log2f",    {{-inf, 0.5}, {2, inf}},    nearOne,    {2, 0, 0x1p-22}},
  {"pow",    "__powf",     {{0x1p-126, inf}, nowhere}, "the base is not proven positive", {2, 0, 0, 3e-5}, {-16, 16}},
  {"sin",    "__sinf",     {{-pi, -0.1}, {0.1, pi}},   wrongAngle, {0, 0, 3.589e-7}},
  {"sincos", "__sincosf",  {{-pi, -0.1}, {0.1, pi}},   wrongAngle, {0, 0, 4.181e-7}},
  {"sqrt",   "",           {any, nowhere},             "",         {0, 0, 0, 0x1p-23}},
  {"tan",    "__tanf",     {{-1, -0.1}, {0.1, 1}},     wrongAngle, {0, 0, 0, 5e-6}},
  {"tanh",   "__tanhf",    {nowhere, nowhere},         "the intrinsic has only three digits", {0, 0, 0, 0x1p-11}},
  {"/",      "__fdividef", {{-0x1p126, -0x1p-126}, {0x1p-126, 0x1p126}}, "the divisor is not proven to lie between 2^-126 and 2^126", {2}},
};

/// Where libdevice does not put `__nv_` before the C name: C, double, float.
static constexpr std::array<StringLiteral, 3> irregularNames[] = {
  {"isfinite", "__nv_isfinited", "__nv_finitef"},
  {"isinf",    "__nv_isinfd",    "__nv_isinff"},
  {"isnan",    "__nv_isnand",    "__nv_isnanf"},
  {"signbit",  "__nv_signbitd",  "__nv_signbitf"},
};
// clang-format on

std::string MathFunction::getName(bool isFloat) const {
  return (name + (isFloat ? "f" : "")).str();
}

std::string MathFunction::getLibdeviceName(bool isFloat) const {
  for (const auto &[plain, ofDouble, ofFloat] : irregularNames)
    if (plain == name)
      return (isFloat ? ofFloat : ofDouble).str();
  return "__nv_" + getName(isFloat);
}

static const MathIntrinsic *findIntrinsic(StringRef function) {
  for (const MathIntrinsic &intrinsic : intrinsics)
    if (intrinsic.function == function)
      return &intrinsic;
  return nullptr;
}

const MathIntrinsic *MathFunction::getIntrinsic() const {
  return findIntrinsic(name);
}

std::array<const MathFunction *, 2> MathFunction::getParts() const {
  StringRef ending = name;
  if (!ending.consume_front("sincos"))
    return {};
  return {findMathFunction(("sin" + ending).str()),
          findMathFunction(("cos" + ending).str())};
}

std::string MathIntrinsic::getCalleeName() const {
  return spelling.empty() ? "llvm.nvvm." + function.str() + ".approx.f"
                          : "__nv_fast_" + spelling.drop_front(2).str();
}

std::optional<StringRef>
MathIntrinsic::checkDomain(ArrayRef<Interval> arguments) const {
  Interval x = function == "/" ? arguments.back() : arguments.front();
  if (none_of(domain,
              [&](Interval part) { return x.isWithin(part.lo, part.hi); }))
    return objection;
  if (!arguments.back().isWithin(exponents.lo, exponents.hi))
    return "a large exponent would magnify the intrinsic's error";
  if (function == "pow" && x.hi > FLT_MAX && abs(arguments.back()).lo == 0)
    return "an infinite base to the power 0 would give NaN";
  return std::nullopt;
}

ArrayRef<MathFunction> getMathFunctions() { return functions; }

ArrayRef<MathIntrinsic> getMathIntrinsics() { return intrinsics; }

const MathIntrinsic &getFastDivision() { return *findIntrinsic("/"); }

/// Maps C and libdevice names of both forms, and operation names, to rows.
static const StringMap<const MathFunction *> &getIndex() {
  static const StringMap<const MathFunction *> index = [] {
    StringMap<const MathFunction *> rows;
    for (const MathFunction &function : functions) {
      for (bool isFloat : {false, true}) {
        rows[function.getName(isFloat)] = &function;
        rows[function.getLibdeviceName(isFloat)] = &function;
        // `long` and `long long` are the same type to libdevice.
        if (function.result == 'l')
          rows[function.getName(isFloat).substr(1)] = &function;
      }
      if (!function.operation.empty())
        rows[function.operation] = &function;
    }
    return rows;
  }();
  return index;
}

const MathFunction *findMathFunction(StringRef name) {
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

} // namespace gpurw
