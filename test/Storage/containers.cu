// Vectors of the standard library and of Thrust.
// RUN: %both-routes %s %t.cu -- -std=c++17 | FileCheck %s --match-full-lines
#include "expect.h"
#include <memory>
#include <numeric>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>
#include <vector>

struct Square {
  __host__ __device__ double operator()(double x) const { return x * x; }
};

__global__ void shift(const double *in, double *out) { out[threadIdx.x] = in[threadIdx.x] + 1; }

int main() {
  const int n = 32;
  // CHECK-DAG: input: 8 host-use converted
  // CHECK-DAG: x: 8 to 4
  // CHECK-DAG: y: 8 to 4
  // CHECK-DAG: z: 8 to 4
  // CHECK-DAG: result: 8 to 4
  std::vector<double> input;
  for (int i = 0; i < n; ++i)
    input.push_back(0.1 * i);
  thrust::device_vector<double> x(input.begin(), input.end());
  thrust::device_vector<double> y(n), z(n);
  thrust::transform(x.begin(), x.end(), y.begin(), Square());
  shift<<<1, n>>>(thrust::raw_pointer_cast(y.data()), thrust::raw_pointer_cast(z.data()));
  thrust::host_vector<double> result = z;
  expectNear("reduced", thrust::reduce(y.begin(), y.end(), 0.0), 104.16L, 1e-6L);
  expectNear("result", result[20], 5, 1e-6L);
  expectNear("the input is still double", std::accumulate(input.begin(), input.end(), 0.0), 49.6L, 1e-14L);

  // CHECK-DAG: owned: 8 to 4
  std::unique_ptr<double[]> owned(new double[n]);
  cudaMemcpy(owned.get(), thrust::raw_pointer_cast(z.data()), n * sizeof(double), cudaMemcpyDeviceToHost);
  expectNear("owned", owned[n - 1], 3.1L * 3.1L + 1, 1e-6L);
  return failures;
}
