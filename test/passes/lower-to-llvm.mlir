// RUN: gpu-rewrite-opt %s --gpurw-lower-to-llvm | FileCheck %s --implicit-check-not=arith.

llvm.func @gpurw.shuffle.up.f64(i32, f64, i32, i32) -> f64

// CHECK-LABEL: @kernel
// CHECK: %[[ID:.*]] = nvvm.read.ptx.sreg.nctaid.z
// CHECK: nvvm.barrier0
// CHECK-COUNT-2: nvvm.shfl.sync up %arg1, %{{.*}}, %[[ID]], %{{.*}} : i32 -> i32
// CHECK: llvm.fadd
llvm.func @kernel(%x: f64, %mask: i32) -> f64 attributes {gpurw.kernel} {
  %id = gpu.grid_dim z
  %delta = arith.index_castui %id : index to i32
  gpu.barrier
  %0 = llvm.call @gpurw.shuffle.up.f64(%mask, %x, %delta, %mask) : (i32, f64, i32, i32) -> f64
  %1 = arith.addf %0, %x : f64
  llvm.return %1 : f64
}
