// Small differences of large values, through a helper, a member and an argument.
// RUN: %emulate %s --explain -- -I%inputs 2>%t.log
// RUN: grep remark: %t.log | FileCheck %s
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs
// RUN: %emulate %t.cu --no-rewrite -- -I%inputs
// Each form does go wrong without the rules.
// RUN: %exits 7 %emulate %s --force -- -I%inputs
#include "managed.h"

template <class F> __device__ double slope(F f, double x) { return (f(x + 1e-7) - f(x)) * 1e7; }
__global__ void helper(const float *in, float *out) { *out = slope([](double x) { return exp(x); }, in[0]); }

struct Moments {
  double sum = 0, squares = 0;
  __device__ void add(double x) { sum += x, squares += x * x; }
  __device__ double variance(int n) const { return squares / n - (sum / n) * (sum / n); }
};
__global__ void member(const float *in, int n, float *out) {
  Moments moments;
  for (int i = 0; i < n; ++i)
    moments.add(in[i]);
  *out = moments.variance(n);
}

// Only the launch shows that the bump is small.
__global__ void argument(const float *in, double bump, float *out) { *out = sqrt(in[0] + bump) - sqrt((double)in[0]); }

// (1 + x / 4096) ^ 4096 stands in for exp.
__global__ void squared(const float *in, float *out) {
  double x = 1 + in[0] * 0.3 / 4096;
  x *= x, x *= x, x *= x, x *= x, x *= x, x *= x, x *= x, x *= x, x *= x, x *= x, x *= x, x *= x;
  *out = x;
}

__global__ void fraction(const float *in, float *out) {
  const double place = in[1] * 0.37;
  const int cell = floor(place);
  *out = tanh(place - cell) * tanh(place - (int)place) * tanh(place - floor(place));
}

__global__ void weight(const double *table, const double *at, float *out) {
  *out = tanh((table[1] - *at) / (table[1] - table[0]) * 0.5);
}

__global__ void nearMiss(const float *in, double step, float *out) {
  *out = sqrt(in[0] + step) - sqrt((double)in[0]); // CHECK-DAG: :[[@LINE]]:{{.*}} narrowed to float
}

// The slope of Lorenz's z has the form of a covariance.
__global__ void integrator(const float *in, int steps, float *out) {
  double x = in[0], y = 1, z = 1;
  for (int step = 0; step < steps; ++step) {
    const double rise = x * y - 8.0 / 3 * z; // CHECK-DAG: :[[@LINE]]:31: {{.*}} [unprofitable]
    const double turn = x * (5 - z) - y;
    x += 0.1 * (y - x), y += 0.01 * turn, z += 0.01 * rise;
  }
  *out = z;
}

// This variance goes back into its totals too, but through a root.
__global__ void standardised(const float *in, int n, float *out) {
  double sum = 0, squares = 0, spread = 1;
  for (int i = 1; i <= n; ++i) {
    const double x = in[i] + 0.0 * spread;
    sum += x, squares += x * x;
    spread = sqrt(squares / i - (sum / i) * (sum / i));
  }
  *out = spread;
}

int main() {
  float *in = managed({1.0f, 20000.5f, 20001.5f, 20002.5f}), *out = managed({0.0f});
  helper<<<1, 1>>>(in, out);
  member<<<1, 1>>>(in + 1, 3, out + 1);
  argument<<<1, 1>>>(in, 1e-9, out + 2);
  nearMiss<<<1, 1>>>(in, 3, out + 3);
  squared<<<1, 1>>>(in, out + 4);
  fraction<<<1, 1>>>(in, out + 5);
  weight<<<1, 1>>>(managed({0.7, 0.70001}), managed({0.700004}), out + 6);
  integrator<<<1, 1>>>(in, 5000, out + 7);
  standardised<<<1, 1>>>(in, 3, out + 8);
  cudaDeviceSynchronize();
  expectNear("helper", out[0], expl(1), 1e-5L);
  expectNear("member", out[1], 2 / 3.0L, 1e-5L);
  expectNear("argument", out[2], 0.5e-9L, 1e-5L);
  expectNear("near miss", out[3], 1, 1e-5L);
  expectNear("squared", out[4], powl(1 + 0.3L / 4096, 4096), 1e-5L);
  expectNear("fraction", out[5], powl(tanhl(0.185L), 3), 1e-5L);
  expectNear("weight", out[6], tanhl(0.3L), 1e-5L);
  expectNear("integrator, at its fixed point", out[7], 4, 1e-5L);
  expectNear("standardised", out[8], sqrtl(2 / 3.0L), 1e-5L);
  return failures;
}
