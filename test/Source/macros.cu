// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs && grep -v '^ *//' %t.cu | FileCheck %s
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: %emulate-nvcc %t.cu -I%inputs -DOTHER_BUILD
// RUN: gpu-rewrite %t.cu -- -I%inputs | diff %t.cu -
#include "managed.h"

// All uses agree, so the definitions change.
// CHECK: #define GAIN 0.1f{{$}}
// CHECK: #define BEND(x) (tanh(x) * 0.3f)
// CHECK: const float offset = 0.7f;
#define GAIN 0.1
#define BEND(x) (tanh(x) * 0.3)
const double offset = 0.7;

// The host uses these too.
// CHECK: #define THIRD 0.3333333333333333{{$}}
// CHECK: #define CURVE(x) (sinh(x) * 0.1)
// CHECK-NEXT: #define CURVE_F32(x) (sinh(x) * 0.1f)
// CHECK: constexpr double tenth = 0.1;
#define THIRD 0.3333333333333333
#define CURVE(x) (sinh(x) * 0.1)
constexpr double tenth = 0.1;

// The command line may give this another value.
// CHECK: #define STEP 0.2{{$}}
#ifndef STEP
#define STEP 0.2
#endif

#define SQUARE(x) ((x) * (x))

#ifdef OTHER_BUILD
// CHECK: typedef double real; /* 0.5 */
typedef double real; /* 0.5 */
#define TOLERANCE 1e-15
#else
typedef float real;
#define TOLERANCE 1e-6
#endif

__global__ void kernel(float *v) {
  // CHECK: v[0] = BEND(v[0]) * GAIN + offset;
  v[0] = BEND(v[0]) * GAIN + offset;
  // CHECK: v[1] = CURVE_F32(v[1]) * (float)THIRD + (float)tenth;
  v[1] = CURVE(v[1]) * THIRD + tenth;
  // CHECK: v[2] = SQUARE(v[2] * 0.1f) * (float)STEP * (float)M_PI;
  v[2] = SQUARE(v[2] * 0.1) * STEP * M_PI;
}

// CHECK: *v = *v * real(0.1) + real(0.3);
__global__ void switched(real *v) { *v = *v * 0.1 + 0.3; }

int main() {
  float *v = managed<float>({1, 2, 3});
  real *r = managed<real>({2});
  kernel<<<1, 1>>>(v);
  switched<<<1, 1>>>(r);
  cudaDeviceSynchronize();
  expectNear("definitions", v[0], tanhl(1) * 0.03L + 0.7L, 1e-6);
  expectNear("uses", v[1], sinhl(2) / 30 + 0.1L, 1e-6);
  expectNear("arguments", v[2], 0.018L * acosl(-1), 1e-6);
  expectNear("the build's precision", *r, 0.5L, TOLERANCE);
  expectNear("host", CURVE(2.0) * THIRD + tenth, sinhl(2) / 30 + 0.1L, 1e-15);
  return failures;
}
