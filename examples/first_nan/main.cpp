// A context whose hook stops a kernel at the call that makes its first NaN.
// Try:
//   gpu-rewrite run examples/first_nan/main.cpp
#include <cmath>
#include <cstdio>
#include <gpu-rewrite/array.h>
#include <stdexcept>

/// The config file beside this one has it run after sqrt, log and acos.
[[maybe_unused]] static void stopAtNaN(double argument, double result) {
  if (!std::isnan(result))
    return;
  std::printf("the argument was %g\n", argument);
  throw std::domain_error("the first NaN");
}

static double refractedCosine(double angle, double ratio) {
  const double sine = ratio * std::sin(angle);
  return std::sqrt(1 - (sine * sine));
}

static double absorbance(double angle) {
  return -std::log(std::cos(angle)) / refractedCosine(angle, 1.5);
}

int main() {
  const gpurw::array<float> angles(std::vector<float>{0.1F, 0.4F, 0.7F, 1});
  try {
    // gpu-rewrite: context(find-nan)
    const gpurw::array<float> result =
        gpurw::map([](double angle) { return absorbance(angle); }, angles);
    for (const float value : result.to_vector())
      std::printf("%g\n", value);
  } catch (const gpurw::error &problem) {
    std::puts(problem.what());
  }
}
