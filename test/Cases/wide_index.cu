// Every argument fits 32 bits, but in the second launch the product of two of them does not. The
// first launch should take the 32-bit path; both must be exact.
#include "expect.h"

__global__ void locate(long firstRow, long width, long tile, int *tileOf) {
  const long row = firstRow + threadIdx.x;
  tileOf[threadIdx.x] = (row * width + 5) / tile;
}

int main() {
  int *tileOf;
  cudaMallocManaged(&tileOf, 32 * sizeof(int));
  locate<<<1, 32>>>(100, 900, 7, tileOf);
  cudaDeviceSynchronize();
  expectNear("small", tileOf[31], (131 * 900 + 5) / 7, 0);
  locate<<<1, 32>>>(600000, 9000, 7000, tileOf);
  cudaDeviceSynchronize();
  expectNear("large", tileOf[31], (600031LL * 9000 + 5) / 7000, 0);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: %emulate %s -- -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs 2>%t.log
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: %ptx %s -- -I%inputs | FileCheck %s
// CHECK: div.s64

// RUN: %emulate %s --stats=%t.json -- -I%inputs
// RUN: FileCheck %s --check-prefix=PATHS < %t.json
// PATHS: "kernel": "locate__i32"
// PATHS: "kernel": "locate"
