// RUN: gpu-rewrite-opt %s --gpurw-plan=remarks --verify-diagnostics -o /dev/null
// RUN: gpu-rewrite-opt %s --gpurw-plan=force --gpurw-narrow-floats | FileCheck %s
// RUN: not gpu-rewrite-opt %s --gpurw-plan=device=abacus 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: unknown value of 'math' or 'device'

// CHECK-LABEL: @axpy
// CHECK: arith.mulf %{{.*}} : f32
// CHECK: arith.addf %{{.*}} : f32
llvm.func @axpy(%a: f64, %x: f64, %y: f64, %out: !llvm.ptr) attributes {gpurw.kernel} {
  // expected-remark @below {{[unprofitable]}}
  %0 = arith.mulf %a, %x : f64
  // expected-remark @below {{[unprofitable]}}
  %1 = arith.addf %0, %y : f64
  llvm.store %1, %out : f64, !llvm.ptr
  llvm.return
}

// Not even force breaks code that reads bits.
// CHECK-LABEL: @bits
// CHECK: math.tanh %{{.*}} : f64
llvm.func @bits(%x: f64) -> i64 attributes {gpurw.kernel} {
  // expected-remark @below {{[bit-pattern]}}
  %0 = math.tanh %x : f64
  %1 = arith.bitcast %0 : f64 to i64
  llvm.return %1 : i64
}
