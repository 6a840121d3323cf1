// The numerical rules hold for stored values.
// RUN: %both-routes %s %t.cu | FileCheck %s --match-full-lines
// RUN: gpu-rewrite %s --all --force -o %t.cu -- -I%inputs 2>&1 | FileCheck %s --check-prefix=FORCED
// RUN: gpu-rewrite %s --int=storage -o %t.cu -- -I%inputs 2>&1 | grep 'device buffers: 0 of'
// FORCED-NOT: keeps its
// FORCED: 'bits' keeps its 8 bytes an element{{.*}}[bit-pattern]
// FORCED-NOT: keeps its
#include "expect.h"

__global__ void advance(double *position, const double *speed, double step) { position[threadIdx.x] += speed[threadIdx.x] * step; }

__global__ void stamp(double time, double *stamps) { stamps[0] = time; }

__global__ void curvature(const double *samples, double *out) {
  const double h = 1e-4;
  out[0] = (samples[0] - 2 * samples[1] + samples[2]) / (h * h);
}

__global__ void inspect(const double *bits, int *out) { out[0] = __double2hiint(bits[0]); }

__global__ void move(const double *tiny, double *moved) { moved[0] = tiny[0]; }

// One launch adds to each element once.
__global__ void once(double *sums, const double *terms, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    sums[i] += terms[0];
}

__global__ void gather(double *gathered, int n) {
  for (int i = 0; i < n; ++i)
    gathered[0] += 1e-6;
}

// gpu-rewrite: keep
__global__ void asked(double *exempt) { exempt[0] = 0.1; }

__global__ void overruled(double *state) {
  state[0] += 0.25; // gpu-rewrite: narrow
}

int main() {
  // CHECK-DAG: step: 8 to 4
  // CHECK-DAG: time: 8 running-total
  // CHECK-DAG: position: 8 running-total
  // CHECK-DAG: speed: 8 to 4
  // CHECK-DAG: stamps: 8 running-total
  // CHECK-DAG: samples: 8 cancellation
  // CHECK-DAG: result: 8 to 4
  // CHECK-DAG: bits: 8 bit-pattern
  // CHECK-DAG: tiny: 8 magnitude
  // CHECK-DAG: moved: 8 magnitude
  // CHECK-DAG: exempt: 8 keep-comment
  // CHECK-DAG: state: 8 to 4
  double *position, *speed, *stamps, *samples, *result, *bits, *tiny, *moved, *exempt, *state;
  int *word;
  cudaMallocManaged(&position, sizeof(double));
  cudaMallocManaged(&speed, sizeof(double));
  cudaMallocManaged(&stamps, sizeof(double));
  cudaMallocManaged(&samples, 3 * sizeof(double));
  cudaMallocManaged(&result, sizeof(double));
  cudaMallocManaged(&bits, sizeof(double));
  cudaMallocManaged(&tiny, sizeof(double));
  cudaMallocManaged(&moved, sizeof(double));
  cudaMallocManaged(&exempt, sizeof(double));
  cudaMallocManaged(&state, sizeof(double));
  cudaMallocManaged(&word, sizeof(int));
  cudaMemset(state, 0, sizeof(double));
  *position = 1000;
  *speed = 1;
  *bits = 1;
  *tiny = 1e-60;
  double time = 1e6;
  for (int i = 0; i < 200; ++i) {
    time += 1e-6;
    advance<<<1, 1>>>(position, speed, 1e-6);
    stamp<<<1, 1>>>(time, stamps);
    overruled<<<1, 1>>>(state);
  }
  for (int i = 0; i < 3; ++i)
    samples[i] = (1 + 1e-4 * i) * (1 + 1e-4 * i);
  // CHECK-DAG: sums: 8 to 4
  // CHECK-DAG: gathered: 8 running-total
  double *sums, *gathered;
  cudaMallocManaged(&sums, 2 * sizeof(double));
  cudaMallocManaged(&gathered, sizeof(double));
  sums[0] = 2;
  sums[1] = 2;
  cudaMemset(gathered, 0, sizeof(double));
  once<<<1, 1>>>(sums, speed, 2);
  gather<<<1, 1>>>(gathered, 100);
  curvature<<<1, 1>>>(samples, result);
  inspect<<<1, 1>>>(bits, word);
  move<<<1, 1>>>(tiny, moved);
  asked<<<1, 1>>>(exempt);
  cudaDeviceSynchronize();
  expectNear("position", *position - 1000, 2e-4L, 1e-5L);
  expectNear("time", *stamps - 1e6, 2e-4L, 1e-3L);
  expectNear("curvature", *result, 2, 1e-6L);
  expectNear("bits", *word, 0x3ff00000, 0);
  expectNear("tiny", *moved, 1e-60L, 1e-15L);
  expectNear("exempt", *exempt, 0.1L, 1e-15L);
  double copied[2];
  cudaMemcpy(copied, sums, sizeof copied, cudaMemcpyDeviceToHost);
  expectNear("sums", copied[1], 3, 0);
  expectNear("gathered", *gathered, 1e-4L, 1e-13L);
  expectNear("state", *state, 50, 0);
  return failures;
}
