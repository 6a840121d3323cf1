// RUN: %emulate %s | FileCheck %s --match-full-lines --strict-whitespace
// RUN: %emulate-nvcc %s | FileCheck %s --match-full-lines --strict-whitespace
#include <cstdio>

__global__ void formats(const char *none) {
  const char local[] = {'a', 'b', 'c'};
  const int count = printf("%d|%5u|%-4x|%lld|%zu|%hd|%c|%%\n", -1, 2u, 255, -(1LL << 40), size_t{3}, -2, 'z');
  printf("%f|%.2e|%8.3g|%*d|%.*s|%s|%s|%d\n", 0.5f, 1234.5, 1 / 3.0, 4, 7, 2, local, "text", none, count);
}

__global__ void greet() { printf("block %d, thread %d\n", blockIdx.x, threadIdx.x); }

int main() {
  // A kernel's output waits until the host does.
  //      CHECK:launched
  // CHECK-NEXT:-1|    2|ff  |-1099511627776|3|-2|z|%
  // CHECK-NEXT:0.500000|1.23e+03|   0.333|   7|ab|text|(null)|7
  // CHECK-NEXT:waited
  formats<<<1, 1>>>(nullptr);
  std::puts("launched");
  cudaDeviceSynchronize();
  std::puts("waited");
  // CHECK-NEXT:block 0, thread 0
  // CHECK-NEXT:block 0, thread 1
  // CHECK-NEXT:block 1, thread 0
  //      CHECK:block 98, thread 1
  // CHECK-NEXT:block 99, thread 0
  greet<<<100, 2>>>();
}
