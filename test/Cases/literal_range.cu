// Literals that float cannot hold: one would become zero, the other infinity.
#include "expect.h"

__global__ void weigh(const float *in, float *out) {
  const double zero = in[0];
  out[0] = log(zero + 1e-300);
  const double marker = in[1] > 0 ? 1e40 : in[1];
  out[1] = 2.0 + marker * zero;
}

int main() {
  float *v;
  cudaMallocManaged(&v, 4 * sizeof(float));
  v[0] = 0;
  v[1] = 1;
  weigh<<<1, 1>>>(v, v + 2);
  cudaDeviceSynchronize();
  expectNear("guarded log", v[2], logl(1e-300L), 1e-5L);
  expectNear("marker with no weight", v[3], 2, 1e-6L);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs 2>%t.log
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: FileCheck %s < %t.log
// RUN: %emulate %s -- -I%inputs 2>&1 | FileCheck %s
// CHECK: remark: kept in double: {{.*}} [magnitude]
