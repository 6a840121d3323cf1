// std::complex in kernels, against the host's own in long double.
// RUN: gpu-rewrite run %s --device=cpu -- -I%inputs
// RUN: %ptx %s -- -I%inputs > /dev/null
#include "expect.h"
#include <complex>
#include <gpu-rewrite/array.h>

template <class Real, class Function> static void compare(const char *name, Function function) {
  using Complex = std::complex<Real>;
  const std::vector<Complex> as{{1, 2}, {-3, 0.5}, {0.25, -4}, {-2, -0.125}}, bs{{0.5, 3}, {2, -1}, {-1, 0}, {0, 2}};
  auto got = gpurw::map(function, gpurw::array<Complex>(as), gpurw::array<Complex>(bs)).to_vector();
  for (size_t i = 0; i < as.size(); ++i) {
    std::complex<long double> want = function(std::complex<long double>(as[i]), std::complex<long double>(bs[i]));
    expectTrue(name, std::abs(std::complex<long double>(got[i]) - want) <= 2e-6L * std::abs(want));
  }
}

#define COMPARE(expression) \
  compare<float>(#expression, [](auto a, auto b) { return expression; }), \
  compare<double>(#expression, [](auto a, auto b) { return expression; })

int main() {
  COMPARE(a * b / (a + b));
  COMPARE(std::exp(a) * std::abs(b) + std::arg(a));
  COMPARE(std::log(a) + std::sqrt(a * b));
  COMPARE(std::sin(a) + std::cosh(b));
  COMPARE(std::cos(a) + std::sinh(b));
  COMPARE(std::pow(a, b));

  using Complex = std::complex<float>;
  const gpurw::array<Complex> tops(std::vector<Complex>{{1, 1}, {1, 1}, {3e30f, 4e30f}});
  const gpurw::array<Complex> bottoms(std::vector<Complex>{{0, 0}, {INFINITY, INFINITY}, {0, 1e30f}});
  auto quotients = gpurw::map([](Complex a, Complex b) { return a / b; }, tops, bottoms).to_vector();
  expectTrue("over zero", std::isinf(quotients[0].real()));
  expectTrue("over infinity", quotients[1] == Complex(0, 0));
  expectNear("no overflow on the way", quotients[2].real(), 4, 1e-6L);
  return failures;
}
