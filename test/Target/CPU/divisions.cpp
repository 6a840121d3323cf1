// Vectors of integers are divided as doubles, and a / sqrt(x) refines an estimate.
// Skipped without AVX2, where kernels are not vectorised.
// REQUIRES: avx2
// RUN: gpu-rewrite compile %s -o %t -- -I%inputs
// RUN: %t
// RUN: env GPU_REWRITE_CPU_ISA=avx2 %t
// RUN: llvm-objdump -d %t | FileCheck %s
// CHECK-DAG: vrsqrtps
// CHECK-DAG: vrsqrt14ps
// CHECK-DAG: vdivpd {{.*}}%zmm
#include "expect.h"
#include <gpu-rewrite/array.h>
#include <limits>
#include <random>

template <class T> static void divide(const char *name) {
  std::mt19937_64 random(7);
  std::vector<T> as, bs;
  auto add = [&](T a, T b) {
    if (b != 0 && !(b == T(-1) && a == std::numeric_limits<T>::min()))
      as.push_back(a), bs.push_back(b);
  };
  // Whole vectors of each size, with dividends next to a multiple of the divisor.
  for (int top = 0; top < 64; ++top)
    for (int turn = 0; turn < 600; ++turn) {
      const uint64_t a = random() >> top, b = (random() >> top >> (random() % (64 - top))) | 1;
      const uint64_t near = a / b * b - turn % 2;
      add(a, b), add(near, b);
      if (std::is_signed_v<T>)
        add(-near, b), add(near, -b), add(-a, -b);
    }
  for (T a : {std::numeric_limits<T>::min(), std::numeric_limits<T>::max(), T(0), T(1ULL << 50), T(-(1LL << 50))})
    for (T b : {std::numeric_limits<T>::min(), std::numeric_limits<T>::max(), T(1), T(-1), T(3)})
      add(a, b);
  const gpurw::array<T> a(as), b(bs);
  auto quotients = gpurw::map([](T x, T y) -> T { return x / y; }, a, b).to_vector();
  auto remainders = gpurw::map([](T x, T y) -> T { return x % y; }, a, b).to_vector();
  size_t wrong = 0;
  for (size_t i = 0; i < as.size(); ++i)
    wrong += quotients[i] != T(as[i] / bs[i]) || remainders[i] != T(as[i] % bs[i]);
  expectTrue(name, wrong == 0);
}

template <class Kernel> static void takeRoots(const char *name, float least, Kernel kernel) {
  std::vector<float> xs{0.0f, -0.0f, INFINITY, -INFINITY, NAN, -1, 3.4028235e38f};
  for (double x = least; x < 3.4e38; x *= 1.0001)
    xs.push_back(x);
  auto got = gpurw::map(kernel, gpurw::array<float>(xs)).to_vector();
  size_t wrong = 0;
  for (size_t i = 0; i < xs.size(); ++i) {
    const double want = 1 / std::sqrt(double(xs[i]));
    wrong += std::isnormal(want) ? !(std::fabs(got[i] - want) <= std::ldexp(2.0, std::ilogb(want) - 23))
                                 : got[i] != want && !(std::isnan(want) && std::isnan(got[i]));
  }
  expectTrue(name, wrong == 0);
}

int main() {
  divide<int64_t>("int64_t");
  divide<uint64_t>("uint64_t");
  divide<int32_t>("int32_t");
  divide<uint32_t>("uint32_t");
  divide<uint16_t>("uint16_t");
  takeRoots("roots within 2 ulp", 0x1p-126f, [](float x) { return 1 / std::sqrt(x); });
  // Work in double stops the flushing.
  takeRoots("subnormal roots", 0x1p-149f, [one = 1.0](float x) {
    const float root = 1 / std::sqrt(x);
    return root * one; // gpu-rewrite: keep
  });
  return failures;
}
