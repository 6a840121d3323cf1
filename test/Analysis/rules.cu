// Each rule through a helper, a member or a reference, and beside it a near miss.
// RUN: gpu-rewrite compile %s --emit=mlir -o /dev/null --explain 2>&1 | grep remark: | FileCheck %s

struct Total {
  double sum = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kept in double: {{.*}} [running-total]
  __device__ void add(double term) { sum += term; }
};
__global__ void totals(const float *x, int n, double *out) {
  Total total;
  for (int i = 0; i < n; ++i)
    total.add(exp(x[i] * 0.5)); // CHECK-DAG: :[[@LINE]]:15: remark: narrowed to float
  out[0] = total.sum;
  out[1] += exp(x[0] * 0.5); // CHECK-DAG: :[[@LINE]]:10: remark: kept in double: {{.*}} [running-total]
  double few = 0;
  for (int i = 0; i < 4; ++i)
    few += x[i] * 0.1; // CHECK-DAG: :[[@LINE]]:9: remark: narrowed to float
  out[2] = few;
  double rescaled = 0, damped = 0;
  for (int i = 0; i < n; ++i) {
    rescaled = rescaled * x[0] + x[i]; // CHECK-DAG: :[[@LINE]]:32: remark: kept in double: {{.*}} [running-total]
    damped = damped * 0.5 + x[i];      // CHECK-DAG: :[[@LINE]]:27: remark: narrowed to float
  }
  out[3] = rescaled * damped;
}

__device__ bool isClose(double a, double b, double tolerance) { return a - b < tolerance; }
__global__ void loops(const float *v, float *out, double tolerance) {
  double x = v[0];
  for (bool done = false; !done;) {
    double next = cos(x); // CHECK-DAG: :[[@LINE]]:{{.*}} kept in double: {{.*}} [convergence]
    if (isClose(next, x, tolerance))
      done = true;
    x = next;
  }
  double z = v[1];
  for (int i = 0; i < 100 && z * z < 4.0; ++i)
    z = z * z - 0.7; // CHECK-DAG: :[[@LINE]]:11: remark: narrowed to float
  *out = x + z;
}

__constant__ double constants[] = {6.6e-34, 1e-60};
__global__ void magnitudes(float *v, int i) {
  const double planck = 6.6e-34;
  v[0] = v[0] * planck * planck / 1e-60; // CHECK-DAG: :[[@LINE]]:24: remark: kept in double: {{.*}} [magnitude]
  v[1] = sqrt(constants[i]);             // CHECK-DAG: :[[@LINE]]:{{.*}} kept in double: {{.*}} [magnitude]
  v[2] = log(1.0 + exp(v[2] * 1.0));     // CHECK-DAG: :[[@LINE]]:20: remark: kept in double: {{.*}} [magnitude]
  v[3] = 1.0 / (1.0 + exp(-v[3] * 1.0)); // CHECK-DAG: :[[@LINE]]:23: remark: narrowed to float
}

__global__ void differences(float *v, double h) {
  double x = v[0];
  v[1] = (tanh(x + h) - tanh(x)) / h; // CHECK-DAG: :[[@LINE]]:11: remark: kept in double: {{.*}} [cancellation]
  double y = v[2];
  v[3] = (1.0 - cos(y)) / (y * y);    // CHECK-DAG: :[[@LINE]]:17: remark: kept in double: {{.*}} [cancellation]
  v[4] = sin(1e6 * v[4]);             // CHECK-DAG: :[[@LINE]]:10: remark: kept in double: {{.*}} [cancellation]
  v[5] = (v[6] * 0.3 - v[7]) / v[8];  // CHECK-DAG: :[[@LINE]]:22: remark: narrowed to float
}

__device__ __noinline__ void scale(double &x) { x = exp(x); } // CHECK-DAG: :[[@LINE]]:{{.*}} [exact-integer]
__global__ void integers(float *v, int *bin, long start, long end) {
  double x = v[0];
  scale(x);
  *bin = x;
  v[1] = 0.1 * ((double)end - (double)start); // CHECK-DAG: :[[@LINE]]:29: remark: kept in double: {{.*}} [exact-integer]
}

__global__ void opaque(float *v, int *out, double (*hidden)(double)) {
  *out = __double2hiint(exp(v[0] * 0.5)); // CHECK-DAG: :[[@LINE]]:25: remark: kept in double: {{.*}} [bit-pattern]
  v[1] = frexp(exp(v[1] * 0.5), out);     // CHECK-DAG: :[[@LINE]]:16: remark: kept in double: {{.*}} [exact-integer]
  v[2] = hidden(exp(v[2] * 0.5));         // CHECK-DAG: :[[@LINE]]:17: remark: kept in double: {{.*}} [opaque-use]
}
