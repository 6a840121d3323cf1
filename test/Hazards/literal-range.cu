// Constants that float cannot hold, through a helper, a member and an argument.
// RUN: %emulate %s --explain -- -I%inputs 2>%t.log
// RUN: grep remark: %t.log | FileCheck %s
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs
// RUN: %emulate %t.cu --no-rewrite -- -I%inputs
// Each form does go wrong without the rules.
// RUN: %exits 3 %emulate %s --force -- -I%inputs
#include "managed.h"

__device__ __noinline__ double floorAt(double x, double least) { return fmax(x, least); }
__global__ void helper(const float *in, float *out) { *out = log(floorAt(in[0], 1e-200)); }

struct Units {
  double mass = 2e30, length = 1.5e11;
  __device__ double inertia(double m) const { return m * mass * length * length; }
};
__global__ void member(const float *in, float *out) { *out = log10(Units().inertia(in[1])); }

struct Settings {
  int unused;
  double scale;
};
__constant__ double tiny;
__global__ void argument(const float *in, Settings settings, float *out) {
  *out = log(in[1] * settings.scale) + log(in[1] * tiny) / 2;
}

__global__ void nearMiss(const float *in, double scale, float *out) {
  *out = log(in[0] + 1e-30) + log(in[1] * scale); // CHECK-DAG: :[[@LINE]]:{{.*}} narrowed to float
}

int main() {
  float *in = managed({0.0f, 1.0f}), *out = managed({0.0f});
  const double small = 1e-60;
  cudaMemcpyToSymbol(tiny, &small, sizeof small);
  helper<<<1, 1>>>(in, out);
  member<<<1, 1>>>(in, out + 1);
  argument<<<1, 1>>>(in, {0, 1e100}, out + 2);
  nearMiss<<<1, 1>>>(in, 1e20, out + 3);
  cudaDeviceSynchronize();
  expectNear("helper", out[0], logl(1e-200L), 1e-6L);
  expectNear("member", out[1], log10l(4.5e52L), 1e-6L);
  expectNear("argument", out[2], logl(1e70L), 1e-6L);
  expectNear("near miss", out[3], logl(1e-10L), 1e-5L);
  return failures;
}
