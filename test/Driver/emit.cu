// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: gpu-rewrite compile %s --arch=sm_80,sm_120 --emit=ptx -o k.ptx
// RUN: FileCheck %s -DARCH=80 < k.sm_80.ptx && ptxas -arch=sm_80 k.sm_80.ptx
// RUN: FileCheck %s -DARCH=120 < k.sm_120.ptx && ptxas -arch=sm_120 k.sm_120.ptx
// CHECK: .target sm_[[ARCH]]
// CHECK: st.global.b32 {{.*}}, [[ARCH]]0;

// RUN: gpu-rewrite compile %s --arch sm_90 --emit cubin -o k.cubin
// RUN: llvm-readelf -h k.cubin | grep 'NVIDIA CUDA'

// RUN: gpu-rewrite compile %s --arch=sm_80,sm_90 --emit=fatbin -o k.fatbin
// RUN: grep -ac '^.target sm_[89]0' k.fatbin | grep 2

// RUN: gpu-rewrite compile %s --emit=mlir -o - | FileCheck %s --check-prefix=MLIR
// MLIR: math.exp %{{.*}} : f32
// MLIR: gpu.thread_id x

// RUN: %ptx %s --math=fastest | FileCheck %s --check-prefix=FASTEST
// FASTEST: ex2.approx.ftz.f32

// An object links with code that nvcc built, by either compiler.
// RUN: gpu-rewrite compile %s --emit=obj -o k.o
// RUN: echo 'int answer(); int main() { return answer() - 42; }' > main.cu
// RUN: nvcc -c main.cu && gpu-rewrite compile main.o k.o -o ours && ./ours
// RUN: nvcc -L%cuda/lib main.o k.o -o theirs && ./theirs

__global__ void kernel(int *arch, float *v) {
#ifdef __CUDA_ARCH__
  *arch = __CUDA_ARCH__;
#endif
  v[threadIdx.x] = exp(*v * 0.5);
}

void launch(int *arch, float *v) { kernel<<<1, 1>>>(arch, v); }
int answer() { return 42; }
