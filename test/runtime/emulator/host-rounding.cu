// The host's floating-point mode neither reaches a kernel nor is lost by one.
// RUN: %emulate-nvcc %s
#include <cfenv>
#include <cstring>
#include <xmmintrin.h>

__global__ void compute(float *x) {
  x[0] = x[0] + 1e-10f;
  x[1] = x[1] * 0.5f;
}

int main() {
  float *x;
  cudaMallocManaged(&x, 2 * sizeof(float));
  x[0] = 1;
  x[1] = 0x1p-126f;
  std::fesetround(FE_UPWARD);
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON);
  compute<<<1, 1>>>(x);
  cudaDeviceSynchronize();
  const float wanted[] = {1, 0x1p-127f};
  return std::memcmp(x, wanted, sizeof wanted) != 0 || std::fegetround() != FE_UPWARD ||
         _MM_GET_FLUSH_ZERO_MODE() == 0;
}
