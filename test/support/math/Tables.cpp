//===- Tables.cpp - The manual's tables, from the math table --------------===//

#include "Cases.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <cmath>
#include <map>
#include <numbers>

using namespace llvm;

namespace gpurw {

static std::string spell(double value) {
  int exponent = 0;
  std::string sign = value < 0 ? "-" : "";
  if (std::isinf(value) || std::abs(value) == std::numbers::pi)
    return sign + (std::isinf(value) ? "∞" : "π");
  if (std::frexp(std::abs(value), &exponent) == 0.5 && std::abs(exponent) > 8)
    return sign + "2^" + std::to_string(exponent - 1);
  std::string text;
  raw_string_ostream(text) << format("%.4g", value);
  return text;
}

static std::string describe(double ulps, double absolute) {
  if (std::isinf(ulps))
    return "none given";
  return spell(ulps) +
         (absolute == 0 ? "" : ", or " + spell(absolute) + " absolute");
}

static std::string describe(const IntrinsicError &error) {
  SmallVector<std::string> parts;
  if (error.ulps != 0)
    parts.push_back(spell(error.ulps) +
                    (error.ulpsPerUnit == 0
                         ? ""
                         : " + " + spell(error.ulpsPerUnit) + " abs(x)") +
                    " ulp");
  if (error.absolute != 0)
    parts.push_back(spell(error.absolute) + " absolute");
  if (error.relative != 0)
    parts.push_back(spell(error.relative) + " relative");
  return join(parts, ", or ");
}

static std::string describeDomain(const MathIntrinsic &intrinsic) {
  auto spellRange = [](Interval range) {
    return spell(range.lo) + " to " + spell(range.hi);
  };
  SmallVector<std::string> parts;
  for (Interval part : intrinsic.domain)
    if (part.lo <= part.hi)
      parts.push_back(part == Interval{} ? "everywhere" : spellRange(part));
  if (parts.empty())
    return "nowhere";
  return join(parts, ", ") +
         (intrinsic.exponents == Interval{}
              ? ""
              : "; exponent " + spellRange(intrinsic.exponents));
}

std::string formatTables() {
  std::string text = "| Function | Intrinsic | Where `--math=fast` uses it | "
                     "Error there |\n|---|---|---|---|\n";
  for (const MathIntrinsic &intrinsic : getMathIntrinsics())
    text += "| `" + intrinsic.function.str() + "` | `" +
            (intrinsic.spelling.empty() ? intrinsic.function.str() + ".approx"
                                        : intrinsic.spelling.str()) +
            "` | " + describeDomain(intrinsic) + " | " +
            describe(intrinsic.error) + " |\n";

  std::map<std::pair<double, double>, SmallVector<const MathFunction *>>
      byError;
  for (const MathFunction &function : getMathFunctions())
    byError[{function.accuracy.floatUlps, function.accuracy.doubleUlps}]
        .push_back(&function);
  text += "\n| Functions | Error in float, ulp | In double |\n|---|---|---|\n";
  for (ArrayRef<const MathFunction *> group : make_second_range(byError)) {
    const Accuracy &accuracy = group.front()->accuracy;
    text += "|";
    for (const MathFunction *function : group)
      text += " `" + function->name.str() + "`";
    text += " | " + describe(accuracy.floatUlps, accuracy.floatAbsolute) +
            " | " + describe(accuracy.doubleUlps, accuracy.doubleAbsolute) +
            " |\n";
  }
  return text;
}

} // namespace gpurw
