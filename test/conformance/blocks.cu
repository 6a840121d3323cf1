//===- blocks.cu - Barriers, shared memory and cooperative groups ---------===//

#include "harness.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace groups = cooperative_groups;

namespace {

struct Reverse {
  static __device__ int onDevice(int t) {
    __shared__ int values[200];
    values[threadIdx.x] = t;
    __syncthreads();
    return values[199 - threadIdx.x];
  }
  static int expected(int t) { return (t / 200 * 200) + 199 - (t % 200); }
};

struct BarrierVotes {
  static __device__ int onDevice(int t) {
    return __syncthreads_count(t % 3 == 0) +
           (1000 * (__syncthreads_and(t < 150) != 0)) +
           (10000 * (__syncthreads_or(t == 199) != 0));
  }
  static int expected(int t) { return t < 100 ? 1034 : 10033; }
};

/// The first warp hands values to the second, and does not wait for it.
struct NamedBarrier {
  static __device__ int onDevice(int t) {
    __shared__ volatile int mail[32];
    if (t >= 64)
      return -1;
    if (t < 32) {
      asm volatile("bar.sync 3, 64;" ::: "memory");
      return mail[t];
    }
    mail[t - 32] = t * t;
    asm volatile("bar.arrive 3, 64;" ::: "memory");
    return 0;
  }
  static int expected(int t) {
    return t < 32 ? (t + 32) * (t + 32) : -(t / 64);
  }
};

template <int Size> struct TileSum {
  static __device__ int onDevice(int t) {
    __shared__ groups::block_tile_memory<256> scratch;
    const auto tile =
        groups::tiled_partition<Size>(groups::this_thread_block(scratch));
    return groups::reduce(tile, t, groups::plus<int>());
  }
  static int expected(int t) {
    return (t / Size * Size * Size) + (Size * (Size - 1) / 2);
  }
};

struct LabelledScan {
  static __device__ int onDevice(int t) {
    const auto warp = groups::tiled_partition<32>(groups::this_thread_block());
    return groups::inclusive_scan(groups::labeled_partition(warp, t % 3), 1);
  }
  static int expected(int t) { return (t % 32 / 3) + 1; }
};

/// A thread that has exited counts as arrived.
__global__ void exitBeforeBarrier(int *results, unsigned staying) {
  __shared__ int values[128];
  if (threadIdx.x >= staying)
    return;
  values[threadIdx.x] = threadIdx.x;
  __syncthreads();
  results[threadIdx.x] = values[staying - 1 - threadIdx.x];
}

/// Static and dynamic shared memory do not overlap.
__global__ void useBothKinds(double *sum, int count) {
  extern __shared__ double dynamic[];
  __shared__ char fixed[3];
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    dynamic[i] = i;
  if (threadIdx.x < 3)
    fixed[threadIdx.x] = 7;
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    atomicAdd(sum, dynamic[count - 1 - i] + fixed[i % 3]);
}

__global__ void numberThreads(unsigned *numbers) {
  const unsigned block =
      (((blockIdx.z * gridDim.y) + blockIdx.y) * gridDim.x) + blockIdx.x;
  const unsigned thread =
      (((threadIdx.z * blockDim.y) + threadIdx.y) * blockDim.x) + threadIdx.x;
  // Warps are cut from the threads in this order.
  const unsigned first =
      __shfl_sync(thread < 96 ? 0xffffffff : 0x1ff, thread, 0);
  numbers[(block * blockDim.x * blockDim.y * blockDim.z) + thread] =
      (1000 * block) + first;
}

__global__ void copyThroughShared(const int4 *from, int *to) {
  __shared__ int4 staged[64];
  const groups::thread_block block = groups::this_thread_block();
  groups::memcpy_async(block, staged, from, sizeof staged);
  groups::wait(block);
  to[threadIdx.x] = staged[63 - threadIdx.x].w;
}

/// In each round a block takes its neighbour's value, which needs all to run at
/// once.
__global__ void rotate(int *values, int rounds) {
  const groups::grid_group grid = groups::this_grid();
  for (int round = 0; round < rounds; ++round) {
    const int next = values[(blockIdx.x + 1) % gridDim.x];
    grid.sync();
    if (threadIdx.x == 0)
      values[blockIdx.x] = next;
    grid.sync();
  }
}

void checkSharedMemory() {
  const Buffer<double> sum(1);
  constexpr int count = 7000;
  EXPECT_OK(cudaFuncSetAttribute(useBothKinds,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 count * sizeof(double)));
  useBothKinds<<<2, 100, count * sizeof(double)>>>(sum.data(), count);
  EXPECT(sum[0] == count * (count - 1 + 14.0));

  const Buffer<int4> from(64);
  const Buffer<int> to(64);
  for (int i = 0; i < 64; ++i)
    from[i].w = i;
  copyThroughShared<<<1, 64>>>(from.data(), to.data());
  EXPECT(to[0] == 63 && to[60] == 3);
}

void checkGridBarrier() {
  constexpr int blocks = 24;
  const Buffer<int> values(blocks);
  for (int i = 0; i < blocks; ++i)
    values[i] = i;
  int *data = values.data();
  int rounds = 29;
  void *arguments[] = {static_cast<void *>(&data), &rounds};
  EXPECT_OK(cudaLaunchCooperativeKernel(rotate, blocks, 64, arguments));
  for (int i = 0; i < blocks; ++i)
    EXPECT(values[i] == (i + rounds) % blocks);
}

} // namespace

int main() {
  checkEachThread<Reverse>(5, 200);
  checkEachThread<BarrierVotes>(2, 100);
  checkEachThread<NamedBarrier>(1, 96);
  checkEachThread<TileSum<4>>(2, 256);
  checkEachThread<TileSum<32>>(2, 256);
  checkEachThread<TileSum<128>>(2, 256);
  checkEachThread<LabelledScan>(1, 64);

  const Buffer<int> results(128);
  exitBeforeBarrier<<<1, 128>>>(results.data(), 45);
  EXPECT(results[0] == 44 && results[40] == 4);

  const Buffer<unsigned> numbers(24 * 105);
  numberThreads<<<dim3(2, 3, 4), dim3(3, 5, 7)>>>(numbers.data());
  for (unsigned i = 0; i < 24 * 105; ++i)
    EXPECT(numbers[i] == (i / 105 * 1000) + (i % 105 / 32 * 32));

  checkSharedMemory();
  checkGridBarrier();
  return failures;
}
