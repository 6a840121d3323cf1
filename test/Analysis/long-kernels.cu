// What bounds the time for long code must not cost it its results.
// RUN: gpu-rewrite compile %s --emit=mlir -o /dev/null --explain 2>&1 | grep remark: | FileCheck %s

#define X4(...) __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__
#define X64(...) X4(X4(X4(__VA_ARGS__)))

// The nearest of many tests of one value still counts, and only where it holds.
__global__ void tests(size_t n, float x, size_t *out, float *y) {
  X64(for (size_t j = 0; j < n; ++j) out[j] = 0; if (x > 1e9f) return;)
  if (n < 1000)
    out[0] = n * 3; // CHECK-DAG: :[[@LINE]]:16: remark: {{.*}} [narrow-integer]
  out[1] = n * 5;   // CHECK-DAG: :[[@LINE]]:14: remark: kept
  if (x > -1)
    if (x < 1)
      y[1] = cosf(x); // CHECK-DAG: :[[@LINE]]:14: remark: {{.*}} [fast-math]
  y[2] = cosf(x);     // CHECK-DAG: :[[@LINE]]:10: remark: {{.*}} [intrinsic-domain]
}

// A chain of calls that is too long to inline as a whole.
template <int Level> __device__ double chain(double x) { return chain<Level - 1>(x); }
template <> __device__ double chain<0>(double x) {
  return exp(x) * x; // CHECK-DAG: :[[@LINE]]:10: remark: narrowed to float
}
__global__ void calls(float *v) { *v = chain<300>(*v); }
