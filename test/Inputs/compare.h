// Runs a function of one double on a device, as an array kernel or as a CUDA kernel, and compares
// it with the same function on the host, where nothing is ported or narrowed.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

inline int failures = 0;

#ifdef __CUDACC__
template <class Function> __global__ void apply(Function f, const double *x, double *y) {
  y[threadIdx.x] = f(x[threadIdx.x]);
}

template <class Function> std::vector<double> onDevice(Function f, std::vector<double> x) {
  const size_t bytes = x.size() * sizeof(double);
  double *in, *out;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, x.data(), bytes, cudaMemcpyHostToDevice);
  apply<<<1, x.size()>>>(f, in, out);
  failures += cudaMemcpy(x.data(), out, bytes, cudaMemcpyDeviceToHost) != cudaSuccess;
  return x;
}
#else
#include <gpu-rewrite/array.h>

template <class Function> std::vector<double> onDevice(Function f, std::vector<double> x) {
  return gpurw::array<double>(gpurw::map(f, gpurw::array<double>(x))).to_vector();
}
#endif

#ifndef TOLERANCE
#define TOLERANCE 2e-5
#endif

/// The error is relative, but near a zero it is taken against a tenth of the mean size.
template <class Function> void compare(const char *name, double low, double high, Function f) {
  const int count = 101;
  std::vector<double> x, want;
  double floor = 0, worst = 0;
  for (int i = 0; i < count; ++i) {
    x.push_back(low + (high - low) * (i + 0.37) / count);
    want.push_back(f(x.back()));
    floor += std::abs(want.back()) / (10 * count);
  }
  const std::vector<double> got = onDevice(f, x);
  for (int i = 0; i < count; ++i) {
    const double error = std::abs(got[i] - want[i]) / std::max(std::abs(want[i]), floor);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  std::printf("%s %s %.1e\n", worst <= TOLERANCE ? "ok  " : "FAIL", name, worst);
  failures += !(worst <= TOLERANCE);
}

#define COMPARE(name, low, high, ...) \
  compare(name, low, high, [](double x) -> double { return __VA_ARGS__; })
