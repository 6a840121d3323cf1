// Files, formats and libraries see no change.
// RUN: %both-routes %s %t.cu | FileCheck %s --match-full-lines
#include "expect.h"
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <sstream>

struct Sample {
  double time, value;
};

__global__ void compute(const double *scanned, const double *loaded, const int64_t *ids, double *out, int64_t *negated) {
  const int i = threadIdx.x;
  out[i] = scanned[i] + loaded[i];
  negated[i] = -ids[i];
}
__global__ void sample(Sample *samples, double *sorted) {
  samples[0] = {1, 2};
  sorted[threadIdx.x] = 2 - threadIdx.x % 2;
}

static int compare(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

int main() {
  // CHECK-DAG: scanned: 8 to 4
  // CHECK-DAG: loaded: 8 to 4
  // CHECK-DAG: ids: 8 to 4
  // CHECK-DAG: out: 8 to 4
  // CHECK-DAG: negated: 8 to 4
  double *scanned, *loaded, *out;
  int64_t *ids, *negated;
  cudaMallocManaged(&scanned, 2 * sizeof(double));
  cudaMallocManaged(&loaded, 2 * sizeof(double));
  cudaMallocManaged(&out, 2 * sizeof(double));
  cudaMallocManaged(&ids, 2 * sizeof(int64_t));
  cudaMallocManaged(&negated, 2 * sizeof(int64_t));
  int count;
  std::sscanf("3 0.25", "%d %lf", &count, &scanned[0]);
  std::istringstream("0.5") >> scanned[1];

  const double numbers[] = {10, 20};
  const int64_t integers[] = {-5, 6};
  std::FILE *file = std::tmpfile();
  std::fwrite(numbers, sizeof numbers, 1, file);
  std::fwrite(integers, sizeof integers, 1, file);
  std::rewind(file);
  expectNear("items read", std::fread(loaded, sizeof loaded[0], 2, file), 2, 0);
  expectNear("items read", std::fread(ids, 1, 2 * sizeof(int64_t), file), 16, 0);
  compute<<<1, 2>>>(scanned, loaded, ids, out, negated);
  cudaDeviceSynchronize();
  // CHECK-DAG: printed 10.250000 20.5 5 -6
  std::printf("printed %lf %g %ld %ld\n", out[0], out[1], negated[0], negated[1]);

  std::rewind(file);
  std::fwrite(out, sizeof(double), 2, file);
  std::fwrite(negated, sizeof *negated, 2, file);
  std::rewind(file);
  double savedNumbers[2];
  int64_t savedIntegers[2];
  expectTrue("read back", std::fread(savedNumbers, 8, 2, file) == 2 && std::fread(savedIntegers, 8, 2, file) == 2);
  expectNear("saved number", savedNumbers[1], 20.5L, 0);
  expectNear("saved integer", savedIntegers[1], -6, 0);

  // CHECK-DAG: samples: 16 escape
  // CHECK-DAG: sorted: 8 escape
  Sample *samples;
  double *sorted;
  cudaMallocManaged(&samples, sizeof(Sample));
  cudaMallocManaged(&sorted, 2 * sizeof(double));
  sample<<<1, 2>>>(samples, sorted);
  cudaDeviceSynchronize();
  std::rewind(file);
  std::fwrite(samples, sizeof(Sample), 1, file);
  expectNear("bytes of a record", std::ftell(file), 16, 0);
  std::qsort(sorted, 2, sizeof(double), compare);
  expectNear("sorted", sorted[0], 1, 0);
  return failures;
}
