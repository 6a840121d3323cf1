//===- copy_2d.h - Copies of pitched memory that convert --------*- C++ -*-===//

#ifndef GPU_REWRITE_STORAGE_COPY_2D_H
#define GPU_REWRITE_STORAGE_COPY_2D_H
#include "staging.h"
#include <cuda_runtime.h>

// The host has Wide and the device 32 bits. The width is in the host's bytes,
// and each pitch in those of its own side.
template <class Wide>
cudaError_t gpurw_cudaMemcpy2D(void *to, size_t to_pitch, const void *from,
                               size_t from_pitch, size_t width, size_t height,
                               cudaMemcpyKind kind) {
  gpurw_staging<Wide> staging(width * height);
  size_t count = width / sizeof(Wide);
  size_t pitch = count * sizeof staging.values[0];
  cudaError_t status = cudaStreamSynchronize(0);
  if (status == cudaSuccess && kind == cudaMemcpyHostToDevice) {
    for (size_t row = 0; row < height; ++row)
      staging.narrow(staging.values.data() + row * count,
                     (const char *)from + row * from_pitch, count);
    return cudaMemcpy2D(to, to_pitch, staging.values.data(), pitch, pitch,
                        height, kind);
  }
  if (status == cudaSuccess)
    status = cudaMemcpy2D(staging.values.data(), pitch, from, from_pitch, pitch,
                          height, kind);
  for (size_t row = 0; status == cudaSuccess && row < height; ++row)
    staging.widen((char *)to + row * to_pitch,
                  staging.values.data() + row * count, count);
  return status;
}
#endif
