//===- boost_math.cpp - Runs Boost.Math's functions as kernels ------------===//
//
// Prints each function's name and its greatest error against the host's result.
//
//===----------------------------------------------------------------------===//

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <gpu-rewrite/array.h>

/// The error is relative, but near a zero it is against a tenth of the mean
/// size.
template <class Function>
static void measure(const char *name, double low, double high, Function f) {
  constexpr int count = 1000;
  std::vector<double> x;
  std::vector<double> want;
  double floor = 0;
  for (int index = 0; index < count; ++index) {
    x.push_back(low + ((high - low) * (index + 0.37) / count));
    want.push_back(f(x.back()));
    floor += std::abs(want.back()) / (10 * count);
  }
  const std::vector<double> got =
      gpurw::array<double>(gpurw::map(f, gpurw::array<double>(x))).to_vector();
  double worst = 0;
  for (int index = 0; index < count; ++index) {
    const double error = std::abs(got[index] - want[index]) /
                         std::max(std::abs(want[index]), floor);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  std::printf("%s %g\n", name, worst);
}

#define COMPARE(name, low, high, ...)                                          \
  measure(name, low, high, [](double x) -> double { return __VA_ARGS__; })
#include "boost_math.h"

int main() {
  compareShortFunctions();
  compareLongFunctions();
}
