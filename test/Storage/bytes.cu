// Numbers of bytes follow their memory. The emulator checks the bounds of every access and copy.
// RUN: %both-routes %s %t.cu | FileCheck %s --match-full-lines
// RUN: grep -v '^ *//' %t.cu | FileCheck %s --check-prefix=TEXT
#include "expect.h"
#include <cstdlib>
#include <cstring>
#include <thrust/complex.h>

#define CHECKED(call) expectTrue(#call, (call) == cudaSuccess)

static void *allocate(size_t bytes) {
  void *memory;
  cudaMalloc(&memory, bytes);
  return memory;
}

static void upload(char **to, const char *from, size_t bytes) {
  cudaMalloc(to, bytes);
  cudaMemcpy(*to, from, bytes, cudaMemcpyHostToDevice);
}

__global__ void pick(const double *values, const int *picks, double *out, const thrust::complex<double> *waves) { out[0] = values[picks[0]]; }

__device__ double *getShared() {
  extern __shared__ char block[];
  return (double *)block;
}

__global__ void reverse(const double *in, double *out) {
  double *shared = getShared();
  shared[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = shared[blockDim.x - 1 - threadIdx.x];
}

__global__ void rows(double *matrix, size_t pitch) {
  double *row = (double *)((char *)matrix + blockIdx.x * pitch);
  row[threadIdx.x] = 2 * row[threadIdx.x];
}

__global__ void strides(const double *matrix, size_t stride, double *out) { out[threadIdx.x] = matrix[threadIdx.x * stride]; }

__global__ void fill(double *out) { out[threadIdx.x] = threadIdx.x; }
__global__ void fillOdd(double *out) { out[threadIdx.x] = threadIdx.x; }
__global__ void fillBytes(double *out) { out[threadIdx.x] = threadIdx.x; }

struct Point {
  double x, y;
};
__global__ void place(Point *points) { points[threadIdx.x] = {1, 2}; }

int main() {
  // TEXT: const int n = 8;
  // TEXT: const size_t bytes = n * sizeof(float);
  const int n = 8;
  const size_t bytes = n * sizeof(double);
  double *host = (double *)malloc(bytes);
  // TEXT: calloc(n, sizeof(float))
  double *back = (double *)calloc(n, 8);
  for (int i = 0; i < n; ++i)
    host[i] = i + 0.5;
  // CHECK-DAG: in: 8 to 4
  // CHECK-DAG: out: 8 to 4
  // CHECK-DAG: back: 8 to 4
  double *in = (double *)allocate(bytes);
  double *out;
  // Nothing says which factor is the size.
  // TEXT: cudaMalloc((void **)&out, (8 * 8) / sizeof(double) * sizeof(float))
  CHECKED(cudaMalloc((void **)&out, 8 * 8));
  CHECKED(cudaMemset(out, 0, bytes));
  for (size_t done = 0; done < bytes; done += 2 * sizeof(double))
    CHECKED(cudaMemcpy((char *)in + done, (char *)host + done, 2 * sizeof(double), cudaMemcpyHostToDevice));
  reverse<<<1, n, bytes>>>(in, out);
  CHECKED(cudaMemcpy(back, out, bytes, cudaMemcpyDeviceToHost));
  expectNear("reversed", back[1], 6.5L, 0);
  // An 8 that is no size stays.
  // TEXT: malloc(n * 8)
  char *text = (char *)malloc(n * 8);
  memset(text, 'x', 64);

  // CHECK-DAG: matrix: 8 to 4
  // CHECK-DAG: grid: 8 host-use converted
  double grid[3][5], doubled[3][5];
  for (int i = 0; i < 15; ++i)
    grid[i / 5][i % 5] = 0.1 * i;
  double *matrix;
  size_t pitch;
  CHECKED(cudaMallocPitch(&matrix, &pitch, 5 * sizeof(double), 3));
  CHECKED(cudaMemcpy2D(matrix, pitch, grid, 5 * sizeof(double), 5 * sizeof(double), 3, cudaMemcpyHostToDevice));
  rows<<<3, 5>>>(matrix, pitch);
  strides<<<1, 3>>>(matrix, pitch / sizeof(double), out);
  CHECKED(cudaMemcpy2D(doubled, sizeof doubled[0], matrix, pitch, sizeof doubled[0], 3, cudaMemcpyDeviceToHost));
  CHECKED(cudaMemcpy(back, out, 3 * sizeof(double), cudaMemcpyDeviceToHost));
  expectNear("pitched", doubled[2][4], 2 * grid[2][4], 1e-6L);
  expectNear("strided", back[2], 2, 1e-6L);

  // One wrapper serves arrays of several types.
  // CHECK-DAG: values: 8 to 4
  // CHECK-DAG: waves: 16 escape
  const double given[] = {1, 2, 3};
  const int chosen[] = {2};
  double *values;
  int *picks;
  upload((char **)&values, (const char *)given, sizeof given);
  upload((char **)&picks, (const char *)chosen, sizeof chosen);
  pick<<<1, 1>>>(values, picks, out, nullptr);
  CHECKED(cudaMemcpy(back, out, sizeof(double), cudaMemcpyDeviceToHost));
  expectNear("picked", back[0], 3, 0);

  // The count also sizes memory that stays wide, so it is scaled where it is used.
  // CHECK-DAG: shares: 8 to 4
  size_t both = sizeof(double) * n;
  double *wide = (double *)malloc(both), *shares;
  CHECKED(cudaMallocManaged(&shares, both));
  fill<<<1, n>>>(shares);
  cudaDeviceSynchronize();
  wide[n - 1] = shares[n - 1] / 3;
  expectNear("wide", wide[n - 1], 7.0L / 3, 1e-15L);

  // CHECK-DAG: odd: 8 bit-pattern
  // CHECK-DAG: raw: 8 byte-count
  // CHECK-DAG: points: 16 byte-count
  double *odd, *raw;
  Point *points;
  cudaMallocManaged(&odd, n * sizeof(double));
  cudaMallocManaged(&raw, n * sizeof(double));
  cudaMallocManaged(&points, n * 16);
  cudaMemset(odd, 0x3f, n * sizeof(double));
  fillOdd<<<1, 1>>>(odd);
  fillBytes<<<1, n>>>(raw);
  place<<<1, n>>>(points);
  cudaDeviceSynchronize();
  expectNear("filled", odd[1], 0x1.f3f3f3f3f3f3fp-12L, 0);
  expectNear("offset", *(double *)((char *)raw + 24), 3, 0);
  expectNear("point", points[n - 1].y, 2, 0);
  return failures;
}
