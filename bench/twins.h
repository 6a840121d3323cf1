//===- twins.h - The same kernels, written carefully in float ---*- C++ -*-===//

#ifndef GPU_REWRITE_BENCH_TWINS_H
#define GPU_REWRITE_BENCH_TWINS_H

#include "kernels.h"

BENCH_EVERYWHERE inline float normalCdfTwin(float d) {
  const float k = 1.0F / (1.0F + 0.2316419F * fabsf(d));
  const float series =
      k * (0.31938153F +
           k * (-0.356563782F +
                k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
  const float tail = 0.39894228F * expf(-0.5F * d * d) * series;
  return d > 0 ? 1.0F - tail : tail;
}

BENCH_EVERYWHERE inline float blackScholesTwin(float spot, float strike,
                                               float years, float rate,
                                               float volatility) {
  const float spread = volatility * sqrtf(years);
  const float d1 =
      (logf(spot / strike) + (rate + 0.5F * volatility * volatility) * years) /
      spread;
  return (spot * normalCdfTwin(d1)) -
         (strike * expf(-rate * years) * normalCdfTwin(d1 - spread));
}

BENCH_EVERYWHERE inline float expSinTwin(float x) { return expf(sinf(x)); }

#endif // GPU_REWRITE_BENCH_TWINS_H
