//===- bench.cpp - Times the kernels and measures their error -------------===//
//
// One file serves every contender. gpu-rewrite builds it on the array library;
// the peers build it with OpenMP loops. Each line of output is a kernel's name,
// its best time in nanoseconds an element, and its largest error relative to
// the largest result.
//
//===----------------------------------------------------------------------===//

#include "kernels.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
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

std::vector<float> drawUniform(float lo, float hi, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<float> values(elements);
  for (float &value : values)
    value = lo + ((hi - lo) * static_cast<float>(generator() >> 8) * 0x1p-24F);
  return values;
}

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

template <class Function, class Reference, class... Inputs>
void measure(const char *name, Function function, Reference reference,
             const Inputs &...inputs) {
  Array out(elements);
  const double time = timeBest(out, function, Array(inputs)...);
  const std::vector<float> results = download(out);
  long double largestError = 0;
  long double largestResult = 0;
  for (std::size_t i = 0; i < elements; i += 7) {
    const long double exact = reference(inputs[i]...);
    const long double error = std::fabs(results[i] - exact);
    largestError = error <= largestError ? largestError : error;
    largestResult = std::max(largestResult, std::fabs(exact));
  }
  std::printf("%s %g %Lg\n", name, time, largestError / largestResult);
}

} // namespace

int main() {
  // Volatile, so that no contender may fold them.
  const volatile double givenRate = 0.02;
  const volatile double givenVolatility = 0.3;
  const double rate = givenRate;
  const double volatility = givenVolatility;
  measure(
      "Black-Scholes",
      [=](double spot, double strike, double years) {
        return blackScholes(spot, strike, years, rate, volatility);
      },
      [=](long double spot, long double strike, long double years) {
        return blackScholes<long double>(spot, strike, years, rate, volatility);
      },
      drawUniform(5, 30, 1), drawUniform(1, 100, 2), drawUniform(0.25F, 10, 3));
  measure(
      "exp(sin(x))", [](double x) { return expSin(x); },
      [](long double x) { return expSin(x); }, drawUniform(-10, 10, 4));
}
