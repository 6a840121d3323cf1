// One call needs a helper in double. It keeps the original, and the others get a twin.
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs && grep -v '^ *//' %t.cu | FileCheck %s
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: gpu-rewrite %t.cu -- -I%inputs | diff %t.cu -
#include "managed.h"

// CHECK: double curve(double x) { return sinh(x) * 0.3 + x * x * 0.1; }
// CHECK-NEXT: float curve_f32(float x) { return sinhf(x) * 0.3f + x * x * 0.1f; }
__device__ double curve(double x) { return sinh(x) * 0.3 + x * x * 0.1; }

__global__ void kernel(float *v, double *d) {
  // CHECK: v[0] = curve_f32(v[0]) * 0.5f;
  v[0] = curve(v[0]) * 0.5;
  // CHECK: d[0] = (curve(d[0] + 1e-7) - curve(d[0])) / 1e-7;
  d[0] = (curve(d[0] + 1e-7) - curve(d[0])) / 1e-7;
}

int main() {
  float *v = managed<float>({1});
  double *d = managed<double>({1});
  kernel<<<1, 1>>>(v, d);
  cudaDeviceSynchronize();
  expectNear("value", v[0], (sinhl(1) * 0.3L + 0.1L) / 2, 1e-6);
  expectNear("slope", d[0], coshl(1) * 0.3L + 0.2L, 1e-6);
  return failures;
}
