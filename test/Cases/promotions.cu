// Four ways in which float code falls into FP64, each marked PROMOTES. After `audit --fix` the
// float instantiation loses all FP64, and the double instantiation keeps all its digits.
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
// RUN: %emulate %s --float=promotions --stats=%t.json -- -I%inputs
// RUN: FileCheck %s < %t.json
// RUN: gpu-rewrite %s --float=promotions -o %t.cu -- -I%inputs
// RUN: %emulate %t.cu --no-rewrite --stats=%t.json -- -I%inputs
// RUN: FileCheck %s < %t.json
// RUN: cp %s %t.cu
// RUN: gpu-rewrite audit %t.cu --fix -- -I%inputs
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: %emulate %t.cu --no-rewrite --stats=%t.json -- -I%inputs
// RUN: FileCheck %s < %t.json
// CHECK: "kernel": "blend<float>"
// CHECK-NEXT: "instructions"
// CHECK-NEXT: "fp64": 0,
// CHECK-NEXT: "conversions": 0,

// RUN: %exits 1 gpu-rewrite audit %s -- -I%inputs | FileCheck %s --check-prefix=AUDIT --implicit-check-not=warning:
// AUDIT: promotions.cu:10:21: warning: {{.*}} the literal 0.1
// AUDIT: promotions.cu:11:8: warning: {{.*}} the double 'pow'
// AUDIT: promotions.cu:12:17: warning: {{.*}} 'M_PI'
// AUDIT: promotions.cu:13:8: warning: {{.*}} in the macro 'HALF_OF'
