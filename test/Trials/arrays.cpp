// RUN: %exits 1 gpu-rewrite check %s --device=cpu --tolerance=1e-5 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CPU --implicit-check-not=warning:
// RUN: %exits 1 gpu-rewrite check %s --device=emulator --tolerance=1e-5 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,EMULATOR --implicit-check-not=warning:
// CHECK: FAILS arrays.cpp:{{[0-9]+}}: {{.*}} 1000 inf inf
// CPU: speed of the kernels, measured on the CPU
// CPU: ms, was {{.*}} ms
// EMULATOR: speed of the kernels, an estimate

// RUN: rm -rf %t.yaml* && gpu-rewrite tune %s --device=emulator --tolerance=1e-5 --float=compute -o %t.yaml
// RUN: gpu-rewrite %s --config=%t.yaml | FileCheck %s --check-prefix=PATCH
// RUN: gpu-rewrite check %s --config=%t.yaml --device=cpu --tolerance=1e-5
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <gpu-rewrite/array.h>

static double mean(double a, double b) {
  // CHECK: arrays.cpp:[[@LINE+2]]:{{.*}} warning: a value is too large for float
  // PATCH: {{^}}  return std::pow(a * b, 0.45);
  return std::pow(a * b, 0.45);
}

int main() {
  std::vector<double> values(1000);
  for (int i = 0; i < 1000; ++i)
    values[i] = std::atof("1e25") * (1 + i / 999.3);
  const gpurw::array<double> x(values);
  const gpurw::array<double> y = gpurw::map([](double v) { return mean(v, v / 3); }, x);
  // PATCH: {{^}}  const {{.*}} z = {{.*}}1e-25f
  const gpurw::array<double> z = gpurw::map([](double v) { return std::exp(std::sin(v * 1e-25)); }, x);
  std::printf("%g %g\n", y.to_vector()[7], z.to_vector()[7]);
}
