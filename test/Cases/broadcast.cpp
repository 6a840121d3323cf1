// Plain C++: no CUDA header and no annotation. The same file builds with a stock compiler, and with
// gpu-rewrite for every device. This is the smallest use of the array library.
#include "expect.h"
#include <complex>
#include <gpu-rewrite/array.h>
#include <vector>

double f(double x) { return std::exp(std::sin(x)); }
double response(double w) { return std::abs(1.0 / std::complex<double>(1.0 - w * w, 0.2 * w)); }

int main() {
  const gpurw::array<float> v(std::vector<float>{3.1f, 4.2f});

  gpurw::array<float> out = gpurw::map([](double x) { return f(x); }, v);
  std::vector<float> host = out.to_vector();
  expectNear("f(3.1)", host[0], 1.0424572455982593L, 1e-5L);
  expectNear("f(4.2)", host[1], 0.4182918968212489L, 1e-5L);

  out = gpurw::map([](double x, double w) { return x * response(w); }, out, v); // in place
  gpurw::synchronize();
  expectNear("sum", gpurw::sum(out),
             1.0424572455982593L / hypotl(8.61L, 0.62L) + 0.4182918968212489L / hypotl(16.64L, 0.84L), 1e-5L);
  return failures;
}

// RUN: gpu-rewrite run %s --device=cpu -- -I%inputs
// RUN: gpu-rewrite run %s --device=cpu --no-rewrite -- -I%inputs
// RUN: %emulate %s -- -I%inputs
// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: g++ -std=c++17 -Wall -Wextra -Werror -I%inputs -I%project/runtime/include %s -o %t && %t
// RUN: %ptx %s -- -I%inputs | FileCheck %s
// CHECK: .entry gpurw_kernel_0(
// CHECK: ex2.approx.f32
