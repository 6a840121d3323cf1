// Counts that pass through floating point, by a helper, a member and an argument.
// RUN: %emulate %s --explain -- -I%inputs 2>%t.log
// RUN: grep remark: %t.log | FileCheck %s
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs
// RUN: %emulate %t.cu --no-rewrite -- -I%inputs
// Each form does go wrong without the rules.
// RUN: %exits 3 %emulate %s --force -- -I%inputs
#include "managed.h"

__device__ __noinline__ double ratio(int a, int b) { return double(a) / b; }
__global__ void helper(const int *in, int *out) { *out = ceil(ratio(in[0], in[1])); }

struct Grid {
  double origin, width;
  __device__ long cell(double x) const { return lround((x - origin) / width); }
};
__global__ void member(const int *in, int *out) { *out = Grid{in[1] * 1.0, 0.5}.cell(in[0]); }

__global__ void argument(double count, double fraction, int *out) { *out = count * fraction + 0.25; }

__global__ void nearMiss(int *out) {
  out[threadIdx.x] = floor(threadIdx.x * 0.75 + 0.5); // CHECK-DAG: :[[@LINE]]:{{.*}} narrowed to float
}

int main() {
  int *in = managed({50000001, 2}), *out = managed({0});
  helper<<<1, 1>>>(in, out);
  member<<<1, 1>>>(in, out + 1);
  argument<<<1, 1>>>(100000006, 0.5, out + 2);
  nearMiss<<<1, 8>>>(out + 3);
  cudaDeviceSynchronize();
  expectNear("helper", out[0], 25000001, 0);
  expectNear("member", out[1], 99999998, 0);
  expectNear("argument", out[2], 50000003, 0);
  expectTrue("near miss", out[3 + 2] == 2 && out[3 + 7] == 5);
  return failures;
}
