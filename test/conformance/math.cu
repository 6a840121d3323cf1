//===- math.cu - libdevice, against the host's long double ----------------===//
//
// The bounds are those of the CUDA Programming Guide, in units in the last
// place. They count from the correctly rounded result.
//
//===----------------------------------------------------------------------===//

#include "harness.h"

#include <cmath>
#include <limits>
#include <random>
#include <vector>

namespace {

constexpr int samples = 4096;

template <class Function, class T> __global__ void evaluate(T *values) {
  const int index = (blockIdx.x * blockDim.x) + threadIdx.x;
  values[index] = Function::onDevice(values[index]);
}

template <class Function, class T>
void checkAccuracy(const char *name, double low, double high, int bound) {
  std::mt19937 generator(1);
  std::vector<T> inputs(samples);
  const Buffer<T> values(samples);
  for (int i = 0; i < samples; ++i)
    values[i] = inputs[i] = low + ((high - low) * generator() * 0x1p-32);
  evaluate<Function><<<samples / 128, 128>>>(values.data());
  for (int i = 0; i < samples; ++i) {
    T least = Function::exact(inputs[i]);
    T most = least;
    for (int step = 0; step < bound; ++step) {
      least = std::nextafter(least, -std::numeric_limits<T>::infinity());
      most = std::nextafter(most, std::numeric_limits<T>::infinity());
    }
    if (values[i] >= least && values[i] <= most)
      continue;
    std::printf("FAIL %s(%a) in %zu bytes is %a\n", name, inputs[i], sizeof(T),
                values[i]);
    ++failures;
    return;
  }
}

// clang-format off
//  name      inputs              float, double
#define FUNCTIONS(ROW)                \
  ROW(exp,    -100,   88,     2, 1)   \
  ROW(exp2,   -140,   120,    2, 1)   \
  ROW(exp10,  -30,    30,     2, 1)   \
  ROW(expm1,  -2,     2,      1, 1)   \
  ROW(log,    0.01,   4,      1, 1)   \
  ROW(log2,   0.01,   1000,   1, 1)   \
  ROW(log10,  0.01,   1000,   2, 1)   \
  ROW(log1p,  -0.9,   1,      1, 1)   \
  ROW(sin,    -10,    10,     2, 2)   \
  ROW(cos,    -1e12,  1e12,   2, 2)   \
  ROW(tan,    -100,   100,    4, 2)   \
  ROW(asin,   -1,     1,      2, 2)   \
  ROW(acos,   -1,     1,      2, 2)   \
  ROW(atan,   -20,    20,     2, 2)   \
  ROW(sinh,   -20,    20,     3, 2)   \
  ROW(cosh,   -20,    20,     2, 1)   \
  ROW(tanh,   -5,     5,      2, 1)   \
  ROW(asinh,  -50,    50,     3, 3)   \
  ROW(atanh,  -0.99,  0.99,   3, 2)   \
  ROW(cbrt,   -1000,  1000,   1, 1)   \
  ROW(erf,    -4,     4,      2, 2)   \
  ROW(erfc,   -3,     9,      4, 5)   \
  ROW(tgamma, 0.1,    30,     5, 10)  \
  ROW(lgamma, 3,      100,    6, 4)   \
  ROW(rint,   -50,    50,     0, 0)   \
  ROW(round,  -50,    50,     0, 0)
// clang-format on

#define DEFINE(name, ...)                                                      \
  struct Of##name {                                                            \
    static __device__ float onDevice(float x) { return name##f(x); }           \
    static __device__ double onDevice(double x) { return name(x); }            \
    static long double exact(long double x) { return name##l(x); }             \
  };
FUNCTIONS(DEFINE)

/// A large exponent magnifies any error in the logarithm.
struct Power {
  static __device__ float onDevice(float x) { return powf(x, 200.5F); }
  static __device__ double onDevice(double x) { return pow(x, 200.5); }
  static long double exact(long double x) { return powl(x, 200.5); }
};

} // namespace

int main() {
#define CHECK(name, low, high, floatBound, doubleBound)                        \
  checkAccuracy<Of##name, float>(#name, low, high, floatBound);                \
  checkAccuracy<Of##name, double>(#name, low, high, doubleBound);
  FUNCTIONS(CHECK)
  checkAccuracy<Power, float>("pow", 0.7, 1.5, 4);
  checkAccuracy<Power, double>("pow", 0.1, 30, 2);
  return failures;
}
