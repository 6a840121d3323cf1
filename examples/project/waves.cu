#include "waves.cuh"

__global__ void sample(float *heights, int side, float spacing) {
  const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  if (i < (size_t)side * side)
    heights[i] = ripple(i % side * spacing, i / side * spacing);
}
