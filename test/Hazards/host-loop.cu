// A loop on the host that ends at a tolerance keeps what feeds its test, and nothing else.
// RUN: gpu-rewrite compile %s --explain -o %t.o --emit=obj -- -I%inputs 2>&1 | grep remark: | FileCheck %s
// RUN: gpu-rewrite %s --explain -- -I%inputs -O0 2>&1 >/dev/null | grep remark: | FileCheck %s
// RUN: %emulate %s -- -I%inputs
// RUN: %exits 3 %emulate %s --force -- -I%inputs
#include "managed.h"
#include <utility>

constexpr int patience = 300;

__global__ void relax(const double *x, double *next, float *picture) {
  *next = cos(*x * 0.9); // CHECK-DAG: :[[@LINE]]:11: {{.*}} the host's loop ends, by the test at {{.*}}:[[@LINE+11]] [convergence]
  *picture = exp(-*x * 0.5); // CHECK-DAG: :[[@LINE]]:14: remark: narrowed to float
}
__global__ void measure(const double *x, double *residual) { *residual = *x - cos(*x * 0.9); }
static bool byResidual(double tolerance) {
  double *x = managed({1.0}), *next = managed({0.0}), *residual = managed({0.0}), seen = 1;
  for (int step = 0; step < patience; ++step) {
    relax<<<1, 1>>>(x, next, managed({0.0f}));
    std::swap(x, next);
    measure<<<1, 1>>>(x, residual);
    cudaMemcpy(&seen, residual, sizeof seen, cudaMemcpyDeviceToHost);
    if (std::fabs(seen) < tolerance)
      return fabsl(*x - cosl(*x * 0.9L)) < 2 * tolerance;
  }
  return false;
}

__device__ int isMoving;
__global__ void refine(double *x, double limit) {
  const double next = 0.5 * (*x + 3 / *x); // CHECK-DAG: :[[@LINE]]:27: {{.*}} [convergence]
  if (next * next - 3 > limit || 3 - next * next > limit)
    isMoving = 1;
  *x = next;
}
static bool byFlag(double limit) {
  double *x = managed({5.0});
  int flag, step = 0;
  do {
    flag = 0;
    cudaMemcpyToSymbol(isMoving, &flag, sizeof flag);
    refine<<<1, 1>>>(x, limit);
    cudaMemcpyFromSymbol(&flag, isMoving, sizeof flag);
  } while (flag && ++step < patience);
  return fabsl(*x - sqrtl(3)) < 1e-11;
}

__global__ void contract(double *x, double *error) {
  *x = exp(-*x * 0.7); // CHECK-DAG: :[[@LINE]]:8: {{.*}} [convergence]
  const double gap = *x - exp(-*x * 0.7);
  atomicAdd(error, gap * gap);
}
struct Solver {
  double *x, *error, tolerance;
  __attribute__((noinline)) bool isDone() {
    *error = 0;
    contract<<<1, 1>>>(x, error);
    cudaDeviceSynchronize();
    return std::sqrt(*error) < tolerance;
  }
};
static bool byMember(double tolerance) {
  Solver solver{managed({1.0}), managed({0.0}), tolerance};
  for (int step = 0; step < patience && !solver.isDone();)
    ++step;
  return fabsl(*solver.x - expl(-*solver.x * 0.7L)) < 2 * tolerance;
}

// The clock is the host's, and a step size that the device computes may narrow.
__global__ void chooseStep(const float *speed, double *dt) {
  *dt = 0.4 / sqrt(1.0 + *speed * 0.3); // CHECK-DAG: :[[@LINE]]:13: remark: narrowed to float
}
// This test is within float's reach.
__global__ void cool(double *heat) {
  *heat = tanh(*heat * 0.5); // CHECK-DAG: :[[@LINE]]:11: remark: narrowed to float
}
static void nearMisses(double end) {
  double *dt = managed({0.0}), *heat = managed({1.0});
  for (double t = 0; t < end; t += *dt) {
    chooseStep<<<1, 1>>>(managed({1.0f}), dt);
    cudaDeviceSynchronize();
  }
  while (*heat > 0.1) {
    cool<<<1, 1>>>(heat);
    cudaDeviceSynchronize();
  }
}

int main(int count, char **) {
  expectTrue("residual", byResidual(1e-12 * count));
  expectTrue("flag", byFlag(1e-12 * count));
  expectTrue("member", byMember(1e-12 * count));
  nearMisses(count);
  return failures;
}
