// What MLIR's stock import and export would lose.
// RUN: %same-as-clang %s
// RUN: gpu-rewrite compile %s --arch=sm_90 --emit=llvm -o - | FileCheck %s
// RUN: gpu-rewrite compile %s --arch=sm_90 --emit=mlir -o - | gpu-rewrite-opt --cse | FileCheck %s --check-prefix=CSE
// RUN: %ptx %s --arch=sm_90 | FileCheck %s --check-prefix=PTX

// CHECK: target datalayout = "{{.*}}-v16:16-v32:32-

// CHECK: @table = {{.*}}externally_initialized
// PTX: ld.const.{{.*}}[table+4]
__constant__ float table[4];
extern "C" __global__ void constant(float *out) { *out = table[1]; }

// CHECK-LABEL: @assembly(
// CHECK: call i32 asm "mov.u32 $0, %laneid;", "=r"() #[[PURE:[0-9]+]]
// CHECK-COUNT-2: call i32 asm "ld.global.u32 $0, [$1];", "=r,l,~{memory}"(ptr %{{.*}}) #[[READS:[0-9]+]]
// CSE-LABEL: @assembly(
// CSE-COUNT-2: llvm.inline_asm has_side_effects {{.*}}"ld.global.u32
extern "C" __global__ void assembly(int *flag, int *out) {
  int lane, first, second;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  asm("ld.global.u32 %0, [%1];" : "=r"(first) : "l"(flag) : "memory");
  asm("ld.global.u32 %0, [%1];" : "=r"(second) : "l"(flag) : "memory");
  out[lane] = first - second;
}

// CHECK: @gridConstant(ptr {{.*}}"nvvm.grid_constant"
struct Weights { float at[64]; };
__device__ __noinline__ float pick(const Weights &weights, int i) { return weights.at[i]; }
extern "C" __global__ void gridConstant(const __grid_constant__ Weights weights, float *out) {
  *out = pick(weights, threadIdx.x);
}

// A rounding to float and back is not folded away.
// CHECK-LABEL: @rounding(
// CHECK: fptrunc
// CHECK: fpext
extern "C" __global__ void rounding(double *v) { *v = (double)(float)*v; }

// CHECK-DAG: attributes #[[PURE]] = { convergent nounwind memory(none) }
// CHECK-DAG: attributes #[[READS]] = { convergent nounwind }
