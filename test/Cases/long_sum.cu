// A running sum of 400,000 terms. The terms may become float; the sum must keep its accuracy.
#include "expect.h"

__global__ void total(const float *x, int n, double *out) {
  double sum = 0;
  for (int i = 0; i < n; ++i)
    sum += 0.1 * exp(-x[i % 4] * 0.5);
  *out = sum;
}

int main() {
  float *x;
  double *out;
  cudaMallocManaged(&x, 4 * sizeof(float));
  cudaMallocManaged(&out, sizeof(double));
  for (int i = 0; i < 4; ++i)
    x[i] = 1;
  total<<<1, 1>>>(x, 400000, out);
  cudaDeviceSynchronize();
  expectNear("sum", *out, 40000 * expl(-0.5L), 1e-5L);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs 2>%t.log
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: FileCheck %s < %t.log
// RUN: %emulate %s -- -I%inputs 2>&1 | FileCheck %s
// CHECK: remark: kept in double: {{.*}} [running-total]
