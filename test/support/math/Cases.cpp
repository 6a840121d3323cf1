//===- Cases.cpp - What the sweep calls, and how --------------------------===//

#include "Cases.h"

#include "llvm/ADT/StringExtras.h"

#include <cfloat>
#include <cmath>
#include <random>

using namespace llvm;

namespace gpurw {

static bool isOnlyInCuda(StringRef name) {
  return name.contains("norm") || name.starts_with("cyl") ||
         name.ends_with("pi") || name.ends_with("inv") ||
         is_contained({"erfcx", "powi", "rcbrt", "rhypot", "rsqrt"}, name);
}

static std::string spellCall(const MathFunction &function, bool forCpu) {
  if (function.name == "nan")
    return "nan(\"\")";
  if (function.parameters.contains('A'))
    return function.name.str() + "(3, x.reals)";
  SmallVector<std::string> arguments;
  char real = 'a';
  char result = 's';
  for (char kind : function.parameters) {
    if (kind == 'f')
      arguments.emplace_back(1, real++);
    else if (kind == 'F')
      arguments.push_back({'&', result++});
    else
      arguments.emplace_back(kind == 'i' ? "n" : "&k");
  }
  bool isInStd = forCpu && function.result == 'b';
  return (isInStd ? "std::" : "") + function.name.str() + "(" +
         join(arguments, ", ") + ")";
}

static void addWithIntrinsic(const MathCase &plain,
                             const MathIntrinsic *intrinsic,
                             std::vector<MathCase> &cases) {
  cases.push_back(plain);
  if (!intrinsic)
    return;
  for (Interval part : intrinsic->domain) {
    if (part.lo > part.hi)
      continue;
    cases.push_back(plain);
    cases.back().intrinsic = intrinsic;
    // An infinite base would need an exponent that is never 0.
    if (intrinsic->function == "pow")
      part.hi = FLT_MAX;
    cases.back().ranges = plain.function
                              ? std::array{part, intrinsic->exponents}
                              : std::array{Interval{}, part};
  }
}

std::vector<MathCase> listCases(bool forCpu) {
  std::vector<MathCase> cases;
  for (const MathFunction &function : getMathFunctions()) {
    if (forCpu && isOnlyInCuda(function.name))
      continue;
    std::string call = spellCall(function, forCpu);
    auto add = [&](const std::string &ending, std::string code) {
      addWithIntrinsic(
          {function.name.str() + ending, std::move(code), &function},
          forCpu ? nullptr : function.getIntrinsic(), cases);
    };
    if (function.result != 'v')
      add("", function.result == 'b' ? "(" + call + " != 0)" : call);
    if (function.parameters.contains('F'))
      add(".first", "(" + call + ", s)");
    if (function.parameters.ends_with("FF"))
      add(".second", "(" + call + ", t)");
    // C promises only the quotient's last three bits.
    if (function.parameters.contains('I'))
      add(".integer",
          "(" + call + (function.name == "remquo" ? ", k % 8)" : ", k)"));
  }
  addWithIntrinsic({"division", "a / b"}, forCpu ? nullptr : &getFastDivision(),
                   cases);
  cases.push_back({"reciprocal", "1.0 / a"});
  cases.push_back({"reciprocal-root", "1.0 / sqrt(a)"});
  return cases;
}

std::vector<Arguments> chooseArguments(const MathCase &each, bool inFloat) {
  const double least = inFloat ? FLT_TRUE_MIN : DBL_TRUE_MIN;
  const double normal = inFloat ? FLT_MIN : DBL_MIN;
  const double most = inFloat ? FLT_MAX : DBL_MAX;
  const std::array<double, 16> specials{
      0.0,    -0.0, INFINITY, -INFINITY, NAN, least, -least, normal / 3,
      normal, most, -most,    1,         -1,  0.5,   2,      -2.5};
  std::mt19937_64 bits(each.name.size());
  auto uniform = [&] {
    return std::ldexp(static_cast<double>(bits() >> 11), -53);
  };
  auto draw = [&](Interval range) {
    std::array<double, 4> reaches{1, 4, 7, std::log2(most)};
    double size = bits() % 2
                      ? std::exp2(reaches[bits() % 4] * ((2 * uniform()) - 1))
                      : uniform() * std::exp2(bits() % 4);
    double value = bits() % 3 == 0 ? -size : size;
    return std::isfinite(range.hi - range.lo) && range.hi - range.lo < 100
               ? range.lo + (uniform() * (range.hi - range.lo))
               : value;
  };

  std::vector<Arguments> all(argumentCount);
  for (auto [index, arguments] : enumerate(all)) {
    for (auto [place, value] : enumerate(arguments.reals)) {
      Interval range = place < 2 ? each.ranges[place] : Interval{};
      value = place < 2 && index < 256 ? specials[(index >> (4 * place)) % 16]
                                       : draw(range);
      for (;; value = draw(range)) {
        value = inFloat ? static_cast<float>(value) : value;
        if (std::isnan(value) || (value >= range.lo && value <= range.hi))
          break;
      }
    }
    bool isOrder = each.function && each.function->parameters.starts_with("i");
    arguments.integer =
        static_cast<double>(isOrder ? bits() % 6 : bits() % 41) -
        (isOrder ? 0 : 20);
  }
  return all;
}

} // namespace gpurw
