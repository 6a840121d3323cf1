// Simulation time, through a helper, a member and an argument.
// RUN: %emulate %s --explain -- -I%inputs 2>%t.log
// RUN: grep remark: %t.log | FileCheck %s
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs
// RUN: %emulate %t.cu --no-rewrite -- -I%inputs
// Each form does go wrong without the rules.
// RUN: %exits 3 %emulate %s --force -- -I%inputs
#include "managed.h"

__device__ __noinline__ bool advance(double &t, double dt, double end) { return (t += dt) < end; }
__global__ void helper(const float *in, int *steps) {
  double t = 0;
  for (*steps = 1; advance(t, 0.1 * in[0], 9000.05);)
    ++*steps;
}

struct Clock {
  double now, step;
  __device__ void tick() { now += step; }
  __device__ bool isBefore(double end) const { return now < end; }
};
__global__ void member(const float *in, int *steps) {
  *steps = 0;
  for (Clock clock{0, 0.1}; clock.isBefore(9000.05 * in[0]); clock.tick())
    ++*steps;
}

__global__ void argument(double left, double dt, int *steps, float *level) {
  for (*steps = 0; left > 0; left -= dt, ++*steps)
    *level = exp(-1e-4 * left); // CHECK-DAG: :[[@LINE]]:{{.*}} narrowed to float
}

__global__ void nearMiss(int steps, double dt, float *level) {
  for (int i = 0; i < steps; ++i) {
    const double t = i * dt; // CHECK-DAG: :[[@LINE]]:{{.*}} narrowed to float
    *level = exp(-t);
  }
}

int main() {
  float *in = managed({1.0f}), *level = managed({0.0f});
  int *steps = managed({0});
  helper<<<1, 1>>>(in, steps);
  member<<<1, 1>>>(in, steps + 1);
  argument<<<1, 1>>>(9000.05, 0.1, steps + 2, level);
  nearMiss<<<1, 1>>>(11, 0.1, level + 1);
  cudaDeviceSynchronize();
  expectNear("helper", steps[0], 90001, 0);
  expectNear("member", steps[1], 90001, 0);
  expectNear("argument", steps[2], 90001, 0);
  expectNear("near miss", level[1], expl(-1), 1e-5L);
  return failures;
}
