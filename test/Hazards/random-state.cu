// Uniform numbers that must stay below 1, through a helper, a member and an argument.
// RUN: %emulate %s --explain -- -I%inputs 2>%t.log
// RUN: grep remark: %t.log | FileCheck %s
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs
// RUN: %emulate %t.cu --no-rewrite -- -I%inputs
// Each form does go wrong without the rules.
// RUN: %exits 4 %emulate %s --force -- -I%inputs
#include "managed.h"
using Bits = unsigned long long;

__host__ __device__ Bits mix(Bits s) { return (s ^ s >> 31) * 0x9E3779B97F4A7C15ULL; }

__device__ __noinline__ double uniform(Bits s) { return (s >> 11) / 9007199254740992.0; }
__global__ void helper(Bits *state, float *out) {
  *out = -log(1 - uniform(state[0]));
  state[1] = mix(state[0]) % 1000003;
}

struct Generator {
  Bits state;
  __device__ double next() { return unsigned(state >> 32) * (1.0 / 4294967296.0); }
};
__global__ void member(const Bits *state, int *out) { *out = Generator{state[0]}.next() * 10; }

__global__ void argument(Bits seed, double scale, float *out) {
  const double u = ((seed + threadIdx.x) >> 11) * scale;
  *out = 1 / sqrt(1 - u);
}

// The function that takes the number must not round it either.
__global__ void consumer(const Bits *state, float *out) { *out = normcdfinv((unsigned(state[0] >> 32) + 0.5) * 0x1p-32); }

__global__ void nearMiss(const Bits *state, float *out) {
  const double u = (state[0] >> 48) * 0x1p-16;
  *out = exp(-3 * u); // CHECK-DAG: :[[@LINE]]:{{.*}} narrowed to float
}

int main() {
  const Bits seed = ~0ULL << 24;
  Bits *state = managed({seed});
  float *out = managed({0.0f});
  int *digit = managed({0});
  helper<<<1, 1>>>(state, out);
  member<<<1, 1>>>(state, digit);
  argument<<<1, 1>>>(seed, 0x1p-53, out + 1);
  nearMiss<<<1, 1>>>(state, out + 2);
  consumer<<<1, 1>>>(state, out + 3);
  cudaDeviceSynchronize();
  expectNear("helper", out[0], 40 * logl(2), 1e-5L);
  expectNear("member", *digit, 9, 0);
  expectNear("argument", out[1], 0x1p20L, 1e-5L);
  expectNear("near miss", out[2], expl(-3 * 65535 / 65536.0L), 1e-5L);
  expectNear("consumer", erfcl(out[3] / sqrtl(2)) / 2, 0x1p-33L, 1e-4L);
  expectTrue("state", state[1] == mix(seed) % 1000003);
  return failures;
}
