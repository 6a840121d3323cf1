// The host's arithmetic stays double, so that a program's own check still compares float with double.
// RUN: %both-routes %s %t.cu | FileCheck %s --match-full-lines
// RUN: %both-routes %s %t.cu --all --force | FileCheck %s --match-full-lines --check-prefix=FORCED
#include "expect.h"
#include <algorithm>
#include <vector>

__constant__ double factors[2];

__global__ void scale(const double *in, double *out) { out[threadIdx.x] = in[threadIdx.x] * factors[1]; }
__global__ void copy(const double *in, double *out) { out[threadIdx.x] = in[threadIdx.x]; }

int main() {
  const int n = 16;
  const size_t bytes = n * sizeof(double);
  // CHECK-DAG: input: 8 host-use converted
  // CHECK-DAG: own: 8 host-use converted
  // CHECK-DAG: output: 8 to 4
  // CHECK-DAG: both: 8 host-use converted
  // CHECK-DAG: in: 8 to 4
  // CHECK-DAG: out: 8 to 4
  // CHECK-DAG: factors: 8 to 4
  // FORCED-DAG: input: 8 host-use converted
  std::vector<double> input(n), output(n), both(n, 1.0);
  double own[2] = {0, 1.0 / 3};
  for (int i = 0; i < n; ++i)
    input[i] = 0.1 * (i + 1);
  double *in, *out;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpyToSymbol(factors, own + 1, sizeof(double), sizeof(double));
  cudaMemcpyAsync(in, input.data(), bytes, cudaMemcpyHostToDevice, stream);
  scale<<<1, n, 0, stream>>>(in, out);
  cudaMemcpyAsync(both.data(), out, bytes, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  cudaMemcpy(output.data(), out, bytes, cudaMemcpyDeviceToHost);

  double worst = 0;
  for (int i = 0; i < n; ++i)
    worst = std::max(worst, std::abs(output[i] - input[i] * own[1]));
  expectTrue("the check sees the rounding", worst > 1e-10 && worst < 1e-6);
  expectNear("the reference is double", input[n - 1] * own[1], 1.6L / 3, 1e-15L);
  expectNear("converted back", both[n - 1], 1.6L / 3, 1e-6L);
  const long double third = output[2];
  expectNear("arithmetic on results is double", output[2] * output[2] / 7, third * third / 7, 1e-15L);
  expectNear("overloads are those of double", std::sqrt(output[2]), sqrtl(third), 1e-15L);
  auto deduced = output[2];
  deduced += 1e-12;
  expectNear("auto is double", deduced, third + 1e-12L, 1e-15L);
  expectNear("templates deduce double", std::max(output[2], 0.0), third, 0);
  cudaMemcpyFromSymbol(own, factors, sizeof own);
  expectNear("read from a symbol", own[1], 1.0L / 3, 1e-6L);

  // Managed memory has no copy at which to convert.
  // CHECK-DAG: managed: 8 host-use
  // FORCED-DAG: managed: 8 to 4
  double *managed;
  cudaMallocManaged(&managed, bytes);
  for (int i = 0; i < n; ++i)
    managed[i] = 0.5 * i;
  copy<<<1, n>>>(managed, out);
  cudaMemcpy(output.data(), out, bytes, cudaMemcpyDeviceToHost);
  expectNear("managed", output[3], managed[3], 1e-6L);
  return failures;
}
