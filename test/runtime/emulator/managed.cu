// RUN: %emulate-nvcc %s
__managed__ int total = 2;

__global__ void add() { atomicAdd(&total, 1); }

int main() {
  total *= 10;
  add<<<2, 4>>>();
  int copied = 0;
  cudaMemcpyFromSymbol(&copied, total, sizeof copied);
  return total != 28 || copied != 28;
}
