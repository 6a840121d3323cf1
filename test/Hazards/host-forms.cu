// The ways in which host code carries state between launches, and decides to stop. Each form has an
// instantiation of its own, which the report must show as held by the right rule.
// RUN: gpu-rewrite compile %s --emit=obj -o %t.o --report=%t.json -- -I%inputs
// RUN: %python -c "import json; print(*sorted({d['kernel'] + ' ' + d['rule'] for d in json.load(open(r'%t.json'))['decisions'] if d['kind'] == 'float' and d['subject'] == 'operation'}), sep='\n')" > %t.rules
// RUN: FileCheck %s --implicit-check-not=convergence --implicit-check-not=running-total --implicit-check-not=magnitude < %t.rules
#include "managed.h"
#include <algorithm>
#include <functional>

template <int form> __global__ void step(const double *x, double *next, double k = 0.5) {
  *next = *x + exp(-*x * *x) * cos(*x) * k * k;
}

// CHECK: step<0> running-total
void copied(double *x, double *next) {
  for (int i = 0; i < 100; ++i) {
    step<0><<<1, 1>>>(x, next);
    cudaMemcpy(x, next, sizeof *x, cudaMemcpyDeviceToDevice);
  }
}

// CHECK: step<1> running-total
void halves(double *both) {
  for (int i = 0; i < 100; ++i)
    step<1><<<1, 1>>>(both + i % 2, both + (i + 1) % 2);
}

// CHECK: step<2> convergence
struct State {
  bool isDone;
};
void flagged(State *state, double *x, double *change) {
  while (!state->isDone) {
    step<2><<<1, 1>>>(x, change);
    if (*change < 1e-12)
      state->isDone = true;
    cudaDeviceSynchronize();
  }
}

// CHECK: step<3> convergence
__attribute__((noinline)) void iterate(const std::function<double()> &residual) {
  while (residual() > 1e-12) {
  }
}
void indirect(double *x, double *change) {
  iterate([=] {
    double seen;
    step<3><<<1, 1>>>(x, change);
    cudaMemcpy(&seen, change, sizeof seen, cudaMemcpyDeviceToHost);
    return seen;
  });
}

// CHECK: step<4> convergence
void digits(double *x, double *change) {
  do {
    step<4><<<1, 1>>>(x, change);
    cudaDeviceSynchronize();
  } while (log10(*change) > -12);
}

// CHECK: step<5> convergence
void searched(double *x, double *change, int n) {
  do {
    step<5><<<1, 1>>>(x, change);
    cudaDeviceSynchronize();
  } while (!std::all_of(change, change + n, [](double each) { return each < 1e-12; }));
}

// CHECK: step<6> magnitude
double tiny = 1e-30;
void negated(double *x, double *next) { step<6><<<1, 1>>>(x, next, -tiny); }

// Near misses: checks of results, and results fetched to where the inputs were.
// CHECK: step<7> narrow-float
int checked(double *x, double *out) {
  for (int i = 0; i < 3; ++i) {
    step<7><<<1, 1>>>(x, out);
    cudaDeviceSynchronize();
    const double want = cos(i);
    if (*out != *out || fabs(*out - want) > 1e-3)
      return puts("wrong");
  }
  return 0;
}

// CHECK: step<8> narrow-float
void fetched(double *onHost, double *x, double *out) {
  cudaMemcpy(x, onHost, sizeof *x, cudaMemcpyHostToDevice);
  step<8><<<1, 1>>>(x, out);
  cudaMemcpy(onHost, out, sizeof *x, cudaMemcpyDeviceToHost);
}
