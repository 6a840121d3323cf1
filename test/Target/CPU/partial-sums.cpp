// A running sum takes its narrowed terms a few at a time, and its error still does not grow with their number.
// RUN: gpu-rewrite compile %s -o %t --explain -- -I%inputs 2>&1 | grep 'eight terms' | FileCheck %s --implicit-check-not=remark
// RUN: %t
// RUN: env GPU_REWRITE_CPU_ISA=avx2 %t
// RUN: llvm-objdump -d --disassemble-symbols=gpurw_kernel_0_avx512 %t | FileCheck %s --check-prefix=CODE
// RUN: gpu-rewrite compile %s -o %t --explain --math=accurate -- -I%inputs 2>&1 | not grep 'eight terms'
// Skipped without AVX2, where kernels are not vectorised.
// REQUIRES: avx2
// CODE: vaddps
#include "expect.h"
#include <gpu-rewrite/array.h>

template <class Kernel> static void compare(const char *name, long double tolerance, Kernel kernel) {
  const gpurw::array<float> xs(65, 0.3f);
  size_t wrong = 0;
  for (int count : {0, 1, 2, 3, 7, 8, 9, 15, 16, 17, 45, 46, 1000003}) {
    auto got = gpurw::map([=](float x) { return kernel(x, count); }, xs).to_vector();
    const double want = kernel(0.3f, count);
    wrong += got[0] != got[64] || !(std::fabs(got[0] - want) <= tolerance * std::fabs(want));
  }
  expectTrue(name, wrong == 0);
}

int main() {
  compare("plain", 1e-6L, [](double x, int count) {
    double total = 0;
    for (int i = 0; i < count; ++i)
      total += std::sqrt(x + i % 3); // CHECK-DAG: :[[@LINE]]:{{.*}} remark
    return total;
  });
  compare("branches", 1e-6L, [](double x, int count) {
    double up = 5, down = -1;
    for (int i = 0; i < count; ++i) {
      if (i % 3 < x)
        up += std::exp(x); // CHECK-DAG: :[[@LINE]]:{{.*}} remark
      down -= std::sqrt(x + (i & 1)); // CHECK-DAG: :[[@LINE]]:{{.*}} remark
      up += std::sqrt(x * (i & 3)); // CHECK-DAG: :[[@LINE]]:{{.*}} remark
    }
    return up * down;
  });
  compare("nested", 1e-6L, [](double x, int count) {
    double total = 0;
    for (int row = 0; row < count % 7; ++row)
      for (int i = 0; i < count; ++i)
        total += std::sqrt(x + row + (i & 1)); // CHECK-DAG: :[[@LINE]]:{{.*}} remark
    return total;
  });
  // Terms that were floats all along are not rounded at all.
  compare("exact terms", 0, [](float x, int count) {
    double total = 0;
    for (int i = 0; i < count; ++i)
      total += i % 2 ? x : 1e6f;
    return total;
  });
  return failures;
}
