// Code that depends on the layout of a double: a union, and rounding by a magic constant.
#include "expect.h"

__global__ void inspect(const double *in, int *out) {
  union {
    double real;
    unsigned long long bits;
  } value;
  value.real = in[0] * 3.0;
  out[0] = int(value.bits >> 52) - 1023;
  const double shifted = in[1] * 1.5 + 6755399441055744.0;
  out[1] = int(shifted - 6755399441055744.0);
}

int main() {
  double *in;
  int *out;
  cudaMallocManaged(&in, 2 * sizeof(double));
  cudaMallocManaged(&out, 2 * sizeof(int));
  in[0] = 100;
  in[1] = 7.1;
  inspect<<<1, 1>>>(in, out);
  cudaDeviceSynchronize();
  expectNear("exponent of 300", out[0], 8, 0);
  expectNear("10.65 rounded", out[1], 11, 0);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs 2>%t.log
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: FileCheck %s < %t.log
// RUN: %emulate %s -- -I%inputs 2>&1 | FileCheck %s
// CHECK: remark: kept in double: {{.*}} [bit-pattern]
