// RUN: gpu-rewrite %s 2>/dev/null | grep -v '^ *//' | FileCheck %s
// RUN: %exits 2 gpu-rewrite %s -- -DMISSPELT | FileCheck %s --check-prefix=ERROR

// gpu-rewrite: keep
__device__ double exact(double x) {
  // CHECK: return exp(x) * 0.1;
  return exp(x) * 0.1;
}

// A prototype, a macro, a constant and a class are kept where they take effect.
__device__ double later(double x); /// Checked; gpu-rewrite: keep
#define SCALED(x) exp((x) * 0.6) // gpu-rewrite keep
constexpr double rate = 0.7; /* gpu-rewrite: keep */
// gpu-rewrite: keep
struct Exact {
  // CHECK: return exp(x * 0.8);
  __device__ float at(float x) const { return exp(x * 0.8); }
};
// CHECK: double later(double x) { return exp(x); }
__device__ double later(double x) { return exp(x); }
__global__ void declared(float *v) {
  // CHECK: v[0] = v[0] * rate;
  v[0] = v[0] * rate;
  v[1] = later(v[1]) + SCALED(v[2]) + Exact().at(v[3]);
}

__global__ void kernel(float *v) {
  // CHECK: v[0] = exp(v[0] * 0.1); //
  v[0] = exp(v[0] * 0.1); // gpu-rewrite: keep
  // CHECK: v[1] = exp(v[1] * 0.2) +
  // CHECK-NEXT: exp(v[2] * 0.2);
  // gpu-rewrite: keep
  v[1] = exp(v[1] * 0.2) +
         exp(v[2] * 0.2);
  // CHECK: v[3] = __expf(v[3] * 0.3f) + {{.*}}exact(v[4]);
  v[3] = exp(v[3] * 0.3) + exact(v[4]);
  // CHECK: v[i] = exp(v[i] * 0.4);
  // gpu-rewrite: keep
  for (int i = 5; i < 9; ++i) {
    v[i] = exp(v[i] * 0.4);
  }
#ifdef MISSPELT
  // ERROR: :[[@LINE+1]]:3: error: unknown steering comment 'kep'
  // gpu-rewrite: kep
#endif
}
