//===- gpu.cu - The suite in CUDA -----------------------------------------===//
//
// With TWIN defined, it runs the 32-bit twins.
//
//===----------------------------------------------------------------------===//

#include <cstdio>
#include <cstdlib>
#include <vector>

#define KERNEL __global__ void
#define HELPER __device__ inline

#ifdef TWIN
using Stored = float;
using Index = int;
#else
using Stored = double;
using Index = std::size_t;
#endif

struct Item {
  __device__ Index column() const {
    return (static_cast<Index>(blockIdx.x) * blockDim.x) + threadIdx.x;
  }
  __device__ Index row() const { return blockIdx.y; }
  template <class T> __device__ static bool isPast(T index, T end) {
    return index >= end;
  }
};

static void check(cudaError_t result) {
  if (result == cudaSuccess)
    return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(result));
  std::exit(1);
}

template <class T> class Buffer {
public:
  explicit Buffer(std::size_t count) : count(count) {
    check(cudaMalloc(&values, count * sizeof(T)));
    check(cudaMemset(values, 0, count * sizeof(T)));
  }
  explicit Buffer(const std::vector<T> &initial) : Buffer(initial.size()) {
    check(cudaMemcpy(values, initial.data(), count * sizeof(T),
                     cudaMemcpyHostToDevice));
  }
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { cudaFree(values); }

  T *get() const { return values; }
  std::vector<T> download() const {
    std::vector<T> copy(count);
    check(cudaMemcpy(copy.data(), values, count * sizeof(T),
                     cudaMemcpyDeviceToHost));
    return copy;
  }

private:
  std::size_t count;
  T *values = nullptr;
};

/// In microseconds.
template <class Launch> static double timeOnce(Launch launch) {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  check(cudaEventRecord(start));
  launch();
  check(cudaGetLastError());
  check(cudaEventRecord(end));
  check(cudaEventSynchronize(end));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, end));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(end));
  return 1000.0 * milliseconds;
}

#define LAUNCH(kernel, rows, columns, ...)                                     \
  kernel<<<dim3(((columns) + 255) / 256, rows), 256>>>(Item(), __VA_ARGS__)

#include "cases.h"

int main(int argc, char **argv) { Suite(argc, argv).run(); }
