//===- faults.cu - Kernels that a GPU stops -------------------------------===//
//
// A fault spoils the process, so each is met in a child of its own.
//
//===----------------------------------------------------------------------===//

#include "harness.h"

#include <cassert>
#include <sys/wait.h>
#include <unistd.h>

namespace {

__global__ void store(int *place) { *place = 1; }

__global__ void storeInShared(int index, int *out) {
  __shared__ int values[32];
  values[index] = 1;
  __syncthreads();
  *out = values[threadIdx.x];
}

__global__ void loadVector(const float *from, float *to) {
  const float4 values = *reinterpret_cast<const float4 *>(from);
  *to = values.x + values.y + values.z + values.w;
}

__global__ void insist(int value) { assert(value > 0); }
__global__ void giveUp() { __trap(); }

/// The launch itself succeeds. Every later call has the error.
template <class Launch> void expectFault(cudaError_t wanted, Launch launch) {
  std::fflush(stdout);
  if (fork() == 0) {
    int *memory = nullptr;
    EXPECT_OK(cudaMalloc(&memory, 1024));
    launch(memory);
    EXPECT(cudaDeviceSynchronize() == wanted);
    EXPECT(cudaGetLastError() == wanted);
    EXPECT(cudaMemset(memory, 0, 4) == wanted);
    std::exit(failures);
  }
  int status = 0;
  EXPECT(wait(&status) > 0 && status == 0);
}

} // namespace

int main() {
  expectFault(cudaErrorIllegalAddress, [](int *) { store<<<1, 1>>>(nullptr); });
  expectFault(cudaErrorIllegalAddress,
              [](int *memory) { store<<<1, 1>>>(memory + (1L << 36)); });
  expectFault(cudaErrorIllegalAddress,
              [](int *memory) { storeInShared<<<1, 1>>>(1 << 20, memory); });
  expectFault(cudaErrorMisalignedAddress, [](int *memory) {
    store<<<1, 1>>>(
        reinterpret_cast<int *>(reinterpret_cast<char *>(memory) + 2));
  });
  expectFault(cudaErrorMisalignedAddress, [](int *memory) {
    auto *values = reinterpret_cast<float *>(memory);
    loadVector<<<1, 1>>>(values + 2, values);
  });
  expectFault(cudaErrorAssert, [](int *) { insist<<<1, 1>>>(0); });
  expectFault(cudaErrorLaunchFailure, [](int *) { giveUp<<<1, 1>>>(); });
  return failures;
}
