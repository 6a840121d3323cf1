// The host's OpenMP code runs on GCC's runtime, which the build links. nvcc's own program passes too.
// RUN: %emulate-nvcc %s -Xcompiler -fopenmp
// RUN: gpu-rewrite launch --emulator nvcc -Xcompiler -fopenmp %s -o %t && env OMP_SCHEDULE=dynamic,3 %t
// RUN: gpu-rewrite launch --emulator nvcc -O3 -g -Xcompiler -fopenmp %s -o %t && %t
// RUN: llvm-readelf --dynamic %t | FileCheck %s --implicit-check-not=libomp
// CHECK: libgomp
// RUN: %exits 2 gpu-rewrite launch nvcc -c -Xcompiler -fopenmp -DTASKS %s -o %t.o | FileCheck %s --check-prefix=TASK
#include <cstdio>
#include <omp.h>
#include <vector>

__global__ void kernel() {}

static int failures;
#define EXPECT(condition) ((condition) || (std::printf("line %d\n", __LINE__), ++failures))
#define PRAGMA(text) _Pragma(#text)

// Each iteration happens once, for counts around the number of threads and the size of a chunk.
#define LOOP(Type, ...)                                                                      \
  for (Type count : {0, 1, 2, 3, 7, 100}) {                                                  \
    std::vector<int> visits(count);                                                          \
    long sum = 5;                                                                            \
    Type last = 0;                                                                           \
    PRAGMA(omp parallel for num_threads(3) reduction(+ : sum) lastprivate(last) __VA_ARGS__) \
    for (Type i = 12; i < 12 + 2 * count; i += 2) {                                          \
      ++visits[(i - 12) / 2];                                                                \
      sum += last = i;                                                                       \
    }                                                                                        \
    EXPECT(visits == std::vector<int>(count, 1) && sum == 5 + long(count * (count + 11)));   \
    EXPECT(count == 0 || last == 10 + 2 * count);                                            \
  }
#define LOOPS(...) LOOP(int, __VA_ARGS__) LOOP(unsigned, __VA_ARGS__) LOOP(long, __VA_ARGS__) LOOP(size_t, __VA_ARGS__)

int main() {
  LOOPS()
  LOOPS(schedule(static, 2))
  LOOPS(schedule(dynamic))
  LOOPS(schedule(guided, 4))
  LOOPS(schedule(runtime))

  int seen = 0, named = 0, singles = 0, masters = 0, sections = 0, inner = 0, locked = 0, total = 0;
  omp_nest_lock_t lock;
  omp_init_nest_lock(&lock);
#pragma omp parallel num_threads(4)
  {
#pragma omp critical
    seen |= 1 << omp_get_thread_num();
#pragma omp critical(other)
    named += omp_get_num_threads();
#pragma omp barrier
#pragma omp single
    singles += seen;
#pragma omp master
    ++masters;
#pragma omp sections reduction(+ : sections)
    {
      sections += 1;
#pragma omp section
      sections += 2;
    }
#pragma omp parallel if (seen == 0)
#pragma omp atomic
    inner += omp_get_num_threads() + omp_get_thread_num();
#pragma omp for schedule(dynamic) reduction(+ : total)
    for (int i = 0; i < 6; ++i)
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
      for (int j = 0; j < 9; ++j)
        ++total;
    omp_set_nest_lock(&lock);
    ++locked;
    omp_unset_nest_lock(&lock);
#ifdef TASKS
    // TASK: openmp.cu:[[@LINE+1]]:1: error: Clang, which compiles this file, cannot run this construct
#pragma omp taskwait
#endif
  }
  EXPECT(seen == 15 && named == 16 && singles == 15 && masters == 1);
  EXPECT(sections == 3 && inner == 4 && locked == 4 && total == 54);
  return failures;
}
