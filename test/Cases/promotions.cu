// Four ways in which float code falls into FP64, each marked PROMOTES.
#include "expect.h"

#define HALF_OF(x) ((x) * 0.5)

template <class T> __global__ void blend(const T *in, T *out, int degree) {
  const T x = in[threadIdx.x];
  T y = x * x;
  y += (x > 1 ? x : 0.1) * y;    // PROMOTES: one arm of a conditional
  y += pow(x, degree);           // PROMOTES: under nvcc, an integer exponent picks the double pow
  y *= sqrt(2 * M_PI * x);       // PROMOTES: a system macro
  y -= HALF_OF(x) * y / 7;       // PROMOTES: a literal inside the user's macro
  const T folded = 1.0 / 3.0;    // harmless: folded at compile time
  out[threadIdx.x] = y * folded;
}

template <class T> T blendOne(T x) {
  T *v;
  cudaMallocManaged(&v, 2 * sizeof(T));
  v[0] = x;
  blend<<<1, 1>>>(v, v + 1, 3);
  cudaDeviceSynchronize();
  return v[1];
}

int main() {
  const long double x = 1.5L;
  const long double y = (x * x * (1 + x) + x * x * x) * sqrtl(2 * M_PIl * x);
  const long double want = (y - x * 0.5L * y / 7) / 3;
  expectNear("float", blendOne<float>(1.5f), want, 1e-5L);
  expectNear("double", blendOne<double>(1.5), want, 1e-14L);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
