//===- storage.cpp - Kernels that wait for memory -------------------------===//
//
// The triad of STREAM and a sum, on double arrays far larger than any cache.
// gpu-rewrite builds them on the array library, and the peers as OpenMP loops.
//
//===----------------------------------------------------------------------===//

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

#ifdef __GPU_REWRITE__
#include <gpu-rewrite/array.h>
#endif

namespace {

constexpr std::size_t elements = std::size_t{1} << 25;
constexpr int repetitions = 10;
constexpr double scalar = 0.4;

#ifdef __GPU_REWRITE__
using Array = gpurw::array<double>;

void triad(Array &a, const Array &b, const Array &c) {
  a = gpurw::map([](double x, double y) { return x + (scalar * y); }, b, c);
  gpurw::synchronize();
}

double addUp(const Array &values) { return gpurw::sum(values); }

std::vector<double> download(const Array &values) { return values.to_vector(); }
#else
using Array = std::vector<double>;

void triad(Array &a, const Array &b, const Array &c) {
#pragma omp parallel for simd
  for (std::size_t i = 0; i < elements; ++i)
    a[i] = b[i] + (scalar * c[i]);
}

double addUp(const Array &values) {
  double total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (std::size_t i = 0; i < elements; ++i)
    total += values[i];
  return total;
}

std::vector<double> download(const Array &values) { return values; }
#endif

/// In microseconds.
template <class Work> double timeBest(Work work) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double, std::micro> best = std::chrono::hours(1);
  for (int repetition = 0; repetition < repetitions; ++repetition) {
    const Clock::time_point start = Clock::now();
    work();
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  return best.count();
}

} // namespace

int main() {
  std::vector<double> first(elements);
  std::vector<double> second(elements);
  for (std::size_t i = 0; i < elements; ++i) {
    first[i] = 1.0 / static_cast<double>(1 + (i % 1000));
    second[i] = 0.001 * static_cast<double>(i % 777);
  }
  Array a(elements);
  const Array b(first);
  const Array c(second);

  const double triadTime = timeBest([&] { triad(a, b, c); });
  double total = 0;
  const double sumTime = timeBest([&] { total = addUp(b); });

  const std::vector<double> results = download(a);
  long double largestError = 0;
  long double largestResult = 0;
  for (std::size_t i = 0; i < elements; i += 7) {
    const long double exact =
        first[i] + (static_cast<long double>(scalar) * second[i]);
    const long double error = std::fabs(results[i] - exact);
    largestError = error <= largestError ? largestError : error;
    largestResult = std::max(largestResult, exact);
  }
  std::printf("triad %g %Lg\n", triadTime, largestError / largestResult);
  long double exactTotal = 0;
  for (double value : first)
    exactTotal += value;
  std::printf("sum %g %Lg\n", sumTime, std::fabs((total / exactTotal) - 1));
}
