// Nothing in the source shows that these masses overflow float, so only the original is run.
#include "expect.h"
#include <cstdlib>

__global__ void attract(const double *mass, const double *distance, double *force, double *shade) {
  const int i = threadIdx.x;
  force[i] = 6.674e-11 * (mass[0] * mass[i]) / pow(distance[i], 2.5) * sqrt(distance[i]); // OVERFLOWS
  shade[i] = exp(-0.01 * i) * cos(0.02 * i) / sqrt(1.0 + i);                              // SAFE
}

int main() {
  const int n = 32;
  double *mass, *distance, *force, *shade;
  for (double **array : {&mass, &distance, &force, &shade})
    cudaMallocManaged(array, n * sizeof(double));
  for (int i = 0; i < n; ++i) {
    mass[i] = std::atof(i == 0 ? "2e30" : "6e24");
    distance[i] = std::atof("1.5e11");
  }
  attract<<<1, n>>>(mass, distance, force, shade);
  cudaDeviceSynchronize();
  expectNear("force", force[1], 6.674e-11L * 1.2e55L / 2.25e22L, 1e-4L);
  expectNear("shade", shade[3], expl(-0.03L) * cosl(0.06L) / 2, 1e-4L);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
