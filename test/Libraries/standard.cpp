// RUN: %on-all-devices %s %t
#include "compare.h"
#include <array>
#include <complex>
#include <functional>
#include <numeric>
#include <optional>
#include <tuple>
#include <variant>

using Complex = std::complex<double>;
using Eight = std::array<double, 8>;

double mix(Complex z) { return z.real() + 0.5 * z.imag(); }

Eight waves(double x) {
  Eight all;
  std::iota(all.begin(), all.end(), 1.0);
  std::transform(all.begin(), all.end(), all.begin(), [x](double k) { return std::sin(k * x); });
  return all;
}

double sorted(double x) {
  std::array<double, 40> all;
  std::generate(all.begin(), all.end(), [k = 0, x]() mutable { return std::cos(++k * x); });
  std::sort(all.begin(), all.end());
  return all[3] + 2 * all.at(30) + *std::lower_bound(all.begin(), all.end(), all[20]);
}

double selected(double x) {
  Eight all = waves(x), other = all;
  std::nth_element(all.begin(), all.begin() + 4, all.end());
  std::stable_sort(other.begin(), other.end(), std::greater<>());
  std::rotate(other.begin(), other.begin() + 3, other.end());
  std::reverse(other.begin(), other.end());
  const auto [least, most] = std::minmax_element(all.begin(), all.end());
  return all[4] + other[2] + *most - *least + std::clamp(x, 0.5, 1.0);
}

double summed(double x) {
  Eight all = waves(x), sums;
  std::partial_sum(all.begin(), all.end(), sums.begin());
  std::adjacent_difference(all.begin(), all.end(), all.begin());
  return std::accumulate(all.begin(), all.end(), 3.0) + std::reduce(sums.begin(), sums.end()) +
         std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0) + std::gcd(int(x * 9), 12);
}

std::tuple<double, int, float> split(double x) { return {std::exp(x), 3, float(x)}; }
std::optional<double> root(double x) { return x < 0 ? std::nullopt : std::optional(std::sqrt(x)); }

double visited(double x) {
  std::variant<int, double> either = 2;
  if (x > 1) either = x;
  return std::visit([](auto value) { return value * 1.5; }, either);
}

double grown(double x) {
  std::vector<double> all;
  for (int k = 0; k < 9; ++k) all.push_back(std::cos(k * x));
  const std::function<double(double)> scale = [x](double y) { return x * y; };
  return scale(all.back()) + all.size();
}

int main() {
  COMPARE("arithmetic", -2, 2, mix(Complex(x, 1) * Complex(2, x) / Complex(x, -0.7)) + std::abs(Complex(x, 1)));
  COMPARE("exponentials", -2, 2, mix(exp(Complex(x, 1)) + log(Complex(x, 2)) + sqrt(Complex(x, -1)) + pow(Complex(x, 1), Complex(0.5, x))));
  COMPARE("circular", -2, 2, mix(sin(Complex(x, 1)) + cos(Complex(1, x)) + tan(Complex(x, 0.5)) + std::polar(2.0, x)));
  COMPARE("hyperbolic", -2, 2, mix(sinh(Complex(x, 1)) + cosh(Complex(1, x)) + tanh(Complex(15 * x, 0.5))));
  COMPARE("inverse", -3, 3, mix(asin(Complex(x, 0.3)) + 2.0 * acos(Complex(x, -0.2)) + atan(Complex(0.4, x))));
  COMPARE("areas", -3, 3, mix(asinh(Complex(0.3, x)) + 2.0 * acosh(Complex(x, -0.2)) + atanh(Complex(x, 0.4))));
  COMPARE("cuts", -3, 3, mix(asin(Complex(x, 0)) + 2.0 * acos(Complex(x, -0.0)) + acosh(Complex(x, 0))));
  COMPARE("floats", -2, 2, std::norm(exp(std::complex<float>(x, 1)) / std::complex<float>(2, x)));
  COMPARE("sort", 0.1, 2, sorted(x));
  COMPARE("select", 0.1, 2, selected(x));
  COMPARE("numeric", 0.1, 2, summed(x));
  COMPARE("tuple", -2, 2, std::apply([](double a, int b, float c) { return a * b + c; }, split(x)));
  COMPARE("optional", -2, 2, root(x).value_or(-1) + root(x * x).value());
  COMPARE("variant", 0, 2, visited(x));
  COMPARE("heap", 0, 2, grown(x));
  return failures;
}
