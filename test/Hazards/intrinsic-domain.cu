// Arguments where an intrinsic is wrong, through a helper, a member and an argument.
// RUN: %emulate %s --explain -- -I%inputs 2>%t.log
// RUN: grep remark: %t.log | FileCheck %s
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs
// RUN: %emulate %t.cu --no-rewrite -- -I%inputs
// Each form does go wrong without the rules.
// RUN: %exits 3 %emulate %s --math=fastest -- -I%inputs
#include "managed.h"

__device__ __noinline__ double raise(double base, double exponent) { return pow(base, exponent); }
__global__ void helper(const float *in, float *out) { *out = raise(in[0], in[1]); }

struct Wave {
  float phase;
  __device__ float at(float t) const { return cosf(phase + t); }
};
__global__ void member(const float *in, float *out) { *out = Wave{in[2]}.at(in[1]); }

__global__ void argument(float a, float b, float *out) { *out = a / b; }

__global__ void nearMiss(const float *in, float *out) {
  out[0] = cosf(fminf(fabsf(in[0]), 2.0f)); // CHECK-DAG: :[[@LINE]]:{{.*}} __cosf is accurate
  if (const float x = in[1]; x > 2)
    out[2] = logf(x); // CHECK-DAG: :[[@LINE]]:{{.*}} __logf is accurate
}

int main() {
  float *in = managed({-3.0f, 3.0f, 1000000.0f}), *out = managed({0.0f});
  helper<<<1, 1>>>(in, out);
  member<<<1, 1>>>(in, out + 1);
  argument<<<1, 1>>>(1e38f, 2e38f, out + 2);
  nearMiss<<<1, 1>>>(in, out + 3);
  cudaDeviceSynchronize();
  expectNear("helper", out[0], -27, 1e-6L);
  expectNear("member", out[1], cosl(1000003), 1e-6L);
  expectNear("argument", out[2], 0.5L, 1e-6L);
  expectNear("near miss", out[3] + out[5], cosl(2) + logl(3), 1e-5L);
  return failures;
}
