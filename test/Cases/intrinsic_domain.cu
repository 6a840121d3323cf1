// Inputs outside the bare intrinsics' domains: __powf of a negative base is NaN, __sinf loses its
// digits on a large angle, and a divisor above 2^126 makes __fdividef return zero.
#include "expect.h"

__global__ void evaluate(const float *in, float *out) {
  out[0] = pow(in[0], in[1]);
  out[1] = sin(in[2]);
  out[2] = in[3] / in[4];
}

int main() {
  float *v;
  cudaMallocManaged(&v, 8 * sizeof(float));
  v[0] = -3;
  v[1] = 3;
  v[2] = 100003;
  v[3] = 1e38f;
  v[4] = 2e38f;
  evaluate<<<1, 1>>>(v, v + 5);
  cudaDeviceSynchronize();
  expectNear("pow(-3, 3)", v[5], -27, 1e-5L);
  expectNear("sin(100003)", v[6], sinl(100003), 1e-4L);
  expectNear("1e38 / 2e38", v[7], 0.5L, 1e-5L);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: %emulate %s -- -I%inputs
// RUN: gpu-rewrite %s -- -I%inputs | diff %s -
// RUN: gpu-rewrite %s --explain -- -I%inputs 2>&1 >/dev/null | FileCheck %s
// CHECK: the base is not proven positive [intrinsic-domain]
// CHECK: the angle may be large or near 0, {{.*}} [intrinsic-domain]
// CHECK: the divisor is not proven to lie between 2^-126 and 2^126 [intrinsic-domain]
