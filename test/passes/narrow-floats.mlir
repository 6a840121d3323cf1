// RUN: gpu-rewrite-opt %s --split-input-file --gpurw-clone-contexts --gpurw-narrow-floats | FileCheck %s

// CHECK-LABEL: @promotion(%arg0: f32) -> f32
// CHECK-NEXT: %[[TENTH:.*]] = arith.constant 1.000000e-01 : f32
// CHECK-NEXT: %[[PRODUCT:.*]] = arith.mulf %arg0, %[[TENTH]] : f32
// CHECK-NEXT: llvm.return %[[PRODUCT]]
llvm.func @promotion(%x: f32) -> f32 attributes {gpurw.kernel} {
  %tenth = arith.constant 0.1 : f64
  %0 = arith.extf %x : f32 to f64
  %1 = arith.mulf %0, %tenth : f64
  %2 = arith.truncf %1 : f64 to f32
  llvm.return %2 : f32
}

// -----

// CHECK-LABEL: llvm.func @helper(%arg0: f64) -> f64
// CHECK-NEXT: math.tanh %arg0 : f64
// CHECK-LABEL: @helper_in_call(%arg0: f32) -> f32
// CHECK-NEXT: math.tanh %arg0 : f32
llvm.func @helper(%x: f64) -> f64 {
  %0 = math.tanh %x : f64
  llvm.return %0 : f64
}

// CHECK-LABEL: @call(%arg0: f64, %arg1: !llvm.ptr)
// CHECK-NEXT: arith.truncf %arg0
// CHECK-NEXT: llvm.call @helper_in_call(%{{.*}}) : (f32) -> f32
// CHECK-NEXT: llvm.call @helper_in_call(%{{.*}}) : (f32) -> f32
// CHECK-NEXT: arith.extf
// CHECK-NEXT: llvm.store %{{.*}} : f64
llvm.func @call(%x: f64, %out: !llvm.ptr) attributes {gpurw.kernel} {
  %0 = llvm.call @helper(%x) : (f64) -> f64
  %1 = llvm.call @helper(%0) : (f64) -> f64
  llvm.store %1, %out : f64, !llvm.ptr
  llvm.return
}

// -----

// The iterate narrows; the sum of the iterates does not.
// CHECK-LABEL: @loop
// CHECK: ^bb1(%{{.*}}: f32, %{{.*}}: f64):
// CHECK-NEXT: math.cos %{{.*}} : f32
// CHECK-NEXT: arith.extf
// CHECK-NEXT: arith.addf %{{.*}} : f64
llvm.func @loop(%start: f64, %again: i1) -> f64 attributes {gpurw.kernel} {
  llvm.br ^loop(%start, %start : f64, f64)
^loop(%x: f64, %sum: f64):
  %next = math.cos %x : f64
  %more = arith.addf %sum, %next : f64
  llvm.cond_br %again, ^loop(%next, %more : f64, f64), ^done
^done:
  llvm.return %more : f64
}

// -----

// CHECK-LABEL: @update_in_locals
// CHECK-NEXT: llvm.load %arg0 : !llvm.ptr -> f32
// CHECK-NEXT: math.exp %{{.*}} : f32
// CHECK-NEXT: llvm.store %{{.*}} : f32
llvm.func internal @update(%reference: !llvm.ptr) {
  %0 = llvm.load %reference : !llvm.ptr -> f64
  %1 = math.exp %0 : f64
  llvm.store %1, %reference : f64, !llvm.ptr
  llvm.return
}

// An array of structs, indexed at run time and passed by reference.
// CHECK-LABEL: llvm.func @locals
// CHECK-NOT: arith.extf
// CHECK: llvm.store %arg0, %{{.*}} : f32
// CHECK: llvm.store %{{.*}} : i32
// CHECK: %[[RESULT:.*]] = llvm.load %{{.*}} -> f32
// CHECK-NEXT: llvm.return %[[RESULT]]
llvm.func @locals(%x: f32, %i: i32) -> f32 attributes {gpurw.kernel} {
  %four = arith.constant 4 : i32
  %items = llvm.alloca %four x !llvm.struct<(i32, f64)> : (i32) -> !llvm.ptr
  %tag = llvm.getelementptr %items[%i, 0] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, f64)>
  %real = llvm.getelementptr %items[%i, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, f64)>
  %wide = arith.extf %x : f32 to f64
  llvm.store %wide, %real : f64, !llvm.ptr
  llvm.store %i, %tag : i32, !llvm.ptr
  llvm.call @update(%real) : (!llvm.ptr) -> ()
  %0 = llvm.load %real : !llvm.ptr -> f64
  %1 = arith.truncf %0 : f64 to f32
  llvm.return %1 : f32
}

// -----

llvm.func @gpurw.shuffle.down.f64(i32, f64, i32, i32) -> f64

// CHECK-LABEL: @shuffle(
// CHECK-NEXT: llvm.call @gpurw.shuffle.down.f32(%arg1, %arg0, %arg1, %arg1)
// CHECK-NEXT: arith.addf %{{.*}} : f32
llvm.func @shuffle(%x: f32, %n: i32) -> f32 attributes {gpurw.kernel} {
  %0 = arith.extf %x : f32 to f64
  %1 = llvm.call @gpurw.shuffle.down.f64(%n, %0, %n, %n) : (i32, f64, i32, i32) -> f64
  %2 = arith.addf %0, %1 : f64
  %3 = arith.truncf %2 : f64 to f32
  llvm.return %3 : f32
}

// -----

// CHECK-LABEL: @make_in_returned(%arg0: f32, %arg1: i32) -> !llvm.struct<(f32, i32)>
llvm.func internal @make(%x: f64, %tag: i32) -> !llvm.struct<(f64, i32)> {
  %0 = llvm.mlir.poison : !llvm.struct<(f64, i32)>
  %1 = math.tanh %x : f64
  %2 = llvm.insertvalue %1, %0[0] : !llvm.struct<(f64, i32)>
  %3 = llvm.insertvalue %tag, %2[1] : !llvm.struct<(f64, i32)>
  llvm.return %3 : !llvm.struct<(f64, i32)>
}

// CHECK-LABEL: llvm.func @returned
// CHECK: %[[MEMBER:.*]] = llvm.extractvalue %{{.*}}[0] : !llvm.struct<(f32, i32)>
// CHECK-NEXT: llvm.return %[[MEMBER]]
llvm.func @returned(%x: f32, %tag: i32) -> f32 attributes {gpurw.kernel} {
  %0 = arith.extf %x : f32 to f64
  %1 = llvm.call @make(%0, %tag) : (f64, i32) -> !llvm.struct<(f64, i32)>
  %2 = llvm.extractvalue %1[0] : !llvm.struct<(f64, i32)>
  %3 = arith.truncf %2 : f64 to f32
  llvm.return %3 : f32
}

// -----

// Near misses: a local that someone else sees, and one that is read as bits.

llvm.func @unknown(!llvm.ptr)

// CHECK-LABEL: @escapes
// CHECK: math.exp %{{.*}} : f32
// CHECK: llvm.store %{{.*}} : f64
llvm.func @escapes(%x: f64) attributes {gpurw.kernel} {
  %one = arith.constant 1 : i32
  %slot = llvm.alloca %one x f64 : (i32) -> !llvm.ptr
  %0 = math.exp %x : f64
  llvm.store %0, %slot : f64, !llvm.ptr
  llvm.call @unknown(%slot) : (!llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: @punned
// CHECK: math.exp %{{.*}} : f64
llvm.func @punned(%x: f64) -> i32 attributes {gpurw.kernel} {
  %one = arith.constant 1 : i32
  %slot = llvm.alloca %one x f64 : (i32) -> !llvm.ptr
  %0 = math.exp %x : f64
  llvm.store %0, %slot : f64, !llvm.ptr
  %high = llvm.getelementptr %slot[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %1 = llvm.load %high : !llvm.ptr -> i32
  llvm.return %1 : i32
}
