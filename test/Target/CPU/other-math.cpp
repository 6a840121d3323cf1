// Functions with integers or several results run on both back ends, however Clang spells them.
// RUN: gpu-rewrite run %s --device=cpu -- -I%inputs
// RUN: %ptx %s -- -I%inputs > /dev/null
// RUN: %ptx %s -- -I%inputs -fno-math-errno -fno-inline -O0 > /dev/null
#include "expect.h"
#include <array>
#include <gpu-rewrite/array.h>
#include <string_view>

template <class Real> static Real mixture(Real x) {
  int exponent;
  Real whole;
  Real parts = std::frexp(x, &exponent) + std::modf(x, &whole);
  return parts + whole + std::ldexp(x, exponent) + std::lround(x) + std::llrint(x) + std::ilogb(x);
}

int main() {
  const gpurw::array<float> v(3, 5.25f);
  const long double want = 5.25L / 8 + 0.25L + 5 + 5.25L * 8 + 5 + 5 + 2;
  expectNear("double", gpurw::map([](double x) { return mixture(x); }, v).to_vector()[2], want, 1e-7L);
  expectNear("float", gpurw::map([](float x) { return mixture(x); }, v).to_vector()[2], want, 1e-7L);

  // A result that is cut to an integer must be libm's own.
  const gpurw::array<float> powers(std::vector<float>{1, 10, 100, 1e3f, 1e4f, 1e5f, 1e6f, 1e7f, 1e8f, 1e9f, 1e10f});
  auto digits = gpurw::map([](float x) { return int(std::log10(x)); }, powers).to_vector();
  auto ones = gpurw::map([](float x) { return std::cos(x - 1); }, powers).to_vector();
  for (int i = 0; i <= 10; ++i)
    expectTrue("digits", digits[i] == i);
  expectTrue("cos(0)", ones[0] == 1);

  auto library = gpurw::map([](float x) {
    const std::array<int, 30> ones{1, 1}, some{1, int(x)};
    return (ones == some) + 2 * std::string_view("ACGT").find(x > 5 ? 'G' : 'x') + 10 * std::div(int(x), 7).rem + 100 * std::isnan(std::nan(""));
  }, powers).to_vector();
  expectTrue("C library", library[0] == 1 - 2 + 10 + 100 && library[1] == 4 + 30 + 100);
  return failures;
}
