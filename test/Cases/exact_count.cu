// A count passes through floating point. Float holds integers only up to 2^24.
#include "expect.h"

__global__ void windows(int length, int stride, int *out) { *out = (int)ceil((double)length / stride); }

int main() {
  int *out;
  cudaMallocManaged(&out, sizeof(int));
  windows<<<1, 1>>>(50000001, 2, out);
  cudaDeviceSynchronize();
  expectNear("windows", *out, 25000001, 0);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs 2>%t.log
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: FileCheck %s < %t.log
// RUN: %emulate %s -- -I%inputs 2>&1 | FileCheck %s
// CHECK: remark: kept in double: {{.*}} [exact-integer]
