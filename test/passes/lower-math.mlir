// RUN: gpu-rewrite-opt %s --gpurw-lower-math | FileCheck %s --check-prefix=FAST
// RUN: gpu-rewrite-opt %s --gpurw-plan=math=accurate --gpurw-lower-math | FileCheck %s --check-prefix=ACCURATE
// RUN: gpu-rewrite-opt %s --gpurw-plan=math=fastest --gpurw-lower-math | FileCheck %s --check-prefix=FASTEST
// RUN: gpu-rewrite-opt %s --gpurw-plan=device=cpu --gpurw-lower-math=cpu | FileCheck %s --check-prefix=CPU

llvm.func @kernel(%x: f32, %wide: f64) attributes {gpurw.kernel} {
  // FAST: llvm.call @__nv_fast_expf(
  // ACCURATE: llvm.call @__nv_expf(
  // CPU: llvm.call @expf(
  %0 = math.exp %x : f32

  // The angle may be large.
  // FAST: llvm.call @__nv_sinf(
  // FASTEST: llvm.call @__nv_fast_sinf(
  %1 = math.sin %x : f32

  // A sine is a small angle.
  // FAST: llvm.call @__nv_fast_cosf(
  // ACCURATE: llvm.call @__nv_cosf(
  %2 = math.cos %1 : f32

  // FAST: arith.divf
  // FASTEST: llvm.call @__nv_fast_fdividef(
  %3 = arith.divf %0, %x : f32

  // FAST: %[[SQUARE:.*]] = arith.mulf %arg0, %arg0
  // FAST-NEXT: arith.mulf %[[SQUARE]], %arg0
  %three = arith.constant 3.0 : f32
  %4 = math.powf %x, %three : f32

  // FAST: llvm.call @llvm.nvvm.sqrt.approx.f(
  // ACCURATE: llvm.call @__nv_sqrtf(
  // CPU: llvm.intr.sqrt
  %5 = math.sqrt %x : f32

  // FASTEST: llvm.call @__nv_exp(
  // CPU: llvm.call @exp(
  %6 = math.exp %wide : f64
  llvm.return
}
