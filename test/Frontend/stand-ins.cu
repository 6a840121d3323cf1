// Shared objects with a constructor, and registers with one % in assembly. nvcc's own program passes too.
// RUN: %emulate-nvcc %s -w --extended-lambda
// RUN: gpu-rewrite launch --emulator nvcc %s --extended-lambda -o %t && %fp64 %t | FileCheck %s
// CHECK: gather<32>: narrow
// RUN: gpu-rewrite %s -o %t.cu && %emulate-nvcc %t.cu -w
// RUN: grep -v '^ *//' %t.cu | FileCheck %s --check-prefix=SOURCE
// RUN: %exits 2 gpu-rewrite compile %s -o %t -- -DCOPIES | FileCheck %s --check-prefix=COPIES
#include <cuda/barrier>
#if !__CUDACC__
#error this is CUDA
#endif

struct Cell {
  __device__ Cell() : value(7) {}
  float value;
};

// Two kernels disagree about this, so `rewrite` copies it.
// SOURCE: float tilt_f32(float x)
// SOURCE: "mov.u32 %0, %laneid;"
__device__ double tilt(double x) {
  unsigned lane;
  asm volatile("mov.u32 %0, %laneid;" /* ") */ : "=r"(lane));
  return exp(-0.5 * x) * 0.3 + (lane == 5 ? 1.0 : 0.0);
}

__global__ void exact(double *v) { *v = tilt(*v); } // gpu-rewrite: keep

template <int N> __global__ void gather(float *v) {
  static __shared__ Cell cells[N], spare;
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0)
    init(&barrier, N);
  __syncthreads();
  float *own = new float(tilt(v[threadIdx.x]));
  [&] { cells[threadIdx.x].value = spare.value = *own; }();
  delete own;
#ifdef COPIES
  // COPIES: :[[@LINE+1]]:{{.*}} error: Clang would copy this __shared__ object
  [=] { *v = spare.value; }();
#endif
  barrier.arrive_and_wait();
  v[threadIdx.x] = cells[N - 1 - threadIdx.x].value;
}

int main() {
  float *v;
  cudaMallocManaged(&v, 32 * sizeof(float));
  for (int i = 0; i < 32; ++i)
    v[i] = i;
  gather<32><<<1, 32>>>(v);
  int wrong = cudaDeviceSynchronize();
  for (int i = 0; i < 32; ++i)
    wrong += !(fabs(v[31 - i] - (exp(-0.5 * i) * 0.3 + (i == 5))) < 1e-6);
  return wrong;
}
