// Simulation time decides how many steps run. In float the run ends at the wrong step.
#include "expect.h"

__global__ void integrate(double dt, double end, float *state, int *steps) {
  int taken = 0;
  float level = *state;
  for (double t = 0; t < end; t += dt) {
    level = 0.5 * level + exp(-1e-4 * t);
    ++taken;
  }
  *state = level;
  *steps = taken;
}

int main() {
  float *state;
  int *steps;
  cudaMallocManaged(&state, sizeof(float));
  cudaMallocManaged(&steps, sizeof(int));
  *state = 0;
  integrate<<<1, 1>>>(0.1, 9000.05, state, steps);
  cudaDeviceSynchronize();
  expectNear("steps", *steps, 90001, 0);
  expectNear("level", *state, 2 * expl(-0.9L), 1e-4L);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs 2>%t.log
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: FileCheck %s < %t.log
// RUN: %emulate %s -- -I%inputs 2>&1 | FileCheck %s
// CHECK: remark: kept in double: {{.*}} [convergence]
