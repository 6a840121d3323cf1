// Shuffles are lowered by us, not by Clang's header. Their operands must be the same.
// RUN: %same-as-clang %s
// RUN: %ptx %s --no-rewrite | FileCheck %s
// RUN: %ptx %s | FileCheck %s

extern "C" __global__ void kernel(float *v) {
  // CHECK: shfl.sync.idx.b32 {{.*}}, 3, 31, -1;
  v[0] = __shfl_sync(~0u, v[0], 3);
  // CHECK: shfl.sync.up.b32 {{.*}}, 1, 4096, 255;
  v[1] = __shfl_up_sync(255, v[1], 1, 16);
  // CHECK: shfl.sync.down.b32 {{.*}}, 2, 6175, -1;
  v[2] = __shfl_down_sync(~0u, v[2], 2, 8);
  // CHECK: shfl.sync.bfly.b32 {{.*}}, 4, 31, -1;
  v[3] = __shfl_xor_sync(~0u, v[3], 4);
}
