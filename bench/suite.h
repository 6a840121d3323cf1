//===- suite.h - The benchmarks, for the CPU and the GPU --------*- C++ -*-===//

#ifndef GPU_REWRITE_BENCH_SUITE_H
#define GPU_REWRITE_BENCH_SUITE_H

#include "twins.h"

#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

struct BlackScholes {
  template <class Real>
  BENCH_EVERYWHERE Real in(Real spot, Real strike, Real years) const {
    return blackScholes<Real>(spot, strike, years, rate, volatility);
  }
  BENCH_EVERYWHERE float twin(float spot, float strike, float years) const {
    return blackScholesTwin(spot, strike, years, twinRate, twinVolatility);
  }

  double rate;
  double volatility;
  float twinRate = static_cast<float>(rate);
  float twinVolatility = static_cast<float>(volatility);
};

struct ExpSin {
  template <class Real> BENCH_EVERYWHERE Real in(Real x) const {
    return expSin(x);
  }
  BENCH_EVERYWHERE float twin(float x) const { return expSinTwin(x); }
};

template <class Kernel> struct AsWritten {
  template <class... Floats>
  BENCH_EVERYWHERE double operator()(Floats... x) const {
    return kernel.template in<double>(x...);
  }

  Kernel kernel;
};

inline std::vector<float> drawUniform(std::size_t count, float lo, float hi,
                                      unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<float> values(count);
  for (float &value : values)
    value = lo + ((hi - lo) * static_cast<float>(generator() >> 8) * 0x1p-24F);
  return values;
}

/// `visit` takes a name, a kernel and its input arrays.
template <class Visit> void forEachBenchmark(std::size_t count, Visit visit) {
  // Volatile, so that no contender may fold them.
  const volatile double rate = 0.02;
  const volatile double volatility = 0.3;
  visit("Black-Scholes", BlackScholes{rate, volatility},
        drawUniform(count, 5, 30, 1), drawUniform(count, 1, 100, 2),
        drawUniform(count, 0.25F, 10, 3));
  visit("exp(sin(x))", ExpSin{}, drawUniform(count, -10, 10, 4));
}

/// One line: the name, the best time in nanoseconds an element, and the largest
/// error relative to the largest result.
template <class Kernel, class... Inputs>
void printResult(const char *name, double time,
                 const std::vector<float> &results, Kernel kernel,
                 const Inputs &...inputs) {
  long double largestError = 0;
  long double largestResult = 0;
  for (std::size_t i = 0; i < results.size(); i += 7) {
    const long double exact = kernel.template in<long double>(inputs[i]...);
    const long double error = std::fabs(results[i] - exact);
    largestError = error <= largestError ? largestError : error;
    largestResult = std::max(largestResult, std::fabs(exact));
  }
  std::printf("%s %g %Lg\n", name, time, largestError / largestResult);
}

#endif // GPU_REWRITE_BENCH_SUITE_H
