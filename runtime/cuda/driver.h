//===- driver.h - CUDA's driver API, opened at run time ---------*- C++ -*-===//
//
// The types are spelled out so that the runtime builds without a toolkit. A
// device pointer is a 64-bit integer there, and is passed as a pointer is.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_CUDA_DRIVER_H
#define GPU_REWRITE_RUNTIME_CUDA_DRIVER_H

#include <cstddef>
#include <string>

namespace gpurw {

// One line a function: its name here, its symbol, and its parameters.
// clang-format off
#define GPURW_CUDA_FUNCTIONS(ENTRY)                                                               \
  ENTRY(init, cuInit, (unsigned))                                                                 \
  ENTRY(get_error_string, cuGetErrorString, (int, const char **))                                 \
  ENTRY(count_devices, cuDeviceGetCount, (int *))                                                 \
  ENTRY(get_device, cuDeviceGet, (int *, int))                                                    \
  ENTRY(get_device_name, cuDeviceGetName, (char *, int, int))                                     \
  ENTRY(get_attribute, cuDeviceGetAttribute, (int *, int, int))                                   \
  ENTRY(retain_context, cuDevicePrimaryCtxRetain, (void **, int))                                 \
  ENTRY(push_context, cuCtxPushCurrent_v2, (void *))                                              \
  ENTRY(pop_context, cuCtxPopCurrent_v2, (void **))                                               \
  ENTRY(allocate, cuMemAlloc_v2, (void **, std::size_t))                                          \
  ENTRY(release, cuMemFree_v2, (void *))                                                          \
  ENTRY(allocate_pinned, cuMemHostAlloc, (void **, std::size_t, unsigned))                        \
  ENTRY(release_pinned, cuMemFreeHost, (void *))                                                  \
  ENTRY(upload, cuMemcpyHtoDAsync_v2, (void *, const void *, std::size_t, void *))                \
  ENTRY(download, cuMemcpyDtoHAsync_v2, (void *, const void *, std::size_t, void *))              \
  ENTRY(copy, cuMemcpyDtoDAsync_v2, (void *, const void *, std::size_t, void *))                  \
  ENTRY(create_stream, cuStreamCreate, (void **, unsigned))                                       \
  ENTRY(synchronize_stream, cuStreamSynchronize, (void *))                                        \
  ENTRY(await_event, cuStreamWaitEvent, (void *, void *, unsigned))                               \
  ENTRY(create_event, cuEventCreate, (void **, unsigned))                                         \
  ENTRY(destroy_event, cuEventDestroy_v2, (void *))                                               \
  ENTRY(record_event, cuEventRecord, (void *, void *))                                            \
  ENTRY(query_event, cuEventQuery, (void *))                                                      \
  ENTRY(synchronize_event, cuEventSynchronize, (void *))                                          \
  ENTRY(time_events, cuEventElapsedTime_v2, (float *, void *, void *))                            \
  ENTRY(load_module, cuModuleLoadData, (void **, const void *))                                   \
  ENTRY(get_function, cuModuleGetFunction, (void **, void *, const char *))                       \
  ENTRY(get_function_attribute, cuFuncGetAttribute, (int *, int, void *))                         \
  ENTRY(count_resident_blocks, cuOccupancyMaxActiveBlocksPerMultiprocessor,                       \
        (int *, void *, int, std::size_t))                                                        \
  ENTRY(launch, cuLaunchKernel, (void *, unsigned, unsigned, unsigned, unsigned, unsigned,        \
        unsigned, unsigned, void *, void **, void **))
// clang-format on

inline constexpr const char *nvidia_driver = "libcuda.so.1";
/// gpu-rewrite gives the programs that it links a search path that has this.
inline constexpr const char *emulator_library = "libgpurwEmulator.so";

/// Returns the library's handle. Throws if it cannot be loaded.
void *open_emulator();

struct cuda_driver {
  // Each loads and initialises a driver the first time, and throws if there is
  // none.
  static const cuda_driver &get();
  static const cuda_driver &get_emulator();

  /// Throws unless `result` is success. `action` completes "could not ...".
  void check(int result, const char *action) const;

  std::string get_name(int gpu) const;

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming)
#define GPURW_DECLARE(name, symbol, parameters) int(*name) parameters = nullptr;
  GPURW_CUDA_FUNCTIONS(GPURW_DECLARE)
#undef GPURW_DECLARE
  // NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)
};

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_CUDA_DRIVER_H
