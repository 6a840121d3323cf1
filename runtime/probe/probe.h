//===- probe.h - What a program tells the probe -----------------*- C++ -*-===//
//
// `check` and `tune` preload the probe into each run. It times the launches,
// saves what they write, and keeps the program off the user's files. The
// program finds these functions with `dlsym`, so it links as it always does.
//
// A kernel's description has its id and its name on the first line. Each
// further line is one output:
//
//   PARAMETER VARIABLE ELEMENT-BYTES HOPS (OFFSET STRIDE)... <tab> LABEL
//
// The way to the buffer starts at that parameter's bytes, or with -1 at the
// variable, and each hop reads a pointer. With a stride it reads many.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_PROBE_PROBE_H
#define GPU_REWRITE_RUNTIME_PROBE_PROBE_H

#include <cstddef>

namespace gpurw::probe {

/// Of a larger buffer so much is saved, from the kernel's pointer on.
inline constexpr std::size_t most_buffer_bytes = 256 << 20;

struct extent {
  const char *begin = nullptr;
  const char *end = nullptr;
};

/// The memory of the device that runs a launch. The device is idle.
class memory {
public:
  virtual ~memory() = default;
  /// The allocation that `pointer` leads into. Empty if there is none.
  virtual extent find(const void *pointer) = 0;
  virtual bool read(void *to, const void *from, std::size_t bytes) = 0;
};

/// Gives the device's address for the host's, as `cudaGetSymbolAddress` does.
using locator = int (*)(void **, const void *);

} // namespace gpurw::probe

extern "C" {

/// No other launch begins until this one has ended.
void *gpurw_probe_begin(const char *description, void *const *arguments,
                        gpurw::probe::memory &device);
void gpurw_probe_end(void *launch, double seconds);

/// Without `locate`, the variable is in the host's memory.
void gpurw_probe_variable(const void *handle, const char *name,
                          std::size_t bytes, gpurw::probe::locator locate);

// For the launches of CUDA's runtime, which knows a kernel by `handle`.
void gpurw_probe_kernel(const void *handle, const char *description);
void *gpurw_probe_begin_cuda(const void *handle, void *const *arguments,
                             void *stream);
void gpurw_probe_end_cuda(void *launch);
}

#endif // GPU_REWRITE_RUNTIME_PROBE_PROBE_H
