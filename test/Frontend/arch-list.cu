// CUB names its kernels after the list of architectures, which host and device must agree on.
// RUN: %emulate %s --arch=sm_90,sm_80 | FileCheck %s
// CHECK: 800 900
#include <cstdio>
#include <cub/util_device.cuh>

__global__ void list() { printf("%d %d\n", __CUDA_ARCH_LIST__); }

int main() {
  int version = 0;
  list<<<1, 1>>>();
  return cub::PtxVersion(version) != cudaSuccess || version != 800;
}
