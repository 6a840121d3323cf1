//===- memory.cu - State spaces, vectors and atomics ----------------------===//

#include "harness.h"

#include <cuda/atomic>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace {

__constant__ short table[4] = {-1, 2, -3, 4};
__device__ double weights[3] = {0.5, 1.5, 2.5};
__device__ double *lastWeight = &weights[2];
__device__ const char *names[] = {"ab", "cd"};

struct InitialValues {
  static __device__ double onDevice(int t) {
    return table[t % 4] + *lastWeight + names[t % 2][t / 2 % 3];
  }
  static double expected(int t) {
    const short values[] = {-1, 2, -3, 4};
    return values[t % 4] + 2.5 + (t % 2 == 0 ? "ab" : "cd")[t / 2 % 3];
  }
};

__device__ __noinline__ int classify(const void *pointer) {
  return __isGlobal(pointer) + (2 * __isShared(pointer)) +
         (4 * __isLocal(pointer)) + (8 * __isConstant(pointer));
}

__device__ __noinline__ int readAndClassify(const short *pointer) {
  return (100 * *pointer) + classify(pointer);
}

__device__ short inGlobal = 7;

/// One load goes to a different space in each thread.
struct GenericAddresses {
  static __device__ int onDevice(int t) {
    __shared__ short inShared[64];
    inShared[t] = static_cast<short>(t);
    const auto inLocal = static_cast<short>(-t);
    const short *places[] = {&inGlobal, &inShared[t], &inLocal, &table[2]};
    return readAndClassify(places[t % 4]);
  }
  static int expected(int t) {
    const int values[] = {7, t, -t, -3};
    return (100 * values[t % 4]) + (1 << (t % 4));
  }
};

struct Arguments {
  signed char small;
  double values[40];
};

__global__ void readArguments(char first,
                              const __grid_constant__ Arguments given,
                              double *out) {
  out[threadIdx.x] = first + given.small + given.values[threadIdx.x];
}

template <class Vector>
__global__ void swapEnds(const Vector *from, Vector *to) {
  __shared__ Vector staged[32];
  staged[threadIdx.x] = __ldg(&from[threadIdx.x]);
  __syncthreads();
  Vector value = staged[31 - threadIdx.x];
  const auto first = value.x;
  value.x = value.y;
  value.y = first;
  to[threadIdx.x] = value;
}

template <class Vector> void checkVectors() {
  const Buffer<Vector> from(32);
  const Buffer<Vector> to(32);
  for (int i = 0; i < 32; ++i) {
    from[i].x = i;
    from[i].y = -i;
  }
  swapEnds<<<1, 32>>>(from.data(), to.data());
  for (int i = 0; i < 32; ++i)
    EXPECT(to[i].x == i - 31 && to[i].y == 31 - i);
}

struct Totals {
  int sum, least, most;
  unsigned bitsAnd, bitsOr, bitsXor, up, down, exchanged;
  unsigned short narrow;
  unsigned long long wide, swapped;
  long long wideLeast;
  float single, tiny;
  double real;
  __half half;
  __nv_bfloat162 pair;
};

constexpr int blocks = 8;
constexpr int threads = blocks * 100;

__device__ void update(Totals &totals, int t) {
  atomicAdd(&totals.sum, t);
  atomicMin(&totals.least, 5 - t);
  atomicMax(&totals.most, t - 5);
  atomicAnd(&totals.bitsAnd, ~(1U << (t % 20)));
  atomicOr(&totals.bitsOr, 1U << (t % 20));
  atomicXor(&totals.bitsXor, t + 1);
  atomicInc(&totals.up, 16);
  atomicDec(&totals.down, 16);
  atomicAdd(&totals.swapped, atomicExch(&totals.exchanged, t + 1));
  atomicAdd(&totals.wide, 1ULL << 33);
  atomicMin(&totals.wideLeast, -(1LL << 40) - t);
  atomicAdd(&totals.single, 0.25F);
  atomicAdd(&totals.real, 0x1p-40);
  atomicAdd(&totals.half, __float2half(1));
  atomicAdd(&totals.pair,
            __floats2bfloat162_rn(t < 100 ? 1 : 0, t < 7 ? -2 : 0));
  for (unsigned short seen = 0, assumed = 1; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(&totals.narrow, assumed,
                     static_cast<unsigned short>(assumed + 3));
  }
}

__global__ void updateInGlobal(Totals *totals) {
  update(*totals, (blockIdx.x * blockDim.x) + threadIdx.x);
}

__global__ void updateInShared(Totals *totals) {
  __shared__ alignas(Totals) char room[sizeof(Totals)];
  if (threadIdx.x == 0)
    memcpy(room, static_cast<void *>(totals), sizeof room);
  __syncthreads();
  update(*reinterpret_cast<Totals *>(room), threadIdx.x);
  __syncthreads();
  if (threadIdx.x == 0)
    memcpy(static_cast<void *>(totals), room, sizeof room);
}

void checkAtomics(void (*kernel)(Totals *), int blockCount) {
  const Buffer<Totals> result(1);
  result[0].bitsAnd = ~0U;
  kernel<<<blockCount, threads / blockCount>>>(result.data());
  const Totals &totals = result[0];
  EXPECT(totals.sum == threads * (threads - 1) / 2);
  EXPECT(totals.least == 6 - threads && totals.most == threads - 6);
  EXPECT(totals.bitsAnd == 0xfff00000 && totals.bitsOr == 0xfffff &&
         totals.bitsXor == threads);
  EXPECT(totals.up == threads % 17 && totals.down == 17 - (threads % 17));
  EXPECT(totals.swapped + totals.exchanged == threads * (threads + 1) / 2);
  EXPECT(totals.wide == threads * (1ULL << 33) &&
         totals.wideLeast == 1 - threads - (1LL << 40));
  EXPECT(totals.single == threads * 0.25F && totals.real == threads * 0x1p-40);
  EXPECT(__half2float(totals.half) == threads && totals.narrow == 3 * threads);
  EXPECT(__bfloat162float(totals.pair.x) == 100 &&
         __bfloat162float(totals.pair.y) == -14);
}

/// This works on the word round the byte, which reaches past the allocation.
__global__ void addToByte(unsigned char *byte) {
  cuda::atomic_ref<unsigned char, cuda::thread_scope_device>(*byte).fetch_add(
      2);
}

/// The ISA has an atomic sum in global memory flush subnormals.
__global__ void addSubnormal(float *total) {
  asm volatile("red.global.add.f32 [%0], 0f00000001;" ::"l"(
                   __cvta_generic_to_global(total))
               : "memory");
}

} // namespace

int main() {
  checkEachThread<InitialValues>(1, 64);
  checkEachThread<GenericAddresses>(1, 64);

  Arguments given{-5, {}};
  given.values[33] = 0.25;
  const Buffer<double> out(40);
  readArguments<<<1, 40>>>(2, given, out.data());
  EXPECT(out[33] == -2.75 && out[32] == -3);

  checkVectors<char2>();
  checkVectors<char4>();
  checkVectors<short4>();
  checkVectors<float2>();
  checkVectors<int4>();
  checkVectors<double2>();

  checkAtomics(updateInGlobal, blocks);
  checkAtomics(updateInShared, 1);
  const Buffer<unsigned char> bytes(10);
  addToByte<<<2, 50>>>(bytes.data() + 9);
  EXPECT(bytes[9] == 200 && bytes[8] == 0);
  const Buffer<float> total(1);
  addSubnormal<<<1, 1>>>(total.data());
  EXPECT(total[0] == 0);
  return failures;
}
