// The exit test is out of float's reach: narrowed, the loop never ends.
#include "expect.h"

__global__ void cubeRoot(double *v) {
  const double a = v[threadIdx.x];
  double x = a;
  while (fabs(x * x * x - a) > 1e-11)
    x -= (x * x * x - a) / (3.0 * x * x);
  v[threadIdx.x] = x;
}

int main() {
  double *v;
  cudaMallocManaged(&v, 16 * sizeof(double));
  for (int i = 0; i < 16; ++i)
    v[i] = 2 + i;
  cubeRoot<<<1, 16>>>(v);
  cudaDeviceSynchronize();
  expectNear("cbrt(17)", v[15], cbrtl(17), 1e-6L);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs 2>%t.log
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: FileCheck %s < %t.log
// RUN: %emulate %s -- -I%inputs 2>&1 | FileCheck %s
// CHECK: remark: kept in double: {{.*}} [convergence]
