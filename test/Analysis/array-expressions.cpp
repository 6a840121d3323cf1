// Rules and comments reach arithmetic that is spelled with the array library's operators.
// RUN: %emulate %s --explain -- -I%inputs 2>&1 | FileCheck %s
// RUN: gpu-rewrite run %s --device=cpu -- -I%inputs -g -O0
#include "expect.h"
#include <gpu-rewrite/array.h>

static double differentiate(const gpurw::array<double> &at, double h) {
  return gpurw::mean(gpurw::map([h](double x) { return (std::sinh(x + h) - std::sinh(x)) / h; }, at));
}

int main() {
  gpurw::array<double> x(100, 1.0), next(100);
  for (int step = 0; step < 100; ++step) {
    // CHECK: :[[@LINE+2]]:14: remark: kept in double: it updates an array of doubles{{.*}}[running-total]
    // CHECK: :[[@LINE+1]]:23: remark: narrowed to float
    next = x + 1e-9 * gpurw::exp(gpurw::sin(x));
    std::swap(x, next);
  }
  expectNear("small steps add up", x.get(0) - 1, 1e-7L * expl(sinl(1)), 1e-5L);

  const gpurw::array<double> a(100, 0.5);
  // CHECK: :[[@LINE+1]]:{{.*}}[keep-comment]
  const auto lazy = gpurw::log(gpurw::cos(a)); // gpu-rewrite: keep
  x = lazy;
  expectNear("kept where it is made", x.get(0), logl(cosl(0.5L)), 1e-15L);
  const auto later = gpurw::atan(gpurw::tanh(a));
  x = later; // gpu-rewrite: keep
  expectNear("kept where it is run", x.get(0), atanl(tanhl(0.5L)), 1e-15L);

  // The rules see the constants that the host puts into an expression or a capture.
  // CHECK: :[[@LINE+1]]:{{.*}}given the constants that the host passes [cancellation]
  x = (gpurw::sin(a + 1e-8) - gpurw::sin(a)) / 1e-8;
  expectNear("a scalar", x.get(0), cosl(0.5L), 1e-7L);
  expectNear("a capture", differentiate(a, 1e-8), coshl(0.5L), 1e-7L);
  const auto slope = [](long i, gpurw::span<double> out, double h) { out[i] = (std::tan(i + h) - std::tan(i)) / h; };
  gpurw::launch(2, slope, x, 1e-8);
  expectNear("an argument", x.get(1), 1 + tanl(1) * tanl(1), 1e-7L);

  // The library's own comments cover whole functions. These products need 48 bits.
  const gpurw::array<std::complex<double>> z(1, {1 + 0x1p-23, 0});
  const gpurw::array<float> near(std::vector<float>{1 + 0x1p-23, -1 - 0x1p-22}), other(std::vector<float>{1 + 0x1p-23, 1});
  expectTrue("dot", gpurw::dot(near, other) == 0x1p-46f && gpurw::dot(z, z) == 1 + 0x1p-22 + 0x1p-46);
  return failures;
}
