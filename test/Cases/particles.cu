// Structs, a list of 64-bit indices and dynamic shared memory, with scanned text and a saved file.
#include "expect.h"
#include <cstdint>
#include <vector>

typedef double Real;

struct Particle {
  Real position;
  Real mass;
};

__global__ void pull(const Particle *particles, const int64_t *neighbour, double softening, double *force) {
  extern __shared__ double mass[];
  const int i = threadIdx.x;
  mass[i] = particles[i].mass;
  __syncthreads();
  const double r = particles[neighbour[i]].position - particles[i].position;
  force[i] = mass[i] * mass[neighbour[i]] / (r * r + softening);
}

int main() {
  const int n = 64;
  double softening;
  std::sscanf("0.25", "%lf", &softening);
  std::vector<Particle> particles(n);
  std::vector<int64_t> neighbour(n);
  std::vector<double> force(n);
  for (int i = 0; i < n; ++i) {
    particles[i] = {0.5 * i, 1.0 + i};
    neighbour[i] = (i + 1) % n;
  }

  Particle *deviceParticles;
  int64_t *deviceNeighbour;
  double *deviceForce;
  cudaMalloc(&deviceParticles, n * sizeof(Particle));
  cudaMalloc(&deviceNeighbour, n * sizeof(int64_t));
  cudaMalloc(&deviceForce, n * 8);
  cudaMemcpy(deviceParticles, particles.data(), n * sizeof(Particle), cudaMemcpyHostToDevice);
  cudaMemcpy(deviceNeighbour, neighbour.data(), n * sizeof(int64_t), cudaMemcpyHostToDevice);
  pull<<<1, n, n * sizeof(double)>>>(deviceParticles, deviceNeighbour, softening, deviceForce);
  cudaMemcpy(force.data(), deviceForce, n * 8, cudaMemcpyDeviceToHost);
  expectNear("force", force[10], 11.0L * 12 / 0.5L, 1e-5L);
  std::printf("bytes per particle: %zu, per neighbour: %zu\n", sizeof(particles[0]), sizeof(neighbour[0]));

  std::FILE *file = std::tmpfile();
  std::fwrite(force.data(), sizeof(double), n, file);
  expectNear("bytes saved", std::ftell(file), 512, 0);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: %emulate %s -- -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs
// RUN: %emulate-nvcc %t.cu -I%inputs

// RUN: %both-routes %s %t.all.cu | FileCheck %s
// CHECK: bytes per particle: 8, per neighbour: 4
// CHECK: bytes saved: 512
