// An integer that does not fit stops the program, wherever it enters.
// RUN: %both-routes %s %t.cu --int=storage | FileCheck %s --match-full-lines
// RUN: nvcc -cudart shared -no-compress %t.cu -I%inputs -o %t.rewritten
// RUN: gpu-rewrite compile %s --int=storage -o %t.compiled -- -I%inputs 2>&1 | grep 'now stops the program'
// RUN: bash -c 'for program in %t.rewritten %t.compiled; do for way in host device update copy file; do \
// RUN:   %exits 134 %emulate $program --arg=$way > %t.log && FileCheck %s --check-prefix=STOP < %t.log || exit; done; done'
// STOP: a value does not fit its narrowed 32-bit buffer
// STOP-NOT: survived
#include "expect.h"
#include <cstdint>
#include <string>
#include <vector>

__global__ void multiply(const int64_t *in, int64_t by, int64_t *out) { out[threadIdx.x] = in[threadIdx.x] * by; }
__global__ void bump(size_t *counts, size_t by) {
  counts[0] += by;
  counts[1]++;
}
__global__ void product(const int64_t *in, double *out) { out[0] = in[1] * in[1]; }
__global__ void mix(uint64_t *state) { state[0] = state[0] * 6364136223846793005ULL + 1; }
__global__ void mark(int64_t *marks) { marks[0] = INT64_MAX; }

int main(int argc, char **argv) {
  const std::string way = argc > 1 ? argv[1] : "";
  const int64_t large = atoll("4294967296");
  // CHECK-DAG: in: 8 to 4
  // CHECK-DAG: out: 8 to 4
  // CHECK-DAG: counts: 8 to 4
  // CHECK-DAG: state: 8 integer-range
  // CHECK-DAG: marks: 8 integer-range
  // CHECK-DAG: square: 8 policy
  // CHECK-DAG: parsed: 8 escape converted
  int64_t *in, *out, *marks;
  size_t *counts;
  uint64_t *state;
  double *square;
  cudaMallocManaged(&in, 4 * sizeof(int64_t));
  cudaMallocManaged(&out, 4 * sizeof(int64_t));
  cudaMallocManaged(&counts, 2 * sizeof(size_t));
  cudaMallocManaged(&state, sizeof(uint64_t));
  cudaMallocManaged(&marks, sizeof(int64_t));
  cudaMallocManaged(&square, sizeof(double));
  in[0] = way == "host" ? large : atoll("-2147483648");
  in[1] = 100000;
  int64_t parsed[1];
  std::sscanf(way == "copy" ? "4294967296" : "7", "%ld", parsed);
  cudaMemcpy(in + 2, parsed, sizeof parsed, cudaMemcpyHostToDevice);
  const int64_t saved = way == "file" ? large : 9;
  std::FILE *file = std::tmpfile();
  std::fwrite(&saved, sizeof saved, 1, file);
  std::rewind(file);
  expectTrue("read", std::fread(in + 3, sizeof(int64_t), 1, file) == 1);
  counts[0] = counts[1] = 1;
  *state = 1;
  multiply<<<1, 4>>>(in, way == "device" ? large : 1, out);
  bump<<<1, 1>>>(counts, way == "update" ? large - 1 : large - 2);
  product<<<1, 1>>>(in, square);
  mix<<<1, 1>>>(state);
  mark<<<1, 1>>>(marks);
  cudaDeviceSynchronize();
  std::puts("survived");
  expectNear("smallest", out[0], -2147483648.0L, 0);
  expectNear("copied and read", out[2] * out[3], 63, 0);
  expectNear("largest", counts[0], 4294967295.0L, 0);
  expectNear("the host adds in 64 bits", counts[0] + counts[1], 4294967297.0L, 0);
  expectNear("the device multiplies in 64 bits", *square, 1e10L, 0);
  expectTrue("wide ones", *state == 6364136223846793006ULL && *marks == INT64_MAX);
  return failures;
}
