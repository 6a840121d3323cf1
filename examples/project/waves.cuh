#pragma once
#include <cmath>

// The height of a damped ring wave. Host code calls it too, and goes on computing in double.
__host__ __device__ inline double ripple(double x, double y) {
  const double radius = sqrt(x * x + y * y);
  return exp(-0.25 * radius) * cos(3.0 * radius) / (1.0 + radius);
}

__global__ void sample(float *heights, int side, float spacing);
