// The bits of a double, through a helper, a member and an argument.
// RUN: %emulate %s --explain -- -I%inputs 2>%t.log
// RUN: grep remark: %t.log | FileCheck %s
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs
// RUN: %emulate %t.cu --no-rewrite -- -I%inputs
#include "managed.h"

__device__ __noinline__ int exponentOf(const double &x) {
  long long bits;
  memcpy(&bits, &x, sizeof bits);
  return int(bits >> 52) - 1023;
}
__global__ void helper(const float *in, int *out) { *out = exponentOf(in[0] - in[0] * 1e-12); }

struct Word {
  union {
    double real;
    unsigned halves[2];
  };
  __device__ void set(double value) { real = value / 3; }
};
__global__ void member(const float *in, unsigned *out) {
  Word word;
  word.set(in[0]);
  *out = word.halves[0];
}

__global__ void argument(const float *in, double magic, float *out) { *out = (in[1] * 1.5 + magic) - magic; }

__global__ void nearMiss(const float *in, int *out) {
  out[0] = __double2hiint(in[0] * 3.0);
  out[1] = exp(in[1] * 0.1) > 2; // CHECK-DAG: :[[@LINE]]:{{.*}} narrowed to float
  const double softened = in[1] * 3e6 + 1e14; // CHECK-DAG: :[[@LINE]]:{{.*}} narrowed to float
  out[1] &= sqrt(softened) > 1;
}

int main() {
  float *in = managed({8.0f, 7.1f}), *rounded = managed({0.0f});
  int *out = managed({0});
  helper<<<1, 1>>>(in, out);
  member<<<1, 1>>>(in, (unsigned *)out + 1);
  argument<<<1, 1>>>(in, 6755399441055744.0, rounded);
  nearMiss<<<1, 1>>>(in, out + 2);
  cudaDeviceSynchronize();
  expectNear("helper", out[0], 2, 0);
  expectNear("member", out[1], 0x55555555, 0);
  expectNear("argument", *rounded, 11, 0);
  expectTrue("near miss", out[2] == 0x40380000 && out[3] == 1);
  return failures;
}
