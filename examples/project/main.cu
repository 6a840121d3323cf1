// Samples a wave on the GPU, and compares it with the host's result in double.
#include "waves.cuh"
#include <cstdio>

int main() {
  const int side = 64;
  const float spacing = 0.125f;
  float *heights;
  if (cudaMallocManaged(&heights, side * side * sizeof(float)) == cudaSuccess)
    sample<<<side, side>>>(heights, side, spacing);
  if (cudaError_t error = cudaDeviceSynchronize()) {
    std::printf("%s\n", cudaGetErrorString(error));
    return 2;
  }
  int wrong = 0;
  for (int i = 0; i < side * side; ++i)
    wrong += !(std::fabs(heights[i] - ripple(i % side * spacing, i / side * spacing)) < 1e-5);
  std::printf("%d of %d heights are off by 1e-5 or more\n", wrong, side * side);
  return wrong != 0;
}
