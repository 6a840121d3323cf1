// RUN: gpu-rewrite-opt %s --gpurw-plan=guards --gpurw-clone-guarded --gpurw-narrow-integers | FileCheck %s

// CHECK-LABEL: @quotient(
// CHECK: arith.divsi %{{.*}} : i64
// CHECK-LABEL: @quotient__i32(
// CHECK-SAME: gpurw.guarded
// CHECK: arith.muli %{{.*}} overflow<nsw, nuw> : i32
// CHECK: arith.divui %{{.*}} : i32
llvm.func @quotient(%a: i64, %b: i64, %out: !llvm.ptr) attributes {gpurw.kernel} {
  %product = arith.muli %a, %a : i64
  %result = arith.divsi %product, %b : i64
  llvm.store %result, %out : i64, !llvm.ptr
  llvm.return
}

// No test of the launch can bound what is in memory.
// CHECK-NOT: @loaded__i32
llvm.func @loaded(%b: i64, %out: !llvm.ptr) attributes {gpurw.kernel} {
  %a = llvm.load %out : !llvm.ptr -> i64
  %result = arith.divsi %a, %b : i64
  llvm.store %result, %out : i64, !llvm.ptr
  llvm.return
}
