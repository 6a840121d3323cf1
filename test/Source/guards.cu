// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs && grep -v '^ *// [A-Z]' %t.cu | FileCheck %s
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: gpu-rewrite %t.cu -- -I%inputs | diff %t.cu -
// RUN: gpu-rewrite %s --int=keep -- -I%inputs | diff %s -
#include "managed.h"

// CHECK: {{^// gpu-rewrite: k}}eep
// CHECK-NEXT: __global__ void cells(size_t *out, size_t first, size_t width, size_t height) {
// CHECK: static __global__ void cells_i32(size_t *out, {{int|unsigned}} first,
// CHECK: static inline bool cells_fits_i32(
// CHECK: static inline void launch_cells(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream,
__global__ void cells(size_t *out, size_t first, size_t width, size_t height) {
  size_t i = first + threadIdx.x;
  out[threadIdx.x] = i % width + 10 * (i / width % height) + 100 * (i / width / height % 7);
}

// The proofs hold for the instantiations that were seen.
// CHECK: if ((Gain == 2 || Gain == 3) && scaled_fits_i32(
template <int Gain> __global__ void scaled(float *out, size_t first, size_t width, size_t height = 5) {
  size_t i = first * Gain + threadIdx.x;
  out[threadIdx.x] = i % width + 10 * (i / width % height) + 100 * (i / width / height % 7);
}

int main(int argc, char **) {
  size_t *out = managed<size_t>({});
  const size_t width = 6 + argc, height = 4 + argc;
  for (size_t first : {size_t(1000), size_t(1) << 31, (size_t(1) << 32) - 2, size_t(1) << 40}) {
    // CHECK: launch_cells(1, 4, 0, 0, out, first, width, height);
    // CHECK-NEXT: launch_cells(1, 4, 0, cudaStreamPerThread, out + 4, first + 4, width, height);
    cells<<<1, 4>>>(out, first, width, height);
    cells<<<1, 4, 0, cudaStreamPerThread>>>(out + 4, first + 4, width, height);
    cudaDeviceSynchronize();
    for (size_t i = first; i < first + 8; ++i)
      expectTrue("cell", out[i - first] == i % 7 + 10 * (i / 7 % 5) + 100 * (i / 35 % 7));
  }
  float *f = managed<float>({});
  // The third is too large for only one of the instantiations.
  for (size_t first : {size_t(1000), size_t(1) << 29, size_t(3) << 28, size_t(3) << 29}) {
    // CHECK: launch_scaled<2>(1, 1, f, first, width);
    scaled<2><<<1, 1>>>(f, first, width);
    scaled<3><<<1, 1>>>(f + 1, first, width, height);
    cudaDeviceSynchronize();
    for (size_t gain : {2, 3}) {
      size_t i = first * gain;
      expectTrue("template", f[gain - 2] == i % 7 + 10 * (i / 7 % 5) + 100 * (i / 35 % 7));
    }
  }
  return failures;
}
