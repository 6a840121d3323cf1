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
  // So are groups: a tree with a barrier in a loop, and a tiled product whose edge items leave early.
  gpurw::array<int> total(1), m(gpurw::shape(20, 20), 2), square(gpurw::shape(20, 20));
  gpurw::launch(77, [](gpurw::group_item<1> at, gpurw::span<int> out, gpurw::span<int> tile) {
    const long own = at.local(0);
    tile[own] = at[0];
    for (long step = 1; step < at.local_size(); step *= 2) {
      at.barrier();
      if (own % (2 * step) == 0 && own + step < at.local_size())
        tile[own] += tile[own + step];
    }
    if (own == 0)
      gpurw::atomic_add(out[0], tile[0]);
  }, total, gpurw::shared<int>());
  gpurw::launch({25, 25}, gpurw::group(5, 5), [](gpurw::group_item<2> at, gpurw::span<int> out, gpurw::span<const int> in, gpurw::span<int> tile) {
    if (at[0] >= in.extent(0) || at[1] >= in.extent(1))
      return;
    int sum = 0;
    for (long first = 0; first < in.extent(1); first += 5) {
      tile(at.local(0), at.local(1)) = in(at[0], first + at.local(1));
      at.barrier();
      for (int k = 0; k < 5; ++k)
        sum += tile(at.local(0), k) * in(first + k, at[1]);
      at.barrier();
    }
    out(at) = sum;
  }, square, m, gpurw::shared<int>());
  expectTrue("groups", total.get(0) == 77 * 38 && square.to_vector() == std::vector<int>(400, 80));
  return failures;
}
