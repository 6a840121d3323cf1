// RUN: gpu-rewrite %s -o %t.cu && grep -v '^ *//' %t.cu | FileCheck %s
// RUN: nvcc -c %t.cu -o %t.o
// RUN: gpu-rewrite %t.cu | diff %t.cu -
#include <algorithm>
#include <cstdio>

__device__ float pick(float x) { return x; }
__device__ float pick(double x) { return -x; }

__global__ void literals(float *v) {
  // CHECK: v[0] = v[0] * 0.5f + 1e-3f - 2.f * 0x1p-4f * v[1];
  v[0] = v[0] * double(0.5) + 1e-3 - 2.f * 0x1p-4f * v[1];
  // Constants fold in double and are rounded once.
  // CHECK: v[1] = (float)(2 * M_PI) * v[1];
  v[1] = 2 * M_PI * v[1];
  // Read as a float, this literal would round the other way.
  // CHECK: v[2] = v[2] * 1.500000000e+00f;
  v[2] = v[2] * 1.50000005960464477539063;
  // CHECK: v[3] += (v[3] > 1 ? v[3] : 0.1f) * v[4];
  v[3] += (v[3] > 1 ? v[3] : 0.1) * v[4];
}

__global__ void variables(float *v, const double *wide, int n) {
  // CHECK: const float a = v[0], b = tanhf(wide[0]);
  const double a = v[0], b = tanh(wide[0]);
  // CHECK: auto c = a * b;
  auto c = a * b;
  // CHECK: float pair[2] = {c, (float)n};
  double pair[2] = {c, (double)n};
  // CHECK: v[1] = pair[n] / n + fmaxf(a, 0.0f) + v[2] * c;
  v[1] = pair[n] / n + max(a, 0.0) + (double)v[2] * c;
}

__global__ void calls(float *v) {
  // CHECK: float x = __expf(tanhf(v[0] * 0.1f));
  double x = std::exp(tanh(v[0] * 0.1));
  // CHECK: v[1] = x * x + 1.0f / ((x - 1) * (x - 1) * (x - 1));
  v[1] = pow(x, 2) + 1.0 / pow(x - 1, 3.0);
  // The same overload is called, and `printf` gets what its format says.
  // CHECK: v[2] = pick((double)tanhf(x));
  v[2] = pick(tanh(x));
  // CHECK: v[3] = __shfl_down_sync(~0u, x, 1) * 0.5f;
  v[3] = __shfl_down_sync(~0u, x, 1) * 0.5;
  // CHECK: v[4] = __fdividef(x, 2.0f + __cosf(x));
  v[4] = x / (2.0 + cos(x));
}

__global__ void indices(float *v) {
  // CHECK: for (unsigned k = 0; k < 100; ++k)
  for (size_t k = 0; k < 100; ++k)
    // CHECK: v[k * 8 + k % 7] = 0;
    v[k * 8 + k % 7] = 0;
  // CHECK: int lane = (int)threadIdx.x - 16;
  long lane = (long)threadIdx.x - 16;
  // CHECK: printf("%ld %ld", (long)(lane / 3), (long)lane * 1000000000);
  printf("%ld %ld", lane / 3L, lane * 1000000000);
}

// Near misses: a type that something else depends on stays.
__device__ void touch(double *);
__global__ void pinned(float *v) {
  // CHECK: double measured = tanhf(v[0] * 0.1f);
  double measured = tanh(v[0] * 0.1);
  v[1] = measured * sizeof(measured);
  // CHECK: double hidden = tanhf(v[3] * 0.1f);
  double hidden = tanh(v[3] * 0.1);
  v[3] = hidden;
#if 0
  touch(&hidden);
#endif
}
