// Branches and inner loops are vectorised across work-items, for both instruction sets.
// RUN: gpu-rewrite compile %s -o %t -- -I%inputs 2>&1 | FileCheck %s --check-prefix=LOG --implicit-check-not='not vectorised'
// RUN: %t
// RUN: llvm-objdump -d --disassemble-symbols=gpurw_kernel_0_avx2 %t | FileCheck %s -DWIDTH=y --implicit-check-not=call --implicit-check-not=zmm
// RUN: llvm-objdump -d --disassemble-symbols=gpurw_kernel_0_avx512 %t | FileCheck %s -DWIDTH=z --implicit-check-not=call
// LOG: narrowed to float
// CHECK: vfmadd{{...}}ps {{.*}}%[[WIDTH]]mm
#include "expect.h"
#include <gpu-rewrite/array.h>

template <class Real> static Real relax(Real x, int steps) {
  for (int step = 0; step < steps; ++step) {
    if (x > 3)
      x = std::log(x);
    else if (step % 5 == 4)
      break;
    else
      x = 0.5 * x + std::tanh(x);
  }
  return x;
}

static long collatz(long n) {
  long steps = 0;
  for (; n != 1; ++steps)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int main() {
  std::vector<int> ns(77);
  std::iota(ns.begin(), ns.end(), 0);
  const gpurw::array<int> n(ns);
  auto relaxed = gpurw::array<float>(gpurw::map([](int i) { return relax<double>(i * 0.7, i % 9); }, n)).to_vector();
  auto steps = gpurw::map([](int i) { return i == 0 ? -1 : collatz(i) + 100 / i; }, n).to_vector();
  auto calls = gpurw::map([](int i) { return i % 3 ? fibonacci(i % 15) : 0; }, n).to_vector();
  for (int i : ns) {
    expectNear("relax", relaxed[i], relax<long double>(i * 0.7L, i % 9), 2e-6L);
    expectTrue("collatz", steps[i] == (i == 0 ? -1 : collatz(i) + 100 / i));
    expectTrue("recursion", calls[i] == (i % 3 ? fibonacci(i % 15) : 0));
  }
  return failures;
}
