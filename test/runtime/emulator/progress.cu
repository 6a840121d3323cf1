// Threads that wait for one another get on, and threads that do not are kept together.
// RUN: env GPU_REWRITE_THREADS=1 %emulate-nvcc %s
// RUN: %emulate-nvcc %s -G
// RUN: %emulate %s --no-rewrite
#include <cstdio>
#include <cuda/atomic>
#include <cuda/semaphore>

// What this loop sees keeps changing, and it branches on the way round.
__device__ void awaitCounting(volatile int *flag, unsigned *attempts) {
  while (*flag == 0)
    if ((atomicAdd(attempts, 1) + threadIdx.x) % 2 == 0)
      atomicAdd(attempts + 1, 1);
}

__global__ void awaitThread(int *flag, unsigned *attempts, unsigned setter) {
  if (blockIdx.x * blockDim.x + threadIdx.x != setter)
    awaitCounting(flag, attempts);
  else
    atomicExch(flag, 1);
}

__global__ void awaitAtBarrier(int *flag, unsigned *attempts) {
  __shared__ int isSet;
  if (blockIdx.x == gridDim.x - 1)
    atomicExch(flag, 1);
  do {
    __syncthreads();
    if (threadIdx.x == 0)
      isSet = atomicAdd(flag, 0) + (atomicAdd(attempts, 1) == ~0u);
    __syncthreads();
  } while (isSet == 0);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);

// Threads that wait for the flag must not starve those still at the semaphore.
__global__ void awaitTwice(int *flag) {
  semaphore.acquire();
  const int turn = ++flag[1];
  semaphore.release();
  const cuda::atomic_ref<int> isDone(*flag);
  if (turn == blockDim.x)
    isDone.store(1);
  isDone.wait(0);
}

// This loop only looks like a spin, so the warp is whole after it.
__global__ void fenceInLoop(int *most, unsigned *masks, int count) {
  for (int i = threadIdx.x; i < count; i += 32) {
    atomicMax(most, 0);
    __threadfence();
  }
  masks[threadIdx.x] = __activemask();
}

// Threads go on from `barrier.arrive` only when all of their warp have come to one.
__global__ void arriveInBranches(volatile int *cells) {
  if (threadIdx.x == 0) {
    asm volatile("barrier.arrive 1, 64;" ::: "memory");
    cells[0] = cells[1];
  } else if (threadIdx.x == 1) {
    cells[1] = 1;
    asm volatile("barrier.arrive 1, 64;" ::: "memory");
    cells[2] = cells[3];
  } else {
    cells[3] = 1;
    asm volatile("barrier.arrive 1, 64;" ::: "memory");
  }
}

int main() {
  int *flag;
  unsigned *cells;
  cudaMallocManaged(&flag, 4 * sizeof(int));
  cudaMallocManaged(&cells, 32 * sizeof(unsigned));
  const auto clear = [&] { return cudaMemset(flag, 0, 4 * sizeof(int)); };
  for (unsigned setter : {0, 31, 40, 127}) {
    awaitThread<<<2, 64>>>(flag, cells, setter);
    clear();
  }
  awaitTwice<<<1, 64>>>(flag);
  clear();
  awaitAtBarrier<<<3, 64>>>(flag, cells);
  for (int count = 1; count < 9000; count += 97) {
    fenceInLoop<<<1, 32>>>(flag, cells, count);
    if (clear() != cudaSuccess || cells[0] != ~0u || cells[31] != ~0u)
      return std::printf("split at %d\n", count), 1;
  }
  arriveInBranches<<<1, 32>>>(flag);
  return cudaDeviceSynchronize() != cudaSuccess || flag[0] != 1 || flag[2] != 1;
}
