// The CUDA back end against a driver that only takes notes. No kernel runs here.
// RUN: gpu-rewrite compile %s -o %t
// RUN: env GPU_REWRITE_DEVICE=cuda LD_LIBRARY_PATH=%recording-driver %t | FileCheck %s
// RUN: env GPU_REWRITE_DEVICE=cuda LD_LIBRARY_PATH=%recording-driver FAILING_CALL=launch %t | FileCheck %s --check-prefix=FAILS
// RUN: %ptx %s | FileCheck %s --check-prefix=PTX
#include <cstdio>
#include <gpu-rewrite/array.h>

// The closure holds two pointers and the factor.
// PTX: .entry gpurw_kernel_0(
// PTX-NEXT: .param .align 8 .b8 gpurw_kernel_0_param_0[24],
// PTX-NEXT: .param .u64 gpurw_kernel_0_param_1
// PTX-NOT: .local
// PTX: st.{{(global.)?}}b32

int main() try {
  // CHECK: driver: allocate 4000
  // CHECK-NEXT: driver: upload 4000
  gpurw::array<float> v(1000, 1.0f);
  // CHECK-NEXT: driver: load
  // CHECK-NEXT: driver: gpurw_kernel_0
  // CHECK-NEXT: driver: gpurw_kernel_0<<<4, 256>>>
  // CHECK-NEXT: driver: launch 1000
  // CHECK-NEXT: driver: gpurw_kernel_0<<<4, 256>>>
  // CHECK-NEXT: driver: launch 1000
  for (double factor : {2.0, 3.0})
    v = gpurw::map([=](double x) { return x * factor; }, v);
  // CHECK-NEXT: driver: synchronize
  gpurw::synchronize();
  // CHECK-NEXT: driver: download 4000
  // CHECK-NEXT: driver: release
  v.to_vector();
} catch (const gpurw::error &problem) {
  // FAILS: CUDA could not launch a kernel: out of memory (error 2)
  std::puts(problem.what());
}
