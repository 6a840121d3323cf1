// Loops that end at a tolerance, through a helper, a member and an argument.
// RUN: %emulate %s --explain -- -I%inputs 2>%t.log
// RUN: grep remark: %t.log | FileCheck %s
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs
// RUN: %emulate %t.cu --no-rewrite -- -I%inputs
// Each form does go wrong without the rules.
// RUN: %exits 3 %emulate %s --force -- -I%inputs
#include "managed.h"

constexpr int patience = 200;

__device__ __noinline__ bool isRoot(double x, double a) { return fabs(x * x * x - a) < 1e-11; }
__global__ void helper(const float *in, int *steps) {
  double x = in[0];
  for (*steps = 0; *steps < patience && !isRoot(x, in[0] + 0.1); ++*steps)
    x -= (x * x * x - in[0] - 0.1) / (3 * x * x);
}

struct Newton {
  double x, residual = 1;
  __device__ void step(double a) { residual = x * x * x * x - a, x -= residual / (4 * x * x * x); }
  __device__ bool isDone() const { return residual * residual < 1e-24; }
};
__global__ void member(const float *in, int *steps) {
  Newton solver{in[0] / 4};
  for (*steps = 0; *steps < patience && !solver.isDone(); ++*steps)
    solver.step(in[0] + 0.1);
}

__global__ void argument(const float *in, double tolerance, int *steps) {
  double x = in[0];
  for (*steps = 0; *steps < patience && fabs(x * x - 2) > tolerance; ++*steps)
    x = 0.5 * (x + 2 / x);
}

__global__ void nearMiss(const float *in, float *out) {
  double x = in[0];
  for (int i = 0; i < 8; ++i)
    x = 0.5 * (x + 2 / x); // CHECK-DAG: :[[@LINE]]:{{.*}} narrowed to float
  *out = x;
}

int main() {
  float *in = managed({17.0f}), *out = managed({0.0f});
  int *steps = managed({0});
  helper<<<1, 1>>>(in, steps);
  member<<<1, 1>>>(in, steps + 1);
  argument<<<1, 1>>>(in, 1e-12, steps + 2);
  nearMiss<<<1, 1>>>(in, out);
  cudaDeviceSynchronize();
  expectTrue("helper", steps[0] < 20);
  expectTrue("member", steps[1] < 20);
  expectTrue("argument", steps[2] < 20);
  expectNear("near miss", *out, sqrtl(2), 1e-6L);
  return failures;
}
