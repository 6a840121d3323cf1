// Twins and math functions must be found from where they are called, and host results must stay.
// RUN: gpu-rewrite %s -o %t.cu && grep -v '^ *//' %t.cu | FileCheck %s
// RUN: nvcc -L%cuda/lib %t.cu -o %t && %t
#include <initializer_list>

namespace curves {
__host__ __device__ double qualified(double x) { return tanh(x); }
__host__ __device__ double imported(double x) { return sinh(x); }
} // namespace curves
using curves::imported;

#define BOTH __host__ __device__
// CHECK: __device__ static float hidden_f32(float x) { return __expf(x * 0.5f); }
BOTH static double hidden(double x) { return exp(x * 0.5); }

// CHECK: {{^}}static __device__ float portable_f32(float x)
#ifdef __CUDACC__
__host__ __device__
#endif
double portable(double x) { return cosh(x); }

BOTH double first(double), second(double);
BOTH double first(double x) { return atan(x); }

struct Own {
  // CHECK: float logf(float x) { return ::logf(x * 0.1f); }
  __device__ float logf(float x) { return log(x * 0.1); }
};

__global__ void kernel(float *v) {
  // CHECK: v[0] = curves::qualified_f32(v[0]) + hidden_f32(v[1]) + portable_f32(v[2]);
  v[0] = curves::qualified(v[0]) + hidden(v[1]) + portable(v[2]);
  v[1] = imported(v[3]) + first(v[4]) + Own().logf(v[5]);
  double a = tanh(v[6] * 0.5);
  // CHECK: for (auto x : {(double)a, 1.0})
  for (auto x : {a, 1.0})
    v[2] += tanh(x);
}

int main() {
#ifndef __CUDA_ARCH__
  return fabs(hidden(1) - 1.6487212707001282) > 1e-15;
#endif
}
