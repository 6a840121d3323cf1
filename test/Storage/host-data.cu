// What the host keeps for itself, tests or writes about its data stays as it was.
// RUN: %both-routes %s %t.cu | FileCheck %s --match-full-lines
#include "expect.h"
#include <cstdint>
#include <iostream>
#include <vector>

#define MISSING -999.9

template <class T> struct Owner {
  T *memory;
  explicit Owner(size_t count) { cudaMalloc(&memory, count * sizeof(T)); }
  operator T *() const { return memory; }
};

template <class T> struct Managed {
  using value_type = T;
  T *allocate(size_t count) {
    T *block;
    cudaMallocManaged(&block, count * sizeof(T));
    return block;
  }
  void deallocate(T *block, size_t) { cudaFree(block); }
};

template <class T> void allocate(T *&pointer) { cudaMallocManaged(&pointer, 2 * sizeof(T)); }

struct Observation {
  double date, value;
};

static void show(const std::vector<double> &values) { std::printf("shown %.2f\n", values[0]); }

__global__ void fill(double *out, double *more) { *out = *more = 1.5; }
__global__ void mark(double *marks) { *marks = MISSING; }
__global__ void attract(const double *mass, double *force) { *force = 6.674e-11 * mass[0] * mass[0]; }
__global__ void link(size_t *next) { next[threadIdx.x] = threadIdx.x ? (size_t)-1 : threadIdx.x; }
__global__ void observe(Observation *observations, long *offsets) {
  observations->value = 2;
  offsets[1] = -7;
}

int main() {
  // CHECK-DAG: memory: 8 to 4
  // CHECK-DAG: block: 8 to 4
  // CHECK-DAG: dates: 8 host-use converted
  // CHECK-DAG: shown 1.50
  // CHECK-DAG: shown 2460000.53
  // CHECK-DAG: bytes=8
  Owner<double> owned(1);
  std::vector<double, Managed<double>> managed(1);
  fill<<<1, 1>>>(owned, managed.data());
  std::vector<double> field(1), dates(1);
  const size_t bytes = sizeof(double);
  cudaMemcpy(field.data(), owned, bytes, cudaMemcpyDeviceToHost);
  dates[0] = 2460000.53;
  show(field);
  show(dates);
  std::printf("bytes=%zu\n", bytes);
  expectNear("managed", managed[0], 1.5L, 0);

  // CHECK-DAG: marks: 8 convergence
  // CHECK-DAG: mass: 8 magnitude
  // CHECK-DAG: force: 8 magnitude
  // CHECK-DAG: next: 8 integer-range
  double *marks, *mass, *force;
  size_t *next;
  cudaMallocManaged(&marks, sizeof(double));
  cudaMallocManaged(&mass, sizeof(double));
  cudaMallocManaged(&force, sizeof(double));
  cudaMallocManaged(&next, 2 * sizeof(size_t));
  mass[0] = 2e30;
  mark<<<1, 1>>>(marks);
  attract<<<1, 1>>>(mass, force);
  link<<<1, 2>>>(next);
  cudaDeviceSynchronize();
  expectTrue("marker", *marks == MISSING && next[1] == SIZE_MAX);
  expectNear("force", *force, 6.674e-11L * 4e60L, 1e-6L);

  // CHECK-DAG: Observation::date: 8 host-use
  // CHECK-DAG: Observation::value: 8 to 4
  // CHECK-DAG: offsets: 8 to 4
  // CHECK-DAG: 2460000.53 fffffffffffffff9
  Observation *observations;
  long *offsets;
  allocate(observations);
  allocate(offsets);
  observations->date = 2460000.53;
  observe<<<1, 1>>>(observations, offsets);
  cudaDeviceSynchronize();
  std::printf("%.2f ", observations->date);
  std::fflush(stdout);
  std::cout << std::hex << offsets[1] << std::endl;
  return failures;
}
