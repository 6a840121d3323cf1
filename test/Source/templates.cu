// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs 2>%t.log && grep -v '^ *//' %t.cu | FileCheck %s
// RUN: FileCheck %s --check-prefix=SAYS < %t.log
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: gpu-rewrite %t.cu -- -I%inputs | diff %t.cu -
#include "managed.h"

// A float and a double instantiation share the text.
// CHECK: T both(T x) { return tanh(x * T(0.1)) + T(0.3); }
// SAYS: templates.cu:[[@LINE+1]]:{{.*}}[tie]
template <class T> __device__ T both(T x) { return tanh(x * 0.1) + 0.3; }

template <class T> __global__ void typed(T *v) {
  // CHECK: v[0] = both(v[0]) * T(0.7);
  v[0] = both(v[0]) * 0.7;
}

// Only double is asked for, so the callers ask for float.
// CHECK: T rebound(T x) { return sinh(x) * T(0.1); }
template <class T> __device__ T rebound(T x) { return sinh(x) * 0.1; }

// CHECK: float counted(float x) { return tanhf(x) * N; }
template <int N> __device__ double counted(double x) { return tanh(x) * N; }

template <class T> struct Scale {
  T gain;
  // CHECK: T apply(T x) const { return gain * x * T(0.1); }
  __device__ T apply(T x) const { return gain * x * 0.1; }
};

// A float would choose the specialisation.
template <class T> __device__ T special(T x) { return sinh(x) * 0.1; }
template <> __device__ float special(float) { return -1; }

// The double instantiation must not lose digits through a helper.
// CHECK: double helper(double x) { return cosh(x) * 0.1; }
// CHECK-NEXT: float helper_f32(float x)
__device__ double helper(double x) { return cosh(x) * 0.1; }
template <class T> __global__ void helped(T *v) { v[1] = helper(v[1]) * 0.7; }

__global__ void mixed(float *v) {
  v[5] = special(v[5] * 0.5) + helper(v[5]);
  // CHECK: v[0] = rebound(v[0] * 0.5f);
  v[0] = rebound(v[0] * 0.5);
  // CHECK: v[1] = rebound<float>(v[1]);
  v[1] = rebound<double>(v[1]);
  v[2] = counted<2>(v[2]) + counted<3>(v[3]);
  v[3] = Scale<float>{v[4]}.apply(v[3]);
}

int main() {
  float *f = managed<float>({2, 1});
  double *d = managed<double>({2, 1});
  float *v = managed<float>({1, 2, 0.5f, 0.25f, 3, 2});
  typed<<<1, 1>>>(f);
  typed<<<1, 1>>>(d);
  mixed<<<1, 1>>>(v);
  helped<<<1, 1>>>(f);
  helped<<<1, 1>>>(d);
  cudaDeviceSynchronize();
  expectNear("float", f[0], (tanhl(0.2L) + 0.3L) * 0.7L, 1e-6);
  expectNear("double keeps its digits", d[0], (tanhl(0.2L) + 0.3L) * 0.7L, 1e-15);
  expectNear("deduced", v[0], sinhl(0.5L) / 10, 1e-6);
  expectNear("named", v[1], sinhl(2) / 10, 1e-6);
  expectNear("values as arguments", v[2], 2 * tanhl(0.5L) + 3 * tanhl(0.25L), 1e-6);
  expectNear("member", v[3], 0.075L, 1e-6);
  expectNear("specialised", v[5], (sinhl(1) + coshl(2)) / 10, 1e-6);
  expectNear("helper", d[1], coshl(1) * 0.07L, 1e-15);
  return failures;
}
