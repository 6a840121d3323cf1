//===- cuda_on_host.h - Enough of CUDA to run kernels as loops --*- C++ -*-===//

#ifndef GPU_REWRITE_TEST_SUPPORT_CUDA_ON_HOST_H
#define GPU_REWRITE_TEST_SUPPORT_CUDA_ON_HOST_H

#include <cstdlib>
#include <initializer_list>
#include <math.h>

// NOLINTBEGIN: these names are CUDA's.
#define __global__
#define __device__
#define __host__
#define __noinline__
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __sinf sinf
#define __cosf cosf
#define __powf powf
inline float __fdividef(float a, float b) { return a / b; }

inline struct {
  unsigned x;
} threadIdx, blockIdx, blockDim, gridDim;

template <class T> int cudaMallocManaged(T **memory, size_t bytes) {
  *memory = static_cast<T *>(calloc(bytes, 1));
  return 0;
}
inline void cudaDeviceSynchronize() {}
inline int cudaGetLastError() { return 0; }
inline const char *cudaGetErrorString(int) { return ""; }
// NOLINTEND

template <class Kernel>
void launchOnHost(unsigned blocks, unsigned threads, Kernel kernel) {
  gridDim.x = blocks;
  blockDim.x = threads;
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x)
    for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x)
      kernel();
}

#endif // GPU_REWRITE_TEST_SUPPORT_CUDA_ON_HOST_H
