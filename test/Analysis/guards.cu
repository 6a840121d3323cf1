// Where a guard is tested.
// RUN: %emulate %s --explain --arch=sm_75,sm_90 --stats=%t.json -- -I%inputs 2>%t.log
// RUN: FileCheck %s < %t.log
// RUN: grep kernel %t.json | FileCheck %s --check-prefix=LAUNCHES
// RUN: %emulate %s --int=keep --stats=%t.json -- -I%inputs
// RUN: not grep __i32 %t.json

// With only device code emitted, no launch is in sight.
// RUN: %ptx %s --explain -- -I%inputs 2>%t.log | not grep __i32
// RUN: FileCheck %s --check-prefix=DEVICE < %t.log
#include "managed.h"

// CHECK-DAG: 'launched<long>' runs in 32 bits if its launch finds rows, columns in [0, 2^31); int holds rows * columns
// DEVICE-DAG: :[[@LINE+2]]:{{.*}} a guard inside it would cost more than it saves [unprofitable]
template <class T> __global__ void launched(T rows, T columns, T *out) {
  *out = (rows * columns) % (threadIdx.x + 7);
}

// CHECK-DAG: 'pointedAt' runs in 32 bits if it finds
// DEVICE-DAG: 'pointedAt' runs in 32 bits if it finds
__global__ void pointedAt(long first, long count, long width, long *out) {
  *out = 0;
  for (long i = first; i < first + count; ++i)
    *out += i / width + i % width;
}

// CHECK-DAG: :[[@LINE+2]]:{{.*}} a 32-bit copy of the kernel would gain too little [unprofitable]
__global__ void plain(long *out, size_t shift) {
  out[threadIdx.x + shift] = 1;
}

// CHECK-DAG: :[[@LINE+2]]:{{.*}} kept in 64 bits: its values are not proven to fit 32 bits [integer-range]
__global__ void hashed(long width, unsigned long *out) {
  *out = (blockIdx.x * 256UL + threadIdx.x) * 2654435761UL % width;
}

int main() {
  long *out = managed({0L});
  // LAUNCHES: "launched<long>__i32"
  // LAUNCHES-NEXT: "pointedAt"
  // LAUNCHES-NEXT: "pointedAt"
  // LAUNCHES-NEXT: "plain"
  // LAUNCHES-NEXT: "hashed"
  launched<<<1, 1>>>(30L, 40L, out);
  auto *kernel = pointedAt;
  kernel<<<1, 1>>>(10, 3, 4, out + 1);
  pointedAt<<<1, 1>>>((1L << 31) - 1, 2, 2, out + 2);
  plain<<<1, 1>>>(out, 3);
  hashed<<<1, 1>>>(5, (unsigned long *)out + 4);
  cudaDeviceSynchronize();
  expectTrue("results", out[0] == 3 && out[1] == 12 && out[2] == 1L << 31 && out[3] == 1);
  return failures;
}
