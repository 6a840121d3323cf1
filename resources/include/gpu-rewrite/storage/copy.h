//===- copy.h - Copies that convert -----------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_STORAGE_COPY_H
#define GPU_REWRITE_STORAGE_COPY_H
#include "staging.h"
#include <cuda_runtime.h>

// The host has Wide and the device 32 bits. The length is in the host's bytes.
template <class Wide>
cudaError_t gpurw_cudaMemcpyAsync(void *to, const void *from, size_t bytes,
                                  cudaMemcpyKind kind,
                                  cudaStream_t stream = 0) {
  gpurw_staging<Wide> staging(bytes);
  bool uploads = kind == cudaMemcpyHostToDevice;
  cudaError_t status = cudaStreamSynchronize(stream);
  if (uploads)
    staging.read(from);
  if (status == cudaSuccess)
    status = cudaMemcpyAsync(uploads ? to : staging.values.data(),
                             uploads ? staging.values.data() : from,
                             staging.bytes(), kind, stream);
  if (status == cudaSuccess)
    status = cudaStreamSynchronize(stream);
  if (status == cudaSuccess && !uploads)
    staging.write(to);
  return status;
}

template <class Wide>
cudaError_t gpurw_cudaMemcpy(void *to, const void *from, size_t bytes,
                             cudaMemcpyKind kind) {
  return gpurw_cudaMemcpyAsync<Wide>(to, from, bytes, kind);
}
#endif
