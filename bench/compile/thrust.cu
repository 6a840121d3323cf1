//===- thrust.cu - A file that is mostly Thrust's -------------------------===//

#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>

struct Wave {
  __host__ __device__ double operator()(double x) const {
    return exp(-0.001 * x) * sin(x);
  }
};

int main() {
  thrust::device_vector<double> values(1000);
  thrust::tabulate(values.begin(), values.end(), Wave());
  thrust::sort(values.begin(), values.end());
  const double total = thrust::transform_reduce(
      values.begin(), values.end(), Wave(), 0.0, cuda::std::plus<>());
  return total > 0 ? 0 : 1;
}
