// Written in double throughout, with size_t indices. By default the arrays and the signature stay
// double, the arithmetic becomes float and exp becomes __expf.
#include "expect.h"

__device__ double normalCdf(double d) {
  const double k = 1.0 / (1.0 + 0.2316419 * fabs(d));
  const double series =
      k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const double tail = 0.3989422804014327 * exp(-0.5 * d * d) * series;
  return d > 0 ? 1.0 - tail : tail;
}

__global__ void price(const double *spot, const double *strike, const double *years, double *call,
                      double rate, double volatility, size_t n) {
  const size_t stride = (size_t)gridDim.x * blockDim.x;
  for (size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x; i < n; i += stride) {
    const double spread = volatility * sqrt(years[i]);
    const double d1 = (log(spot[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread;
    call[i] = spot[i] * normalCdf(d1) - strike[i] * exp(-rate * years[i]) * normalCdf(d1 - spread);
  }
}

int main() {
  const size_t n = 1000;
  double *spot, *strike, *years, *call;
  for (double **array : {&spot, &strike, &years, &call})
    cudaMallocManaged(array, n * sizeof(double));
  for (size_t i = 0; i < n; ++i) {
    spot[i] = 100;
    strike[i] = 100 + 0.01 * (n - 1 - i);
    years[i] = 1;
  }
  price<<<2, 128>>>(spot, strike, years, call, 0.05, 0.2, n);
  cudaDeviceSynchronize();
  expectNear("at the money", call[n - 1], 10.450583572185565L, 2e-5L);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: %emulate %s -- -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs 2>%t.log
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: nvcc -ptx -I%inputs %t.cu -o %t.ptx
// RUN: FileCheck %s --implicit-check-not='{{(add|sub|mul|fma|div|sqrt|rcp|abs|neg|setp)[a-z.]*\.f64}}' < %t.ptx
// RUN: %ptx %s -- -I%inputs | FileCheck %s --implicit-check-not='{{(add|sub|mul|fma|div|sqrt|rcp|abs|neg|setp)[a-z.]*\.f64}}'
// RUN: %ptx %s --arch=sm_90 -- -I%inputs | FileCheck %s --implicit-check-not='{{(add|sub|mul|fma|div|sqrt|rcp)[a-z.]*\.f64}}'
// CHECK: .entry _Z5pricePKdS0_S0_Pdddm
// CHECK: ex2.approx.f32
// CHECK: st.global.{{[bf]}}64
