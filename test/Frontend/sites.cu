// Sites tell apart what line and column cannot: the operations of one macro, and the
// instantiations of one template. Positions are the real ones again afterwards.
// RUN: gpu-rewrite compile %s --emit=mlir -o - 2>%t.log | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.log
// RUN: %ptx %s -- -g | FileCheck %s --check-prefix=LINES --implicit-check-not=gpurw-sites

#define BOTH(x, count) (count = (int)(x * 0.1), tanh(x * 0.3))

// CHECK-LABEL: @macro
// CHECK: arith.mulf %{{.*}} : f64
// CHECK: arith.mulf %{{.*}} : f32
// REMARK: sites.cu:[[@LINE+2]]:67: remark: kept in double: {{.*}} [exact-integer]
// LINES: .loc 1 [[@LINE+1]] 67
extern "C" __global__ void macro(float *v, float x, int n) { *v = BOTH(x, n) * n; }

template <class Out> __global__ void convert(const float *in, Out *out) { *out = *in * 0.7; }
// CHECK-LABEL: @_Z7convertIfE
// CHECK: arith.mulf %{{.*}} : f32
template __global__ void convert(const float *, float *);
// CHECK-LABEL: @_Z7convertIiE
// CHECK: arith.mulf %{{.*}} : f64
template __global__ void convert(const float *, int *);
