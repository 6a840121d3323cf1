//===- cpu.cpp - The suite on the CPU -------------------------------------===//
//
// gpu-rewrite builds this on the array library. The peers build it with OpenMP
// loops, whose items are to share vectors if ACROSS_ITEMS is defined; otherwise
// the compiler chooses the loop. With TWIN defined, it runs the 32-bit twins.
//
//===----------------------------------------------------------------------===//

#include <chrono>
#include <vector>

#ifdef __GPU_REWRITE__
#include <gpu-rewrite/array.h>
#endif

#define KERNEL [[gnu::always_inline]] inline void
#define HELPER [[gnu::always_inline]] inline

#ifdef DOUBLE_ARRAYS
using Stored = double;
#else
using Stored = float;
#endif

#ifdef TWIN
using Index = int;
#else
using Index = std::size_t;
#endif

namespace {

struct Item {
  Index column() const { return x; }
  Index row() const { return y; }
  /// No item lies outside the range.
  template <class T> static bool isPast(T, T) { return false; }

  Index y;
  Index x;
};

#ifdef __GPU_REWRITE__
template <class T> class Buffer {
public:
  explicit Buffer(std::size_t count) : values(count) {}
  explicit Buffer(const std::vector<T> &initial) : values(initial) {}
  gpurw::array<T> &get() { return values; }
  const gpurw::array<T> &get() const { return values; }
  std::vector<T> download() const { return values.to_vector(); }

private:
  gpurw::array<T> values;
};

template <class T> T unwrap(T value) { return value; }
template <class T> T *unwrap(gpurw::span<T> values) { return values.data(); }

template <class Kernel, class... Arguments>
void launchItems(Kernel kernel, Index rows, Index columns,
                 Arguments &&...arguments) {
  gpurw::launch(
      gpurw::shape(rows, columns),
      [=](gpurw::item<2> at, auto... each) {
        kernel(Item{static_cast<Index>(at[0]), static_cast<Index>(at[1])},
               unwrap(each)...);
      },
      arguments...);
  gpurw::synchronize();
}
#else
template <class T> class Buffer {
public:
  explicit Buffer(std::size_t count) : values(count) {}
  explicit Buffer(const std::vector<T> &initial) : values(initial) {}
  T *get() { return values.data(); }
  const T *get() const { return values.data(); }
  std::vector<T> download() const { return values; }

private:
  std::vector<T> values;
};

template <class Kernel, class... Arguments>
void launchItems(Kernel kernel, Index rows, Index columns,
                 Arguments... arguments) {
  const Index parts = rows > 1 ? 1 : 64;
#pragma omp parallel for
  for (Index task = 0; task < rows * parts; ++task) {
    const Index y = task / parts;
    const Index end = columns * (task % parts + 1) / parts;
    [&](Arguments... own) {
#ifdef ACROSS_ITEMS
#pragma omp simd
#endif
      for (Index x = columns * (task % parts) / parts; x < end; ++x)
        kernel(Item{y, x}, own...);
    }(arguments...);
  }
}
#endif

/// In microseconds.
template <class Launch> double timeOnce(Launch launch) {
  const auto start = std::chrono::steady_clock::now();
  launch();
  return std::chrono::duration<double, std::micro>(
             std::chrono::steady_clock::now() - start)
      .count();
}

} // namespace

#define LAUNCH(kernel, rows, columns, ...)                                     \
  launchItems([](Item at, auto... arguments) __attribute__((                   \
                  always_inline)) { kernel(at, arguments...); },               \
              rows, columns, __VA_ARGS__)

#include "cases.h"

int main(int argc, char **argv) { Suite(argc, argv).run(); }
