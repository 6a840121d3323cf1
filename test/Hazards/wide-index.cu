// Indices whose steps pass 32 bits, through a helper, a member and an argument. Each kernel is
// launched once where all fits, and then where one step does not.
// RUN: %emulate %s --stats=%t.json -- -I%inputs
// RUN: grep kernel %t.json | FileCheck %s
#include "managed.h"

__device__ __noinline__ long flatten(long row, long width) { return row * width + threadIdx.x; }
__global__ void helper(long row, long width, long *out) { *out = flatten(row, width) / width; }

struct Shape {
  int rank;
  size_t sizes[3];
  __device__ size_t volume() const { return sizes[0] * sizes[1] * sizes[2]; }
};
__global__ void member(Shape shape, long *out) { *out = shape.volume() / shape.sizes[shape.rank - 1]; }

// Only the last increment overflows.
__global__ void argument(long first, long end, long step, long *out) {
  *out = 0;
  for (long i = first; i < end; i += step)
    *out += i / step;
}

// Short integers have small ranges, though one is unsigned and the other wraps round.
__global__ void shortIndex(const long *in, int n, long stride, long *out) {
  if (const unsigned short row = *in; row < n)
    *out = (row * stride - 1) / n;
}
__global__ void shortCounter(const long *in, long stride, long *out) {
  unsigned char phase = 0;
  for (long offset = 0; *out < *in; offset += stride, ++phase)
    *out = offset / stride + (phase & 0);
}

// A seed is no index, and must not turn the launch away.
__global__ void nearMiss(size_t seed, long width, long *out) {
  out[(threadIdx.x + 40L) / width] = (seed + threadIdx.x) * 0x9E3779B97F4A7C15UL >> 60;
}

int main(int count, char **) {
  long *out = managed({0L});
  // CHECK: "helper__i32"
  // CHECK-NEXT: "helper"
  // CHECK-NEXT: "helper"
  helper<<<1, 1>>>(46340, 46340, out);
  helper<<<1, 1>>>(46341, 46341, out + 1);
  helper<<<1, 1>>>(-5, 7, out + 2);
  // CHECK-NEXT: "member__i32"
  // CHECK-NEXT: "member"
  member<<<1, 1>>>({3, {1000, 1000, 1000}}, out + 3);
  member<<<1, 1>>>({3, {2000, 2000, 2000}}, out + 4);
  // CHECK-NEXT: "argument__i32"
  // CHECK-NEXT: "argument"
  argument<<<1, 1>>>(0, 1000000000, 500000000, out + 5);
  argument<<<1, 1>>>(0, 2100000000, 1000000000, out + 6);
  // CHECK-NEXT: "nearMiss__i32"
  nearMiss<<<1, 1>>>(size_t(count) << 40, 5, out);
  long *more = managed({59999L, 1000L});
  shortIndex<<<1, 1>>>(more, 60000, 65536, more + 2);
  shortCounter<<<1, 1>>>(more + 1, 8000000, more + 3);
  cudaDeviceSynchronize();
  expectTrue("helper", out[0] == 46340 && out[1] == 46341 && out[2] == -5);
  expectTrue("member", out[3] == 1000000 && out[4] == 4000000);
  expectTrue("argument", out[5] == 1 && out[6] == 3);
  expectTrue("near miss", out[8] == long((1UL << 40) * 0x9E3779B97F4A7C15UL >> 60));
  expectTrue("short types", more[2] == (59999L * 65536 - 1) / 60000 && more[3] == 1000);
  return failures;
}
