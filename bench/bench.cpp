//===- bench.cpp - Times the kernels and measures their error -------------===//
//
// One file serves every contender. gpu-rewrite builds it on the array library;
// the peers build it with OpenMP loops.
//
//===----------------------------------------------------------------------===//

#include "suite.h"

#include <algorithm>
#include <chrono>
#include <vector>

#ifdef __GPU_REWRITE__
#include <gpu-rewrite/array.h>
#endif

namespace {

constexpr std::size_t elements = std::size_t{1} << 21;
constexpr int repetitions = 40;

#ifdef __GPU_REWRITE__
using Array = gpurw::array<float>;

template <class Function, class... Inputs>
void apply(Array &out, Function function, const Inputs &...inputs) {
  out = gpurw::map(function, inputs...);
  gpurw::synchronize();
}

std::vector<float> download(const Array &values) { return values.to_vector(); }
#else
using Array = std::vector<float>;

template <class Function, class... Inputs>
void applyToData(float *__restrict out, Function function,
                 const Inputs *__restrict... inputs) {
#pragma omp parallel for simd firstprivate(function)
  for (std::size_t i = 0; i < elements; ++i)
    out[i] = static_cast<float>(function(inputs[i]...));
}

template <class Function, class... Inputs>
void apply(Array &out, Function function, const Inputs &...inputs) {
  applyToData(out.data(), function, inputs.data()...);
}

std::vector<float> download(const Array &values) { return values; }
#endif

template <class Function, class... Inputs>
double timeBest(Array &out, Function function, const Inputs &...inputs) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
  for (int repetition = 0; repetition < repetitions; ++repetition) {
    const Clock::time_point start = Clock::now();
    apply(out, function, inputs...);
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  return best.count() / elements;
}

} // namespace

int main() {
  forEachBenchmark(elements, [](const char *name, auto kernel,
                                const auto &...inputs) {
    Array out(elements);
    const double time =
        timeBest(out, AsWritten<decltype(kernel)>{kernel}, Array(inputs)...);
    printResult(name, time, download(out), kernel, inputs...);
  });
}
