// Declarations that have to change together.
// RUN: %both-routes %s %t.cu | FileCheck %s --match-full-lines
// RUN: grep -v '^ *//' %t.cu | FileCheck %s --check-prefix=TEXT
#include "expect.h"
#include <vector>

// A typedef whose uses all change is redefined. One with other uses is split.
// TEXT: typedef float Weight;
// TEXT: typedef double Number;
// TEXT: #define VALUE float
// TEXT: #define MIXED double
// TEXT: typedef double Triple[3]; typedef float Triple_f32[3];
typedef double Weight;
typedef double Number;
#define VALUE double
#define MIXED double
typedef double Triple[3];

// CHECK-DAG: Cell::weight: 8 to 4
// CHECK-DAG: Cell::id: 8 to 4
struct Cell {
  Weight weight;
  long id;
  int tag;
};

// TEXT: struct __align__(8) Pair {
struct __align__(16) Pair {
  double low, high;
};

struct Fields {
  double *first, *second;
  size_t length;
};

template <typename T> struct View {
  T *data;
  __device__ T &operator[](int i) const { return data[i]; }
};

// CHECK-DAG: table: 8 to 4
__constant__ VALUE table[4];

__device__ void scale(double *element, double by) { *element *= by; }

template <typename T> __global__ void twice(View<T> out, const T *in) { out[threadIdx.x] = in[threadIdx.x] * T(2); }

// CHECK-DAG: tile: 8 to 4
__global__ void gather(const Cell *cells, const Pair *pairs, Fields fields, const Triple *triples, MIXED *out) {
  __shared__ double tile[8];
  const int i = threadIdx.x;
  double *alias = tile + i;
  *alias = cells[i].weight + cells[i].id + table[i % 4];
  scale(alias, 0.5);
  __syncthreads();
  fields.second[i] = fields.first[i] + pairs[i].high - pairs[i].low;
  out[i] = tile[7 - i] + triples[i][2];
}

// TEXT: void vectors(const float2 *in, float4 *out)
// TEXT: make_float4(
__global__ void vectors(const double2 *in, double4 *out) {
  const double2 value = in[threadIdx.x];
  out[threadIdx.x] = make_double4(value.x, value.y, value.x * value.y, 1);
}

__global__ void swap(unsigned long long *largest, double *total, const double *in) {
  atomicMax(largest, (unsigned long long)threadIdx.x);
  atomicAdd(total, in[threadIdx.x]);
}

int main() {
  const int n = 8;
  // CHECK-DAG: cells: 24 to 12
  // CHECK-DAG: pairs: 16 to 8
  // CHECK-DAG: fields.first: 8 to 4
  // CHECK-DAG: fields.second: 8 to 4
  // CHECK-DAG: triples: 8 to 4
  // CHECK-DAG: out: 8 to 4
  Cell *cells;
  Pair *pairs;
  Fields fields;
  Triple *triples;
  MIXED *out;
  cudaMallocManaged(&cells, n * sizeof(Cell));
  cudaMallocManaged(&pairs, n * sizeof *pairs);
  cudaMallocManaged(&fields.first, n * sizeof(double));
  cudaMallocManaged(&fields.second, n * sizeof(Number));
  cudaMallocManaged(&triples, n * sizeof(Triple));
  cudaMallocManaged(&out, n * sizeof(MIXED));
  const VALUE constants[4] = {0.5, 1.5, 2.5, 3.5};
  cudaMemcpyToSymbol(table, constants, sizeof constants);
  for (int i = 0; i < n; ++i) {
    cells[i] = {0.25 * i, i, 0};
    pairs[i] = {1.0, 4.0};
    fields.first[i] = i;
    triples[i][2] = 100;
  }
  gather<<<1, n>>>(cells, pairs, fields, triples, out);
  cudaDeviceSynchronize();
  const Triple unrelated = {0.1, 0.2, 0.3};
  const Number third = 1.0 / 3;
  const MIXED seventh = 1.0 / 7;
  expectNear("out", out[1], (0.25L * 6 + 6 + 2.5L) / 2 + 100, 1e-6L);
  expectNear("second", fields.second[5], 8, 1e-6L);
  expectNear("other uses", unrelated[0] + third + seventh, 0.1L + 1.0L / 3 + 1.0L / 7, 1e-15L);

  // TEXT: float *doubled; double *own; float *source;
  // CHECK-DAG: doubled: 8 to 4
  double *doubled, *own, *source;
  own = new double[1]{0.1};
  cudaMallocManaged(&doubled, n * sizeof(double));
  cudaMallocManaged(&source, n * sizeof(double));
  for (int i = 0; i < n; ++i)
    source[i] = i + 0.5;
  // TEXT: twice<float><<<1, n>>>(View<float>{doubled}, source);
  twice<double><<<1, n>>>(View<double>{doubled}, source);
  cudaDeviceSynchronize();
  expectNear("doubled", doubled[7], 15, 0);
  expectNear("own", *own, 0.1L, 1e-15L);

  // CHECK-DAG: in: 16 to 8
  // CHECK-DAG: quads: 32 to 16
  double2 *in;
  double4 *quads;
  cudaMallocManaged(&in, n * sizeof(double2));
  cudaMallocManaged(&quads, n * 32);
  for (int i = 0; i < n; ++i)
    in[i] = make_double2(i, 3);
  vectors<<<1, n>>>(in, quads);
  cudaDeviceSynchronize();
  expectNear("quad", quads[7].z, 21, 0);

  // CHECK-DAG: largest: 8 to 4
  // CHECK-DAG: total: 8 running-total
  unsigned long long *largest;
  double *total;
  cudaMallocManaged(&largest, sizeof *largest);
  cudaMallocManaged(&total, sizeof *total);
  *largest = 0;
  *total = 0;
  swap<<<1, n>>>(largest, total, source);
  cudaDeviceSynchronize();
  expectNear("largest", *largest, 7, 0);
  expectNear("total", *total, 32, 0);
  return failures;
}
