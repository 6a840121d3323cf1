//===- symbol.h - Copies of device variables that convert -------*- C++ -*-===//

#ifndef GPU_REWRITE_STORAGE_SYMBOL_H
#define GPU_REWRITE_STORAGE_SYMBOL_H
#include "staging.h"
#include <cuda_runtime.h>

// The host has Wide and the device 32 bits. The length is in the host's bytes,
// and the offset in the device's.
template <class Wide, class Symbol>
cudaError_t
gpurw_cudaMemcpyToSymbol(const Symbol &symbol, const void *from, size_t bytes,
                         size_t offset = 0,
                         cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  gpurw_staging<Wide> staging(bytes);
  cudaError_t status = cudaStreamSynchronize(0);
  staging.read(from);
  return status != cudaSuccess
             ? status
             : cudaMemcpyToSymbol(symbol, staging.values.data(),
                                  staging.bytes(), offset, kind);
}

template <class Wide, class Symbol>
cudaError_t
gpurw_cudaMemcpyFromSymbol(void *to, const Symbol &symbol, size_t bytes,
                           size_t offset = 0,
                           cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  gpurw_staging<Wide> staging(bytes);
  cudaError_t status = cudaMemcpyFromSymbol(staging.values.data(), symbol,
                                            staging.bytes(), offset, kind);
  if (status == cudaSuccess)
    staging.write(to);
  return status;
}
#endif
