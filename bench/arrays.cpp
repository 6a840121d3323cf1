//===- arrays.cpp - Bandwidth, the cost of a launch, and allocations ------===//
//
// gpu-rewrite builds it on the array library. The peers build it with OpenMP
// loops, and their best is the machine's bandwidth, as STREAM measures it. Each
// line has a name, nanoseconds a call, and the bytes that a call must move.
//
//===----------------------------------------------------------------------===//

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifdef __GPU_REWRITE__
#include <gpu-rewrite/array.h>
#endif

namespace {

constexpr std::size_t columns = 1 << 13;
constexpr std::size_t rows = 1 << 13;
constexpr std::size_t elements = rows * columns;

std::atomic<long> allocations = 0;
volatile float sink;

template <class Work>
void report(const char *name, std::size_t floats, int calls, Work work) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
  for (int repetition = 0; repetition < 8; ++repetition) {
    const Clock::time_point start = Clock::now();
    for (int call = 0; call < calls; ++call)
      work();
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  std::printf("%s %g %zu\n", name, best.count() / calls,
              floats * sizeof(float));
}

#ifdef __GPU_REWRITE__
using Array = gpurw::array<float>;

void triad(Array &a, const Array &b, const Array &c) { a = b + (0.4 * c); }

void addRow(Array &a, const Array &b, const Array &row) {
  a.reshape({rows, columns}) = b.reshape({rows, columns}) + row;
}

float addUp(const Array &a) { return gpurw::sum(a); }
float multiply(const Array &a, const Array &b) { return gpurw::dot(a, b); }

/// Heat in a rod, with a temporary, an overlapping assignment and a reduction.
void countAllocations() {
  using gpurw::range;
  Array u = gpurw::linspace(0.0F, 1.0F, 100000);
  const gpurw::stream steps;
  const gpurw::scope on(steps);
  long before = 0;
  for (int step = 0; step < 1010; ++step) {
    before = step == 10 ? allocations.load() : before;
    const Array flux = u.slice(range(1, {})) - u.slice(range({}, -1));
    u.slice(range(1, -1)) +=
        0.1 * (flux.slice(range(1, {})) - flux.slice(range({}, -1)));
    u.slice(range(1, {})) = u.slice(range({}, -1));
    sink = gpurw::sum(u);
  }
  std::printf("allocations %ld 0\n", allocations - before);
}
#else
using Array = std::vector<float>;

void triad(Array &a, const Array &b, const Array &c) {
#pragma omp parallel for simd
  for (std::size_t i = 0; i < a.size(); ++i)
    a[i] = b[i] + (0.4F * c[i]);
}

void addRow(Array &a, const Array &b, const Array &row) {
#pragma omp parallel for
  for (std::size_t i = 0; i < rows; ++i)
    for (std::size_t j = 0; j < columns; ++j)
      a[(i * columns) + j] = b[(i * columns) + j] + row[j];
}

float addUp(const Array &a) {
  float total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (std::size_t i = 0; i < elements; ++i)
    total += a[i];
  return total;
}

float multiply(const Array &a, const Array &b) {
  float total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (std::size_t i = 0; i < elements; ++i)
    total += a[i] * b[i];
  return total;
}

void countAllocations() {}
#endif

} // namespace

// The pool's memory comes through these too.
void *operator new(std::size_t bytes, std::align_val_t alignment) {
  ++allocations;
  const auto unit = static_cast<std::size_t>(alignment);
  return std::aligned_alloc(unit, ((bytes / unit) + 1) * unit);
}
void *operator new(std::size_t bytes) {
  return operator new(bytes, std::align_val_t{alignof(std::max_align_t)});
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, std::size_t) noexcept { std::free(memory); }

int main() {
  Array a(elements, 0);
  const Array b(elements, 1);
  const Array c(elements, 2);
  const Array row(columns, 3);
  report("triad", 3 * elements, 1, [&] { triad(a, b, c); });
  report("matrix+row", 2 * elements, 1, [&] { addRow(a, b, row); });
  report("sum", elements, 1, [&] { sink = addUp(b); });
  report("dot", 2 * elements, 1, [&] { sink = multiply(b, c); });

  for (const std::size_t count : {64, 1024, 16384}) {
    Array x(count, 0);
    const Array y(count, 1);
    char name[32];
    std::snprintf(name, sizeof name, "triad-%zu", count);
    report(name, 0, 2000, [&] { triad(x, y, y); });
  }
  countAllocations();
}
