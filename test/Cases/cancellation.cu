// Two forms that exist only because double has digits to spare: a finite difference with a tiny
// step, and a one-pass variance.
#include "expect.h"

__device__ double potential(double r) { return exp(-r) / r; }

__global__ void slope(const double *r, double *out) {
  const double h = 1e-7;
  *out = (potential(*r + h) - potential(*r - h)) / (2 * h);
}

__global__ void variance(const double *x, int n, double *out) {
  double sum = 0, squares = 0;
  for (int i = 0; i < n; ++i) {
    sum += x[i];
    squares += x[i] * x[i];
  }
  const double mean = sum / n;
  *out = sqrt(squares / n - mean * mean);
}

int main() {
  double *v;
  cudaMallocManaged(&v, 8 * sizeof(double));
  v[0] = 1.5;
  for (int i = 0; i < 4; ++i)
    v[4 + i] = 20000.1 + i;
  slope<<<1, 1>>>(v, v + 1);
  variance<<<1, 1>>>(v + 4, 4, v + 2);
  cudaDeviceSynchronize();
  expectNear("slope", v[1], -expl(-1.5L) * 2.5L / 2.25L, 1e-4L);
  expectNear("deviation", v[2], sqrtl(1.25L), 1e-4L);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs 2>%t.log
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: FileCheck %s < %t.log
// RUN: %emulate %s -- -I%inputs 2>&1 | FileCheck %s
// CHECK: remark: kept in double: {{.*}} [cancellation]
