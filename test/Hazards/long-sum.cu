// Long sums, through a helper, a member and a buffer that the host passes back in.
// RUN: %emulate %s --explain -- -I%inputs 2>%t.log
// RUN: grep remark: %t.log | FileCheck %s
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs
// RUN: %emulate %t.cu --no-rewrite -- -I%inputs
// Each form does go wrong without the rules.
// RUN: %exits 3 %emulate %s --force -- -I%inputs
#include "managed.h"

constexpr int terms = 100000;

__device__ __noinline__ void addTo(double &total, double term) { total += term; }
__global__ void helper(const float *in, float *out) {
  double total = 0;
  for (int i = 0; i < terms; ++i)
    addTo(total, 0.1 * in[0]); // CHECK-DAG: :[[@LINE]]:{{.*}} narrowed to float
  *out = total;
}

struct Account {
  double balance;
  __device__ Account paid(double amount) const { return {balance + amount}; }
};
__global__ void member(const float *in, int n, float *out) {
  Account account{0};
  for (int i = 0; i < n; ++i)
    account = account.paid(0.1 * in[0]);
  *out = account.balance;
}

// The state passes from one launch to the next through two buffers.
__global__ void argument(const double *now, double *next) {
  const double decay = exp(-now[0] * now[0]) * cos(now[0]);
  next[0] = now[0] + 1e-8 * decay;
}

__global__ void nearMiss(const float *in, float *out) {
  double total = 0;
  for (int i = 0; i < 9; ++i)
    total += 0.1 * in[0]; // CHECK-DAG: :[[@LINE]]:11: remark: narrowed to float
  *out = total;
}

int main() {
  float *in = managed({1.0f}), *out = managed({0.0f});
  double *now = managed({1.0}), *next = managed({0.0});
  helper<<<1, 1>>>(in, out);
  member<<<1, 1>>>(in, terms, out + 1);
  for (int step = 0; step < 100; ++step) {
    argument<<<1, 1>>>(now, next);
    double *const old = now;
    now = next, next = old;
  }
  nearMiss<<<1, 1>>>(in, out + 2);
  cudaDeviceSynchronize();
  expectNear("helper", out[0], 0.1L * terms, 1e-6L);
  expectNear("member", out[1], 0.1L * terms, 1e-6L);
  expectNear("argument", *now - 1, 1e-6L * expl(-1) * cosl(1), 1e-4L);
  expectNear("near miss", out[2], 0.9L, 1e-6L);
  return failures;
}
