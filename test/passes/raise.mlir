// RUN: gpu-rewrite-opt %s --gpurw-raise | FileCheck %s

llvm.func @exp(f64) -> f64
llvm.func @hypot(f64, f64) -> f64
llvm.func @__nv_sinf(f32) -> f32

// CHECK-LABEL: @arithmetic
// CHECK: arith.mulf %{{.*}} fastmath<contract> : f64
// CHECK: arith.cmpf ult
// CHECK: arith.addi %{{.*}} overflow<nsw> : i64
// CHECK: arith.cmpi uge
llvm.func @arithmetic(%x: f64, %n: i64) attributes {gpurw.kernel} {
  %0 = llvm.fmul %x, %x {fastmathFlags = #llvm.fastmath<contract>} : f64
  %1 = llvm.fcmp "ult" %0, %x : f64
  %2 = llvm.add %n, %n overflow<nsw> : i64
  %3 = llvm.icmp "uge" %2, %n : i64
  llvm.return
}

// CHECK-LABEL: @functions
// CHECK: math.exp %{{.*}} : f64
// CHECK: math.sin %{{.*}} : f32
// CHECK: math.sqrt
// CHECK: llvm.call @__nv_hypot
llvm.func @functions(%x: f64, %y: f32) attributes {gpurw.kernel} {
  %0 = llvm.call @exp(%x) : (f64) -> f64
  %1 = llvm.call @__nv_sinf(%y) : (f32) -> f32
  %2 = llvm.intr.sqrt(%x) : (f64) -> f64
  %3 = llvm.call @hypot(%x, %x) : (f64, f64) -> f64
  llvm.return
}

// CHECK-LABEL: @threads
// CHECK: gpu.thread_id y
// CHECK: gpu.barrier
llvm.func @threads() attributes {gpurw.kernel} {
  %0 = nvvm.read.ptx.sreg.tid.y : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.call_intrinsic "llvm.nvvm.barrier.cta.sync.aligned.all"(%zero) : (i32) -> ()
  llvm.return
}

// Near misses: the user's own `log`, and a function that no kernel calls.

llvm.func @log(%x: f64) -> f64 {
  llvm.return %x : f64
}

// CHECK-LABEL: @own_function
// CHECK: llvm.call @log
llvm.func @own_function(%x: f64) attributes {gpurw.kernel} {
  %0 = llvm.call @log(%x) : (f64) -> f64
  llvm.return
}

// CHECK-LABEL: @no_kernel
// CHECK: llvm.fadd
llvm.func @no_kernel(%x: f64) {
  %0 = llvm.fadd %x, %x : f64
  llvm.return
}
