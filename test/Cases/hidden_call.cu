// The double arithmetic sits two calls below a float kernel. No FP64 may remain outside the slow
// path of sinf, and the host's own call of `growth` must stay in double.
#include "expect.h"

__host__ __device__ double shifted(double a) { return a + 1.0; }
__host__ __device__ double growth(double x) { return shifted(exp(sin(x))) - 0.25; }

__global__ void apply(float *v) { v[threadIdx.x] = growth(v[threadIdx.x]); }

int main() {
  float *v;
  cudaMallocManaged(&v, 2 * sizeof(float));
  v[0] = 3.1f;
  v[1] = 4.2f;
  apply<<<1, 2>>>(v);
  cudaDeviceSynchronize();
  expectNear("device growth(3.1)", v[0], 1.0424572455982593L + 0.75L, 1e-5L);
  expectNear("device growth(4.2)", v[1], 0.4182918968212489L + 0.75L, 1e-5L);
  expectNear("host growth(3.1)", growth(3.1), 1.0424572455982593L + 0.75L, 1e-14L);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: %emulate %s -- -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs 2>%t.log
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: nvcc -ptx -I%inputs %t.cu -o %t.ptx
// RUN: grep -v '\.reg' %t.ptx | FileCheck %s --implicit-check-not=.f64
// RUN: %ptx %s -- -I%inputs | sed -n '/\.entry/,/^}/p' | FileCheck %s --implicit-check-not=.f64
// CHECK: .entry _Z5applyPf
// The long reduction inside sinf.
// CHECK: cvt.rn.f64.s64
// CHECK-NEXT: mul{{(.rn)?}}.f64
// CHECK-NEXT: cvt.rn.f32.f64
// CHECK: ex2.approx.f32
