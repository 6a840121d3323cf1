// Prices European call options. It is written the way the formula reads: in double throughout.
#include <cstdio>

__device__ double normalCdf(double d) {
  const double k = 1.0 / (1.0 + 0.2316419 * fabs(d));
  const double upper = 1.781477937 + k * (-1.821255978 + k * 1.330274429);
  const double series = k * (0.31938153 + k * (-0.356563782 + k * upper));
  const double tail = 0.3989422804014327 * exp(-0.5 * d * d) * series;
  return d > 0 ? 1.0 - tail : tail;
}

__device__ double callPrice(double spot, double strike, double years, double rate, double sigma) {
  const double spread = sigma * sqrt(years);
  const double d1 = (log(spot / strike) + (rate + 0.5 * sigma * sigma) * years) / spread;
  return spot * normalCdf(d1) - strike * exp(-rate * years) * normalCdf(d1 - spread);
}

__global__ void price(const double *strike, double *call, double spot, double years, size_t n) {
  const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  if (i < n)
    call[i] = callPrice(spot, strike[i], years, 0.05, 0.2);
}

int main() {
  const size_t n = 5;
  double *strike, *call;
  if (cudaMallocManaged(&strike, n * sizeof(double)) || cudaMallocManaged(&call, n * sizeof(double))) {
    std::printf("%s\n", cudaGetErrorString(cudaGetLastError()));
    return 1;
  }
  for (size_t i = 0; i < n; ++i)
    strike[i] = 80 + 10 * i;
  price<<<1, 32>>>(strike, call, 100, 1, n);
  cudaDeviceSynchronize();
  for (size_t i = 0; i < n; ++i)
    std::printf("strike %3.0f: %.4f\n", strike[i], call[i]);
}
