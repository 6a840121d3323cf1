// A whole Thrust program: its kernels are the library's, and the doubles are the user's.
// RUN: gpu-rewrite compile %s -o %t 2>&1 | FileCheck %s
// CHECK: double operations: 2 of 2 narrowed to float
#include <thrust/device_vector.h>
#include <thrust/transform.h>

int main() {
  thrust::device_vector<float> v(100, 1.0f);
  thrust::transform(v.begin(), v.end(), v.begin(), [] __device__(float x) -> float { return tanh(0.1 * x); });
}
