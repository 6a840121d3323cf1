//===- card.cu - Names the card, and its architecture ---------------------===//

#include <cstdio>

int main() {
  cudaDeviceProp card;
  if (const cudaError_t result = cudaGetDeviceProperties(&card, 0);
      result != cudaSuccess) {
    std::fprintf(stderr, "no GPU can be used: %s\n",
                 cudaGetErrorString(result));
    return 1;
  }
  std::printf("%d%d %s\n", card.major, card.minor, card.name);
}
