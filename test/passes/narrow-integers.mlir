// RUN: gpu-rewrite-opt %s --gpurw-narrow-integers | FileCheck %s

// CHECK-LABEL: @counter
// CHECK: ^bb1(%[[I:.*]]: i32):
// CHECK: arith.cmpi ult, %[[I]], %{{.*}} : i32
// CHECK: arith.muli %[[I]], %[[I]] overflow<nsw, nuw> : i32
// CHECK: arith.extui %{{.*}} : i32 to i64
// CHECK: arith.addi %[[I]], %{{.*}} : i32
llvm.func @counter(%out: !llvm.ptr) attributes {gpurw.kernel} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %hundred = arith.constant 100 : i64
  llvm.br ^test(%zero : i64)
^test(%i: i64):
  %more = arith.cmpi slt, %i, %hundred : i64
  llvm.cond_br %more, ^body, ^done
^body:
  %square = arith.muli %i, %i : i64
  llvm.store %square, %out : i64, !llvm.ptr
  %next = arith.addi %i, %one : i64
  llvm.br ^test(%next : i64)
^done:
  llvm.return
}

// CHECK-LABEL: @guarded
// CHECK: arith.cmpi ult, %{{.*}} : i64
// CHECK: arith.divui %{{.*}} : i32
// CHECK: arith.divsi %{{.*}} : i64
llvm.func @guarded(%n: i64) -> i64 attributes {gpurw.kernel} {
  %seven = arith.constant 7 : i64
  %limit = arith.constant 4294967296 : i64
  %small = arith.cmpi ult, %n, %limit : i64
  llvm.cond_br %small, ^fits, ^other
^fits:
  %0 = arith.divsi %n, %seven : i64
  llvm.return %0 : i64
^other:
  %1 = arith.divsi %n, %seven : i64
  llvm.return %1 : i64
}

// CHECK-LABEL: @thread_index
// CHECK: arith.subi %{{.*}} overflow<nsw> : i32
// CHECK: arith.extsi
llvm.func @thread_index() -> i64 attributes {gpurw.kernel} {
  %id = gpu.thread_id x
  %0 = arith.index_castui %id : index to i64
  %five = arith.constant 5 : i64
  %1 = arith.subi %0, %five : i64
  llvm.return %1 : i64
}

// Near misses: the operands fit, but a product, a quotient or a last step may not.

// CHECK-LABEL: @intermediates
// CHECK: arith.muli %{{.*}} : i64
// CHECK: arith.divsi %{{.*}} : i64
// CHECK: arith.remsi %{{.*}} : i64
llvm.func @intermediates(%a: i32, %b: i32, %out: !llvm.ptr) attributes {gpurw.kernel} {
  %x = arith.extsi %a : i32 to i64
  %y = arith.extsi %b : i32 to i64
  %0 = arith.muli %x, %y : i64
  llvm.store %0, %out : i64, !llvm.ptr
  %1 = arith.divsi %x, %y : i64
  llvm.store %1, %out : i64, !llvm.ptr
  %2 = arith.remsi %x, %y : i64
  llvm.store %2, %out : i64, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @last_step
// CHECK: ^bb1(%{{.*}}: i64):
// CHECK: arith.addi %{{.*}} : i64
llvm.func @last_step(%count: i32) attributes {gpurw.kernel} {
  %zero = arith.constant 0 : i64
  %step = arith.constant 256 : i64
  %n = arith.extui %count : i32 to i64
  llvm.br ^test(%zero : i64)
^test(%i: i64):
  %more = arith.cmpi ult, %i, %n : i64
  llvm.cond_br %more, ^body, ^done
^body:
  %next = arith.addi %i, %step : i64
  llvm.br ^test(%next : i64)
^done:
  llvm.return
}
