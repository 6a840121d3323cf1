//===- fit.h - Checks of narrowed integers ----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_STORAGE_FIT_H
#define GPU_REWRITE_STORAGE_FIT_H
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

/* Integer buffers are 32 bits wide. A value that does not fit one stops the
 * program. */
#define GPURW_FIT_INT(...) gpurw_fit_int((__VA_ARGS__), __FILE__, __LINE__)
#define GPURW_FIT_UNSIGNED(...)                                                \
  gpurw_fit_unsigned((__VA_ARGS__), __FILE__, __LINE__)
#ifdef __CUDACC__
#define GPURW_ANYWHERE __host__ __device__
#else
#define GPURW_ANYWHERE
#endif

static inline GPURW_ANYWHERE void gpurw_unfit(const char *file, int line) {
#ifdef __CUDA_ARCH__
  __assert_fail("a value does not fit its narrowed 32-bit buffer", file, line,
                "gpu-rewrite");
#else
  fflush(stdout);
  fprintf(stderr, line ? "%s:%d: " : "%s: ", file, line);
  fputs("gpu-rewrite: a value does not fit its narrowed 32-bit buffer\n",
        stderr);
  abort();
#endif
}

static inline GPURW_ANYWHERE int gpurw_fit_int(long long value,
                                               const char *file, int line) {
  if (value != (int)value)
    gpurw_unfit(file, line);
  return (int)value;
}

static inline GPURW_ANYWHERE unsigned
gpurw_fit_unsigned(unsigned long long value, const char *file, int line) {
  if (value != (unsigned)value)
    gpurw_unfit(file, line);
  return (unsigned)value;
}
#endif
