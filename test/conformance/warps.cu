//===- warps.cu - Shuffles and votes under divergence ---------------------===//

#include "harness.h"

namespace {

constexpr unsigned everyone = 0xffffffff;
constexpr unsigned evenLanes = 0x55555555;

template <int Width> struct Index {
  static __device__ int onDevice(int t) {
    return __shfl_sync(everyone, t, t * 7, Width);
  }
  static int expected(int t) { return (t / Width * Width) + (t * 7 % Width); }
};

template <int Width> struct Up {
  static __device__ int onDevice(int t) {
    return __shfl_up_sync(everyone, t, 3, Width);
  }
  static int expected(int t) { return t % Width < 3 ? t : t - 3; }
};

template <int Width> struct Down {
  static __device__ double onDevice(int t) {
    return __shfl_down_sync(everyone, t / 3.0, 5, Width);
  }
  static double expected(int t) {
    return ((t % Width) + 5 >= Width ? t : t + 5) / 3.0;
  }
};

/// A thread may read from an earlier segment, but not from a later one.
template <int Width> struct Butterfly {
  static __device__ int onDevice(int t) {
    return __shfl_xor_sync(everyone, t, 9, Width);
  }
  static int expected(int t) { return (t ^ 9) / Width > t / Width ? t : t ^ 9; }
};

template <int Width> void checkShuffles() {
  checkEachThread<Index<Width>>(2, 64);
  checkEachThread<Up<Width>>(2, 64);
  checkEachThread<Down<Width>>(2, 64);
  checkEachThread<Butterfly<Width>>(2, 64);
}

/// One instruction serves two groups, each with its own mask.
struct TwoMasks {
  static __device__ unsigned onDevice(int t) {
    return __ballot_sync(t % 2 == 0 ? evenLanes : ~evenLanes, t % 32 < 8) &
           (t % 2 == 0 ? evenLanes : ~evenLanes);
  }
  static unsigned expected(int t) { return t % 2 == 0 ? 0x55 : 0xaa; }
};

__device__ __noinline__ int swapInCallee(int value) {
  return __shfl_xor_sync(everyone, value, 1) + 1;
}

/// Since sm_70, a shuffle in one branch meets a shuffle in another.
struct AcrossBranches {
  static __device__ int onDevice(int t) {
    if (t % 2 == 0)
      return swapInCallee(t * 10);
    return __shfl_xor_sync(everyone, t * 100, 1);
  }
  static int expected(int t) {
    return t % 2 == 0 ? ((t + 1) * 100) + 1 : (t - 1) * 10;
  }
};

/// The threads leave the loop one by one, and the shuffle waits for the last.
struct AfterUnevenLoop {
  static __host__ __device__ int countSteps(int n) {
    int steps = 0;
    for (; n != 1; ++steps)
      n = n % 2 == 0 ? n / 2 : (3 * n) + 1;
    return steps;
  }
  static __device__ int onDevice(int t) {
    return __shfl_xor_sync(everyone, countSteps(t + 1), 31);
  }
  static int expected(int t) { return countSteps((t ^ 31) + 1); }
};

struct Votes {
  static __device__ int onDevice(int t) {
    const bool holds = t < 40;
    return (__all_sync(everyone, holds) != 0) +
           (2 * (__any_sync(everyone, holds) != 0)) +
           (4 * (__uni_sync(everyone, holds) != 0));
  }
  static int expected(int t) { return t < 32 ? 7 : (t < 64 ? 2 : 4); }
};

/// The second warp has only eight threads.
struct PartialWarp {
  static __device__ unsigned onDevice(int) {
    return __ballot_sync(everyone, 1);
  }
  static unsigned expected(int t) { return t < 32 ? everyone : 0xff; }
};

struct MatchAny {
  static __device__ unsigned onDevice(int t) {
    return __match_any_sync(everyone, static_cast<long long>(t % 4) << 40);
  }
  static unsigned expected(int t) { return 0x11111111U << (t % 4); }
};

struct MatchAll {
  static __device__ unsigned onDevice(int t) {
    int areEqual = 0;
    return __match_all_sync(everyone, t < 32 ? 5 : t, &areEqual) -
           (areEqual != 0);
  }
  static unsigned expected(int t) { return t < 32 ? everyone - 1 : 0; }
};

struct LaneRegisters {
  static __device__ unsigned onDevice(int) {
    unsigned lane = 0;
    unsigned below = 0;
    unsigned from = 0;
    asm("mov.u32 %0, %%laneid; mov.u32 %1, %%lanemask_lt; mov.u32 %2, "
        "%%lanemask_ge;"
        : "=r"(lane), "=r"(below), "=r"(from));
    return lane + (100 * __popc(below)) + (10000 * __popc(from));
  }
  static unsigned expected(int t) {
    return (t % 32 * 101) + (10000 * (32 - (t % 32)));
  }
};

struct Reductions {
  static __device__ int onDevice(int t) {
    const unsigned mask = t % 2 == 0 ? evenLanes : ~evenLanes;
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(mask, t) + (1000 * __reduce_min_sync(mask, 5 - t));
#else
    int sum = t;
    int least = 5 - t;
    for (int step = 2; step < 32; step *= 2) {
      sum += __shfl_xor_sync(mask, sum, step);
      least = min(least, __shfl_xor_sync(mask, least, step));
    }
    return sum + (1000 * least);
#endif
  }
  static int expected(int t) { return t % 2 == 0 ? 240 - 25000 : 256 - 26000; }
};

/// Threads that have exited are not waited for.
__global__ void voteAfterExit(unsigned *ballots) {
  if (threadIdx.x % 3 == 0)
    return;
  ballots[threadIdx.x] = __ballot_sync(everyone, 1);
}

/// The holder of the lock must get to run while the rest of its warp spins.
__global__ void countUnderLock(int *lock, volatile int *count) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
}

/// Each thread waits for the one after it, which is in the same warp.
__global__ void passBackwards(volatile int *turn) {
  while (*turn != static_cast<int>(blockDim.x - 1 - threadIdx.x)) {
  }
  *turn = *turn + 1;
}

} // namespace

int main() {
  checkShuffles<32>();
  checkShuffles<8>();
  checkShuffles<2>();
  checkEachThread<TwoMasks>(1, 64);
  checkEachThread<AcrossBranches>(1, 64);
  checkEachThread<AfterUnevenLoop>(2, 64);
  checkEachThread<Votes>(1, 96);
  checkEachThread<PartialWarp>(1, 40);
  checkEachThread<MatchAny>(1, 32);
  checkEachThread<MatchAll>(1, 64);
  checkEachThread<LaneRegisters>(1, 64);
  checkEachThread<Reductions>(1, 32);

  const Buffer<unsigned> ballots(32);
  voteAfterExit<<<1, 32>>>(ballots.data());
  EXPECT(ballots[1] == 0xb6db6db6 && ballots[31] == 0xb6db6db6);

  const Buffer<int> cells(3);
  countUnderLock<<<8, 96>>>(cells.data(), cells.data() + 1);
  EXPECT(cells[1] == 8 * 96);
  passBackwards<<<1, 64>>>(cells.data() + 2);
  EXPECT(cells[2] == 64);
  return failures;
}
