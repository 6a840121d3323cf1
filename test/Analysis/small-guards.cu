// Under --int=storage even a small gain gets a 32-bit copy, and all of its index arithmetic is narrow.
// RUN: %emulate %s --int=storage --stats=%t.json -- -I%inputs
// RUN: grep kernel %t.json | FileCheck %s --check-prefix=LAUNCHES
// RUN: gpu-rewrite compile %s --int=storage --math=fastest --emit=obj -o %t.o -- -I%inputs
// RUN: llvm-strings %t.o | FileCheck %s
#include "managed.h"

__device__ bool isPast(size_t index, size_t end) { return index >= end; }

// CHECK-LABEL: .entry {{.*}}shifted{{.*}}__i32(
// CHECK-NOT: setp{{.*}}64
// CHECK: sqrt.approx.ftz.f32
__global__ void shifted(float *out, size_t skip, size_t count) {
  const size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x + skip;
  if (!isPast(i + 1, count))
    out[i] = sqrt(out[i] * 4.0);
}

// A grid-stride loop carries no 64-bit offset.
// CHECK-LABEL: .entry {{.*}}strided{{.*}}__i32(
// CHECK: {{^\$L__BB}}
// CHECK: {{mul|mad}}.wide
// CHECK: bra
__global__ void strided(float *out, size_t count) {
  for (size_t i = threadIdx.x; i < count; i += size_t(gridDim.x) * blockDim.x)
    out[i] += 1;
}

int main() {
  float *out = managed({1.0f, 4.0f, 9.0f, 16.0f});
  // LAUNCHES: "shifted__i32"
  // LAUNCHES-NEXT: "shifted"
  // LAUNCHES-NEXT: "strided__i32"
  shifted<<<1, 4>>>(out, 2, 4);
  shifted<<<1, 1>>>(out, 1, 1UL << 32);
  strided<<<1, 3>>>(out, 4);
  cudaDeviceSynchronize();
  const float want[] = {2, 5, 7, 17};
  for (int i = 0; i < 4; ++i)
    expectNear("result", out[i], want[i], 1e-6L);
  return failures;
}
