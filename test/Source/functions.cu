// RUN: gpu-rewrite %s -o %t.cu && grep -v '^ *//' %t.cu | FileCheck %s
// RUN: nvcc -c %t.cu -o %t.o
// RUN: gpu-rewrite %s --kernel=second | grep -v '^ *//' | FileCheck %s --check-prefix=ONE

// CHECK: __device__ float onlyDevice(float);
__device__ double onlyDevice(double);

// CHECK: __host__ __device__ double shared(double x);
// CHECK-NEXT: static __device__ float shared_f32(float x);
__host__ __device__ double shared(double x);

#define EVERYWHERE __host__ __device__ inline
struct Curve {
  float gain;
  // CHECK: EVERYWHERE double at(double t) const { return gain * exp(t); }
  // CHECK-NEXT: __device__ float at_f32(float t) const { return gain * __expf(t); }
  EVERYWHERE double at(double t) const { return gain * exp(t); }
};

// Another overload would clash, so only the body changes.
// CHECK: __device__ double twice(double x) { return tanhf(x) * 2.0f; }
__device__ double twice(double x) { return tanh(x) * 2.0; }
__device__ float twice(float x) { return x; }

// CHECK: T generic(T x) { return tanh(x * T(0.1)); }
template <class T> __device__ T generic(T x) { return tanh(x * 0.1); }

// CHECK: v[0] = onlyDevice(v[0]) + shared_f32(v[1]) + curve.at_f32(v[2]);
// ONE: v[0] = onlyDevice(v[0]) + shared(v[1]) + curve.at(v[2]);
__global__ void first(float *v, Curve curve) {
  v[0] = onlyDevice(v[0]) + shared(v[1]) + curve.at(v[2]);
  v[1] = twice(v[3] * 0.5);
  v[2] = generic(v[4]);
  // CHECK: auto scaled = [&](float x) { return tanhf(
  auto scaled = [&](double x) { return tanh(x * v[5]); };
  v[3] = scaled(v[6]);
}

// ONE: second(float *v) { *v = onlyDevice_f32(*v); }
__global__ void second(float *v) { *v = onlyDevice(*v); }

// CHECK: __device__ float onlyDevice(float x) { return sinhf(x); }
// ONE: __device__ double onlyDevice(double x) { return sinh(x); }
__device__ double onlyDevice(double x) { return sinh(x); }

// CHECK: __host__ __device__ double shared(double x) {
// CHECK: static __device__ float shared_f32(float x) {
// CHECK-NEXT: return coshf(x);
__host__ __device__ double shared(double x) {
  return cosh(x);
}
