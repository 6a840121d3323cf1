// Generator state needs all 64 bits, and a uniform drawn from [0, 1) must not round up to 1.
#include "expect.h"

__host__ __device__ unsigned long long advance(unsigned long long s) {
  return s * 6364136223846793005ULL + 1442695040888963407ULL;
}

__global__ void draw(unsigned long long *state, float *waitingTime) {
  const double u = (state[0] >> 11) * 0x1p-53;
  *waitingTime = -log(1.0 - u);
  state[1] = advance(advance(state[0]));
}

int main() {
  unsigned long long *state;
  float *waitingTime;
  cudaMallocManaged(&state, 16);
  cudaMallocManaged(&waitingTime, sizeof(float));
  state[0] = ~0ULL << 24;
  draw<<<1, 1>>>(state, waitingTime);
  cudaDeviceSynchronize();
  expectNear("waiting time", *waitingTime, 40 * logl(2), 1e-4L);
  expectTrue("state", state[1] == advance(advance(state[0])));
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs 2>%t.log
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: FileCheck %s < %t.log
// RUN: %emulate %s -- -I%inputs 2>&1 | FileCheck %s
// CHECK-DAG: :9:37: remark: kept in double: {{.*}} [exact-integer]
// CHECK-DAG: :10:19: remark: kept in double: {{.*}} [exact-integer]
