//===- OpenMP.cpp - Clang's OpenMP calls, on GCC's runtime ----------------===//
//
// A build for nvcc links GCC's OpenMP runtime, and two runtimes in one program
// would number their threads apart. So this is linked into each object.
//
//===----------------------------------------------------------------------===//

#include <algorithm>
#include <cstdarg>
#include <cstdint>
#include <type_traits>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

using Ull = unsigned long long;

extern "C" {
int omp_get_level();
int omp_get_num_threads();
int omp_get_thread_num();
void GOMP_atomic_end();
void GOMP_atomic_start();
void GOMP_barrier();
void GOMP_critical_end();
void GOMP_critical_name_end(void **);
void GOMP_critical_name_start(void **);
void GOMP_critical_start();
void GOMP_loop_end_nowait();
bool GOMP_loop_ull_dynamic_start(bool, Ull, Ull, Ull, Ull, Ull *, Ull *);
bool GOMP_loop_ull_guided_start(bool, Ull, Ull, Ull, Ull, Ull *, Ull *);
bool GOMP_loop_ull_runtime_start(bool, Ull, Ull, Ull, Ull *, Ull *);
bool GOMP_loop_ull_runtime_next(Ull *, Ull *);
void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
void GOMP_parallel_end();
void GOMP_parallel_start(void (*)(void *), void *, unsigned);
bool GOMP_single_start();
}

namespace {

constexpr std::size_t mostSharedVariables = 128;

/// Clang's numbers for schedules, whose high bits are modifiers.
enum Schedule : std::uint8_t {
  StaticChunks = 33,
  Guided = 36,
  Runtime = 37,
  Auto = 38,
  StaticBalanced = 45
};

struct Region {
  void *body;
  void *variables[mostSharedVariables];
};

/// What a thread has said of the next region that it starts.
thread_local unsigned wantedThreads = 0;
thread_local unsigned wantedBinding = 0;

struct Loop {
  bool isNew;
  Schedule schedule;
  Ull count;
  Ull chunk;
};

/// The loops that a thread is in, one for each level of nested regions.
constexpr int mostLevels = 16;
thread_local Loop loops[mostLevels];

Loop &getLoop() { return loops[std::min(omp_get_level(), mostLevels - 1)]; }

template <std::size_t> using Variable = void *;

/// On x86-64 a function may be given more arguments than it takes.
template <std::size_t... Index>
void runRegion(const Region &region, std::index_sequence<Index...>) {
  using Body = void (*)(int *, int *, Variable<Index>...);
  int thread = omp_get_thread_num();
  reinterpret_cast<Body>(region.body)(&thread, &thread,
                                      region.variables[Index]...);
}

/// Clang has numbered the iterations from 0 by steps of 1, and both bounds are
/// included.
template <class T>
void divideLoop(int schedule, int *isLast, T *lower, T *upper,
                std::make_signed_t<T> *stride, std::make_signed_t<T> chunk) {
  const Ull threads = omp_get_num_threads();
  const Ull thread = omp_get_thread_num();
  const Ull count = Ull(*upper) - Ull(*lower) + 1;
  Ull begin = 0;
  Ull size = 0;
  if (const auto kind = static_cast<Schedule>(schedule);
      kind == StaticChunks || kind == StaticBalanced) {
    size = std::clamp<Ull>(chunk, 1, std::max<Ull>(count, 1));
    begin = std::min(thread * size, count);
    *stride = std::min(threads * size, count);
    *isLast = thread == (count - 1) / size % threads;
  } else {
    size = (count / threads) + (thread < count % threads);
    begin = (thread * (count / threads)) + std::min(thread, count % threads);
    *stride = count;
    *isLast = size > 0 && begin + size == count;
  }
  *lower += begin;
  *upper = *lower + size - 1;
}

template <class T>
int takeChunk(int *isLast, T *lower, T *upper, std::make_signed_t<T> *stride) {
  Loop &loop = getLoop();
  Ull begin = 0;
  Ull end = 0;
  bool hasMore = false;
  if (!std::exchange(loop.isNew, false))
    hasMore = GOMP_loop_ull_runtime_next(&begin, &end);
  else if (loop.schedule == Runtime)
    hasMore = GOMP_loop_ull_runtime_start(true, 0, loop.count, 1, &begin, &end);
  else if (loop.schedule == Guided || loop.schedule == Auto)
    hasMore = GOMP_loop_ull_guided_start(true, 0, loop.count, 1, loop.chunk,
                                         &begin, &end);
  else
    hasMore = GOMP_loop_ull_dynamic_start(true, 0, loop.count, 1, loop.chunk,
                                          &begin, &end);
  if (!hasMore) {
    GOMP_loop_end_nowait();
    return 0;
  }
  *isLast = end == loop.count;
  *lower = begin;
  *upper = end - 1;
  *stride = 1;
  return 1;
}

} // namespace

// The first two parameters of most are a place in the source and a thread.
extern "C" {

int __kmpc_global_thread_num(void *) { return 0; }
void __kmpc_push_num_threads(void *, int, int count) { wantedThreads = count; }
void __kmpc_push_proc_bind(void *, int, int binding) {
  // Clang has a number of its own for `primary`, which was once `master`.
  wantedBinding = binding == 5 ? 2 : binding;
}

void __kmpc_fork_call(void *, int count, void *body, ...) {
  Region region{body, {}};
  std::va_list variables;
  va_start(variables, body);
  for (int index = 0; index < count; ++index)
    region.variables[index] = va_arg(variables, void *);
  va_end(variables);
  GOMP_parallel(
      [](void *given) {
        runRegion(*static_cast<Region *>(given),
                  std::make_index_sequence<mostSharedVariables>());
      },
      &region, std::exchange(wantedThreads, 0),
      std::exchange(wantedBinding, 0));
}

void __kmpc_serialized_parallel(void *, int) {
  wantedThreads = wantedBinding = 0;
  GOMP_parallel_start([](void *) {}, nullptr, 1);
}
void __kmpc_end_serialized_parallel(void *, int) { GOMP_parallel_end(); }

#define GPURW_LOOPS(suffix, T)                                                 \
  void __kmpc_for_static_init_##suffix(                                        \
      void *, int, int schedule, int *isLast, std::add_pointer_t<T> lower,     \
      std::add_pointer_t<T> upper, std::make_signed_t<T> *stride,              \
      std::make_signed_t<T>, std::make_signed_t<T> chunk) {                    \
    divideLoop(schedule, isLast, lower, upper, stride, chunk);                 \
  }                                                                            \
  void __kmpc_dispatch_init_##suffix(void *, int, int schedule, T, T upper,    \
                                     std::make_signed_t<T>,                    \
                                     std::make_signed_t<T> chunk) {            \
    getLoop() = {true, static_cast<Schedule>(schedule), Ull(upper) + 1,        \
                 Ull(std::max<long long>(chunk, 1))};                          \
  }                                                                            \
  int __kmpc_dispatch_next_##suffix(                                           \
      void *, int, int *isLast, std::add_pointer_t<T> lower,                   \
      std::add_pointer_t<T> upper, std::make_signed_t<T> *stride) {            \
    return takeChunk(isLast, lower, upper, stride);                            \
  }
GPURW_LOOPS(4, std::int32_t)
GPURW_LOOPS(4u, std::uint32_t)
GPURW_LOOPS(8, std::int64_t)
GPURW_LOOPS(8u, std::uint64_t)
void __kmpc_for_static_fini(void *, int) {}
void __kmpc_dispatch_deinit(void *, int) {}

void __kmpc_barrier(void *, int) { GOMP_barrier(); }
void __kmpc_flush(void *) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
int __kmpc_master(void *, int) { return omp_get_thread_num() == 0; }
void __kmpc_end_master(void *, int) {}
int __kmpc_masked(void *, int, int thread) {
  return omp_get_thread_num() == thread;
}
void __kmpc_end_masked(void *, int) {}
int __kmpc_single(void *, int) { return GOMP_single_start(); }
void __kmpc_end_single(void *, int) {}

/// The unnamed section has a null lock.
void __kmpc_critical(void *, int, void **lock) {
  lock ? GOMP_critical_name_start(lock) : GOMP_critical_start();
}
void __kmpc_end_critical(void *, int, void **lock) {
  lock ? GOMP_critical_name_end(lock) : GOMP_critical_end();
}

/// 1 tells each thread to add its part by itself, up to the matching end.
int __kmpc_reduce_nowait(void *, int, int, std::size_t, void *, void *,
                         void *) {
  GOMP_atomic_start();
  return 1;
}
void __kmpc_end_reduce_nowait(void *, int, void *) { GOMP_atomic_end(); }
int __kmpc_reduce(void *, int, int, std::size_t, void *, void *, void *) {
  GOMP_atomic_start();
  return 1;
}
void __kmpc_end_reduce(void *, int, void *) {
  GOMP_atomic_end();
  GOMP_barrier();
}
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
