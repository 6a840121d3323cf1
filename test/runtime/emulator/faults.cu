// Each fault is reported with its cause, kernel, thread and source line.
// RUN: gpu-rewrite compile %s -o %t -- -g
// RUN: gpu-rewrite run %t --device=emulator 2>&1 | FileCheck %s
// RUN: %emulate-nvcc %s -lineinfo 2>&1 | FileCheck %s
#include <cassert>
#include <cstdio>

int *memory;

template <class Launch> void attempt(Launch launch) {
  cudaMalloc(&memory, 100 * sizeof(int));
  launch();
  std::fprintf(stderr, "got %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  cudaDeviceReset();
}

// CHECK: error: a write of 4 bytes at 0x{{.*}} is out of bounds: it begins at offset 400 of an allocation, which has 400 bytes [cudaErrorIllegalAddress]
// CHECK-NEXT: in kernel 'fill<int>', block (1,0,0), thread (36,0,0)
// CHECK-NEXT: at {{.*}}faults.cu:[[@LINE+4]]:
// CHECK-NEXT: PTX line {{[0-9]+}}: st.global.
// CHECK-NEXT: got cudaErrorIllegalAddress
template <class T> __global__ void fill(T *to) {
  to[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

// CHECK: an atomic update of 4 bytes {{.*}} it begins at offset -4 of an allocation
// CHECK: faults.cu:[[@LINE+1]]:
__global__ void count(int *total) { atomicAdd(total - 1, 1); }

// CHECK: it may be ordinary host memory
// CHECK: the allocation there has been freed

// CHECK: a read of 4 bytes {{.*}} offset 16 of 'table', which has 16 bytes
__constant__ int table[4] = {1, 2, 3, 4};
__global__ void lookUp(int *out) { *out = table[threadIdx.x]; }

// CHECK: offset 128 of the block's shared memory, which has 128 bytes
// CHECK-NEXT: thread (31,0,0)
__global__ void shift(int *out) {
  __shared__ int values[32];
  values[threadIdx.x + 1] = out[0];
  __syncthreads();
  out[1] = values[out[2]];
}

// CHECK: offset 40000 of the thread's local memory
// CHECK: at {{.*}}faults.cu:[[@LINE+2]]:
// CHECK-NEXT: called from {{.*}}faults.cu:[[@LINE+4]]:
__device__ __noinline__ int peek(const int *values, int index) { return values[index]; }
__global__ void local(int *out, int index) {
  int values[4] = {out[0], out[1], out[2], out[3]};
  *out = peek(values, index);
}

// CHECK: a write of 8 bytes {{.*}} is misaligned: the address must be a multiple of 8 [cudaErrorMisalignedAddress]

// CHECK: a barrier can never complete{{.*}} [cudaErrorLaunchFailure]
// CHECK-DAG: thread (0,0,0)
// CHECK-DAG: faults.cu:[[@LINE+6]]:
// CHECK-DAG: thread (16,0,0)
// CHECK-DAG: faults.cu:[[@LINE+6]]:
// CHECK: got cudaErrorLaunchFailure
__global__ void halfShuffle(int *out) {
  if (threadIdx.x < 16)
    out[threadIdx.x] = __shfl_down_sync(0xffffffff, threadIdx.x, 1);
  else
    __syncthreads();
}

// CHECK: a barrier can never complete
__global__ void tooFew() { asm volatile("bar.sync 1, 128;"); }

// CHECK: the thread is not in its own member mask 0xffff [cudaErrorIllegalInstruction]
// CHECK-NEXT: thread (16,0,0)
__global__ void wrongMask(int *out) { *out = __ballot_sync(0xffff, 1); }

// CHECK: recursion overflows the thread's stack of 1024 bytes
__device__ __noinline__ int descend(volatile int *at) { return *at == 1 ? 0 : descend(at) ^ *at; }
__global__ void recurse(int *out) { *out = descend(out); }

// CHECK: faults.cu:[[@LINE+2]]: void insist(): block: [0,0,0], thread: [3,1,0] Assertion `threadIdx.x + threadIdx.y < 4` failed.
// CHECK: got cudaErrorAssert
__global__ void insist() { assert(threadIdx.x + threadIdx.y < 4); }

// CHECK: kernel 'insist' cannot be launched with grid (1,1,1) and block (2048,1,1): {{.*}} 1024 threads [cudaErrorInvalidConfiguration]
// CHECK: got cudaSuccess

// CHECK: cudaMemcpy: the source of 404 bytes at 0x{{.*}} is out of bounds
// CHECK: cudaMemcpy: the direction goes from the host to the device, but the pointers go the other way

int main() {
  static int onHost[101];
  attempt([] { fill<<<2, 64>>>(memory); });
  attempt([] { count<<<1, 1>>>(memory); });
  attempt([] { fill<<<1, 1>>>(onHost); });
  attempt([] { int *stale = memory;
    cudaFree(memory);
    cudaMalloc(&memory, 100 * sizeof(int));
    fill<<<1, 1>>>(stale);
  });
  attempt([] { lookUp<<<1, 5>>>(memory); });
  attempt([] { shift<<<1, 32>>>(memory); });
  attempt([] { local<<<1, 1>>>(memory, 10000); });
  attempt([] { fill<<<1, 1>>>(reinterpret_cast<long *>(memory + 1)); });
  attempt([] { halfShuffle<<<1, 32>>>(memory); });
  attempt([] { tooFew<<<1, 64>>>(); });
  attempt([] { wrongMask<<<1, 32>>>(memory); });
  attempt([] { recurse<<<1, 1>>>(memory); });
  attempt([] { insist<<<1, dim3(4, 2)>>>(); });
  attempt([] { insist<<<1, 2048>>>(); });
  attempt([] { cudaMemcpy(onHost, memory, sizeof onHost, cudaMemcpyDeviceToHost); });
  attempt([] { cudaMemcpy(onHost, memory, 4, cudaMemcpyHostToDevice); });
}
