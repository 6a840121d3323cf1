//===- calls.cu - Branches, calls and local memory ------------------------===//

#include "harness.h"

namespace {

struct Mixed {
  char tag;
  double weight;
  short parts[5];
};

__host__ __device__ __noinline__ Mixed stir(Mixed given, signed char by,
                                            int *count) {
  given.parts[by & 3] += by;
  given.weight *= given.tag;
  *count += given.parts[(by + 1) & 3];
  return given;
}

__host__ __device__ double passStructs(int t) {
  Mixed value{static_cast<char>(t % 50), 0.5, {1, 2, 3, 4, 5}};
  int count = 0;
  for (int i = 0; i < t % 4; ++i)
    value = stir(value, static_cast<signed char>(-t - i), &count);
  return value.weight + value.parts[t % 5] + (1000.0 * count);
}

__host__ __device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__host__ __device__ int recurse(int t) { return fibonacci(t % 9); }

__host__ __device__ int sortLocally(int t) {
  int values[23];
  for (int i = 0; i < 23; ++i)
    values[i] = ((t * 31) + (i * i * 17)) % 101;
  for (int i = 1; i < 23; ++i)
    for (int j = i; j > 0 && values[j] < values[j - 1]; --j) {
      const int moved = values[j];
      values[j] = values[j - 1];
      values[j - 1] = moved;
    }
  return values[t % 23];
}

/// A loop with two ways in, and several ways out.
__host__ __device__ int jumpAround(int t) {
  int total = t;
  if (t % 2 == 0)
    goto second;
first:
  total = (total * 3) + 1;
  if (total % 7 == 0)
    return -total;
second:
  total += t % 5;
  if (total % 11 == 0 && total < 900) {
    ++total;
    goto second;
  }
  if (total < 1000)
    goto first;
  return total;
}

/// nvcc and LLVM each expand these into their own long sequences.
__host__ __device__ long long divideWide(int t) {
  const __int128 large =
      (static_cast<__int128>(t * 0x9e3779b97f4a7c15) << (t % 60)) + 100;
  const __int128 divisor = (large >> (t % 100)) / 3 + 7;
  return static_cast<long long>((-large / divisor) + (large % divisor) +
                                (large % 1000003));
}

struct Shape {
  __host__ __device__ virtual int area(int size) const { return size * size; }
};

struct Triangle : Shape {
  __host__ __device__ int area(int size) const override {
    return size * size / 2;
  }
};

__host__ __device__ __noinline__ int measure(const Shape &shape, int size) {
  return shape.area(size);
}

__host__ __device__ int dispatch(int t) {
  const Shape square;
  const Triangle triangle;
  const Shape *shapes[] = {&square, &triangle, &square};
  return measure(*shapes[t % 3], t);
}

__device__ int twice(int x) { return 2 * x; }
__device__ int negate(int x) { return -x; }
__device__ int (*operations[])(int) = {twice, negate};

struct CallThroughTable {
  static __device__ int onDevice(int t) { return operations[t % 2](t); }
  static int expected(int t) { return t % 2 == 0 ? 2 * t : -t; }
};

struct BranchTable {
  static __device__ int onDevice(int t) {
    int result = 0;
    asm("{ table: .branchtargets one, two, three;\n"
        "  brx.idx %1, table;\n"
        "  one: mov.s32 %0, 10; bra done;\n"
        "  three: mov.s32 %0, 30; bra done;\n"
        "  two: mov.s32 %0, 20;\n"
        "  done: }"
        : "=r"(result)
        : "r"(t % 3));
    return result;
  }
  static int expected(int t) { return 10 * ((t % 3) + 1); }
};

struct OnHeap {
  static __device__ int onDevice(int t) {
    int total = 0;
    for (int round = 1; round < 5; ++round) {
      auto *values =
          static_cast<volatile int *>(malloc((t + round) * sizeof(int)));
      for (int i = 0; i < t + round; ++i)
        values[i] = t;
      __syncthreads();
      total += values[0] + values[t + round - 1];
      free(const_cast<int *>(values));
    }
    void *tooLarge = malloc(std::size_t{1} << 30);
    asm volatile("" : "+l"(tooLarge));
    return tooLarge == nullptr ? total : -1;
  }
  static int expected(int t) { return 8 * t; }
};

} // namespace

int main() {
  checkEachThread<SameOnHost<passStructs>>(2, 70);
  checkEachThread<SameOnHost<recurse>>(2, 70);
  checkEachThread<SameOnHost<sortLocally>>(2, 70);
  checkEachThread<SameOnHost<jumpAround>>(2, 70);
  checkEachThread<SameOnHost<dispatch>>(2, 70);
  checkEachThread<SameOnHost<divideWide>>(2, 70);
  checkEachThread<CallThroughTable>(2, 70);
  checkEachThread<BranchTable>(1, 70);
  checkEachThread<OnHeap>(3, 70);
  return failures;
}
