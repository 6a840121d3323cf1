//===- kernels.h - The benchmark's kernels, as people write them *- C++ -*-===//

#ifndef GPU_REWRITE_BENCH_KERNELS_H
#define GPU_REWRITE_BENCH_KERNELS_H

#include <cmath>

#ifdef __CUDACC__
#define BENCH_EVERYWHERE __host__ __device__
#else
#define BENCH_EVERYWHERE
#endif

// Templates, so that the reference is the same text in long double.

template <class Real> BENCH_EVERYWHERE inline Real normalCdf(Real d) {
  const Real k = 1.0 / (1.0 + 0.2316419 * std::fabs(d));
  const Real series =
      k * (0.31938153 +
           k * (-0.356563782 +
                k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const Real tail = 0.3989422804014327 * std::exp(-0.5 * d * d) * series;
  return d > 0 ? 1.0 - tail : tail;
}

template <class Real>
BENCH_EVERYWHERE inline Real blackScholes(Real spot, Real strike, Real years,
                                          Real rate, Real volatility) {
  const Real spread = volatility * std::sqrt(years);
  const Real d1 = (std::log(spot / strike) +
                   (rate + 0.5 * volatility * volatility) * years) /
                  spread;
  return (spot * normalCdf(d1)) -
         (strike * std::exp(-rate * years) * normalCdf(d1 - spread));
}

template <class Real> BENCH_EVERYWHERE inline Real expSin(Real x) {
  return std::exp(std::sin(x));
}

#endif // GPU_REWRITE_BENCH_KERNELS_H
