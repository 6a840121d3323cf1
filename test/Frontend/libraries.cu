// RUN: %same-as-clang %s
// RUN: %ptx %s --arch=sm_90 --target-gpu=l4 | FileCheck %s
#include <cub/block/block_reduce.cuh>
#include <cuda/std/complex>
#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/transform_reduce.h>

// CHECK-LABEL: .entry complexProduct
// CHECK-NOT: .f64
// CHECK: ret;
extern "C" __global__ void complexProduct(float *v) {
  cuda::std::complex<double> z(v[0], v[1]);
  z = z + conj(z) * 0.25;
  v[2] = z.real() * z.imag();
}

// CHECK-LABEL: .entry blockSum
// CHECK: shfl.sync.down
extern "C" __global__ void blockSum(float *v) {
  using Reduce = cub::BlockReduce<float, 128>;
  __shared__ Reduce::TempStorage storage;
  v[blockIdx.x] = Reduce(storage).Sum(v[threadIdx.x]);
}

struct Weight {
  __device__ double operator()(float x) const { return exp(-0.5 * x); }
};

// CHECK-LABEL: .entry sequential
// CHECK: ex2.approx.f32
// CHECK: add{{(.rn)?}}.f64
extern "C" __global__ void sequential(const float *v, int n, double *out) {
  *out = thrust::transform_reduce(thrust::seq, v, v + n, Weight{}, 0.0, cuda::std::plus<double>{});
}
