//===- stop.h - Ends a program whose kernel has failed a check --*- C++ -*-===//

#ifndef GPU_REWRITE_STORAGE_STOP_H
#define GPU_REWRITE_STORAGE_STOP_H
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

/* A kernel that finds an integer too large can only end itself. This ends the
 * program. */
static inline cudaError_t gpurw_stop_if_failed(cudaError_t status) {
  if (status == cudaErrorAssert) {
    fflush(stdout);
    fputs("gpu-rewrite: a kernel has failed a check, so the program stops\n",
          stderr);
    abort();
  }
  return status;
}
#endif
