//===- Cases.h - What the sweep calls, and how ------------------*- C++ -*-===//

#ifndef GPU_REWRITE_TEST_SUPPORT_MATH_CASES_H
#define GPU_REWRITE_TEST_SUPPORT_MATH_CASES_H

#include "gpu-rewrite/Numerics/MathTable.h"

#include <array>
#include <vector>

namespace gpurw {

/// One result of one function of the table, or of one form of division.
struct MathCase {
  std::string name;
  /// An expression over the doubles a, b, c and d and the `int` n. It may use
  /// the variables s, t and k for further results.
  std::string code;
  /// Null for a division.
  const MathFunction *function = nullptr;
  /// Set where a range comment admits this intrinsic.
  const MathIntrinsic *intrinsic = nullptr;
  std::array<Interval, 2> ranges{};
};

struct Arguments {
  std::array<double, 4> reals;
  double integer;
};

inline constexpr size_t argumentCount = 1024;

/// With `forCpu`, only what <cmath> has.
std::vector<MathCase> listCases(bool forCpu);

/// Special values first, and then seeded random ones of all sizes.
std::vector<Arguments> chooseArguments(const MathCase &each, bool inFloat);

/// The correctly rounded result, from MPFR. Nothing where it is unspecified.
std::optional<double> computeReference(const MathCase &each,
                                       const Arguments &arguments,
                                       bool inFloat);

/// The manual's tables of functions and intrinsics.
std::string formatTables();

} // namespace gpurw

#endif // GPU_REWRITE_TEST_SUPPORT_MATH_CASES_H
