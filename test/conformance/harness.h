//===- harness.h - What the conformance programs share ----------*- C++ -*-===//
//
// These programs expect only what NVIDIA documents, so each must pass on the
// emulator and on a GPU alike.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_TEST_CONFORMANCE_HARNESS_H
#define GPU_REWRITE_TEST_CONFORMANCE_HARNESS_H

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

inline int failures = 0;

inline void expectAt(const char *file, int line, const char *text, bool holds) {
  if (!holds)
    std::printf("FAIL %s:%d: %s\n", file, line, text);
  failures += holds ? 0 : 1;
}

#define EXPECT(...) expectAt(__FILE__, __LINE__, #__VA_ARGS__, (__VA_ARGS__))
#define EXPECT_OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)

/// Managed memory, at first zero. Reading it waits for the device.
template <class T> class Buffer {
public:
  explicit Buffer(std::size_t count) {
    EXPECT_OK(cudaMallocManaged(&values, count * sizeof(T)));
    EXPECT_OK(cudaMemset(values, 0, count * sizeof(T)));
  }
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { cudaFree(values); }

  T *data() const { return values; }

  T &operator[](std::size_t index) const {
    cudaError_t result = cudaGetLastError();
    if (result == cudaSuccess)
      result = cudaDeviceSynchronize();
    if (result != cudaSuccess) {
      std::printf("FAIL: %s\n", cudaGetErrorName(result));
      std::exit(1);
    }
    return values[index];
  }

private:
  T *values = nullptr;
};

template <class Task, class T> __global__ void runTask(T *results) {
  const int thread = (blockIdx.x * blockDim.x) + threadIdx.x;
  results[thread] = Task::onDevice(thread);
}

/// Expects each thread to get from `Task::onDevice` what `Task::expected` says.
template <class Task> void checkEachThread(int blocks, int threads) {
  const Buffer<decltype(Task::expected(0))> results(blocks * threads);
  runTask<Task><<<blocks, threads>>>(results.data());
  for (int thread = 0; thread < blocks * threads; ++thread) {
    if (results[thread] == Task::expected(thread))
      continue;
    std::printf("FAIL %s: thread %d has %.17g, not %.17g\n",
                __PRETTY_FUNCTION__, thread,
                static_cast<double>(results[thread]),
                static_cast<double>(Task::expected(thread)));
    ++failures;
    return;
  }
}

/// For a task that is one function, which the host's compiler also builds.
template <auto Function> struct SameOnHost {
  static __device__ auto onDevice(int thread) { return Function(thread); }
  static auto expected(int thread) { return Function(thread); }
};

#endif // GPU_REWRITE_TEST_CONFORMANCE_HARNESS_H
