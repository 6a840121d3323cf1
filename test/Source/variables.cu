// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs && grep -v '^ *//' %t.cu | FileCheck %s
// RUN: %emulate-nvcc %t.cu -I%inputs
// RUN: gpu-rewrite %t.cu -- -I%inputs | diff %t.cu -
#include "managed.h"

// CHECK: void split(float x, float &low, float *high) {
__device__ void split(double x, double &low, double *high) {
  low = tanh(x) * 0.1;
  *high = sinh(x) * 0.3;
}

// This one also leads to memory.
// CHECK: void bend(float x, double &out) {
__device__ void bend(double x, double &out) { out = tanh(x) * 0.1; }

// CHECK: float damped(float x, float rate = 0.1f) {
__device__ double damped(double x, double rate = 0.1) { return tanh(x * rate); }

// CHECK: constexpr double cube(double x) { return x * x * x * 0.1; }
// CHECK-NEXT: float cube_f32(float x) { return x * x * x * 0.1f; }
__host__ __device__ constexpr double cube(double x) { return x * x * x * 0.1; }
static_assert(cube(1) == 0.1, "");

struct Wave {
  float height;
  // CHECK: Wave(float x) : height(tanhf(x * 0.1f)) {}
  __device__ Wave(float x) : height(tanh(x * 0.1)) {}
};

__global__ void scalars(float *v, double *d) {
  // CHECK: float low, high;
  double low, high;
  split(v[0], low, &high);
  v[0] = low + high;
  bend(v[1], d[0]);
  v[1] = damped(v[1]) + cube(v[2]) + Wave(v[2]).height;
}

// CHECK: float2 times(float2 a, float2 b) {
// CHECK-NEXT: return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
__device__ double2 times(double2 a, double2 b) {
  return make_double2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// CHECK: vectors(const double2 *in, double2 *out) {
__global__ void vectors(const double2 *in, double2 *out) {
  // CHECK-NEXT: float2 z = make_float2(in[0].x, in[0].y);
  double2 z = in[0];
  double2 cubed = times(times(z, z), z);
  cubed.x = tanh(cubed.x);
  // CHECK: out[0] = make_double2(cubed.x, cubed.y);
  out[0] = cubed;
  // A value that only passes through keeps its digits.
  // CHECK: double2 moved = in[1];
  double2 moved = in[1];
  moved.x = tanh(moved.x * 0.1);
  out[1] = moved;
}

// Their vectors tell these overloads apart in float too.
// CHECK: float3 operator+(float3 a, float3 b) {
// CHECK: float3 operator*(float s, float3 a) {
__device__ double3 operator+(double3 a, double3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ double3 operator*(double s, double3 a) { return {s * a.x, s * a.y, s * a.z}; }
__device__ double2 operator*(double s, double2 a) { return {s, a.x}; }
// These two would merge.
// CHECK: double total(double3 a) {
__device__ double total(double3 a) { return tanh(a.x) + a.y + a.z; }
__device__ float total(float3 a) { return -a.x; }

__global__ void operators(float *v) {
  // CHECK: float3 p = make_float3(v[0], v[1], v[2]);
  double3 p = make_double3(v[0], v[1], v[2]);
  // CHECK: float3 q = p + 0.1f * (p + p);
  double3 q = p + 0.1 * (p + p);
  // CHECK: v[3] = total(make_double3(q.x, q.y, q.z));
  v[3] = total(q);
}

// CHECK: repeated(float *v, double rate) {
// CHECK-NEXT: const float rate_f = rate;
// CHECK-NEXT: v[0] = tanhf(v[0] * rate_f) + tanhf(v[1] * rate_f) + tanhf(v[2] * rate_f);
__global__ void repeated(float *v, double rate) {
  v[0] = tanh(v[0] * rate) + tanh(v[1] * rate) + tanh(v[2] * rate);
}

// CHECK-NOT: rate_f
__global__ void reassigned(float *v, double *d, double rate) {
  v[0] = tanh(v[0] * rate) + tanh(v[1] * rate);
  rate = *d;
  v[1] = tanh(v[1] * rate) + tanh(v[2] * rate);
}

int main() {
  float *v = managed<float>({1, 2, 3}), *w = managed<float>({1, 2, 3});
  float *u = managed<float>({1, 2, 3});
  double *d = managed<double>({0, 0.3});
  double2 *z = managed<double2>({{0.5, 0.25}, {1, 0.1}});
  scalars<<<1, 1>>>(v, d);
  vectors<<<1, 1>>>(z, z + 2);
  repeated<<<1, 1>>>(w, 0.1);
  float *o = managed<float>({1, 2, 3});
  operators<<<1, 1>>>(o);
  reassigned<<<1, 1>>>(u, d + 1, 0.1);
  cudaDeviceSynchronize();
  expectNear("references", v[0], tanhl(1) * 0.1L + sinhl(1) * 0.3L, 1e-6);
  expectNear("memory", d[0], tanhl(2) * 0.1L, 1e-6);
  expectNear("calls", v[1], tanhl(0.2L) + 2.7L + tanhl(0.3L), 1e-6);
  expectNear("real part", z[2].x, tanhl(0.03125L), 1e-6);
  expectNear("imaginary part", z[2].y, 0.171875L, 1e-6);
  expectTrue("moved", z[3].y == 0.1);
  expectNear("copy", w[0], tanhl(0.1L) + tanhl(0.2L) + tanhl(0.3L), 1e-6);
  expectNear("no copy", u[1], tanhl(0.6L) + tanhl(0.9L), 1e-6);
  expectNear("operators", o[3], tanhl(1.2L) + 6, 1e-6);
  return failures;
}
