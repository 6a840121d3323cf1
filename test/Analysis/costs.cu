// RUN: gpu-rewrite %s 2>%t.log | diff %s -
// RUN: FileCheck %s < %t.log
// RUN: gpu-rewrite %s --force | grep -v '^//' | FileCheck %s --check-prefix=FORCED
// RUN: gpu-rewrite %s --arch=sm_90,sm_89 2>&1 >/dev/null | FileCheck %s --check-prefix=SLOWEST

// CHECK: gpu-rewrite: nothing changed
// CHECK-NEXT: 2 kept because conversions would cost more than they save
// CHECK: to narrow the doubles anyway: gpu-rewrite {{.*}}costs.cu --force
// FORCED: y[i] = (float)a * (float)x[i] + 1.0f;
// SLOWEST: costs are those of sm_89, with 1/64-rate FP64
__global__ void axpy(double a, const double *x, double *y, size_t n) {
  const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + 1.0;
}
