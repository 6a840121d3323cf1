// RUN: gpu-rewrite %s 2>&1 >/dev/null | grep -v '^ *//' | FileCheck %s --implicit-check-not=assumed-range --implicit-check-not=uniform-double

__global__ void grow(const float *in, double *out) {
  // CHECK: :[[@LINE+1]]:12: remark: assumed: this unbounded exp stays within float's range{{.*}} [assumed-range]
  out[0] = exp(in[0] * 0.3);
  out[1] = exp(fmin(fabs(in[1] * 0.3), 2.0));
}

__global__ void scale(double dt, double dx, double *v) {
  // CHECK: :[[@LINE+1]]:27: remark: this FP64 is the same in every thread{{.*}} [uniform-double]
  const double ratio = dt / dx; // gpu-rewrite: keep
  v[threadIdx.x] = ratio * v[threadIdx.x];
}

// CHECK: waits for memory anyway, by estimate: axpy{{$}}
__global__ void axpy(double a, const double *x, double *y) { y[threadIdx.x] = a * x[threadIdx.x] + y[threadIdx.x]; }
