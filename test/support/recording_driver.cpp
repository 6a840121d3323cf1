//===- recording_driver.cpp - A libcuda that only takes notes -------------===//
//
// It prints each call that the runtime makes and checks what the real driver
// would check. It has two GPUs and runs no kernel. `FAILING_CALL` names a call
// that is to fail.
//
//===----------------------------------------------------------------------===//

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

// CUresult values, from cuda.h.
constexpr int invalidValue = 1;
constexpr int outOfMemory = 2;
constexpr int invalidImage = 200;
constexpr int invalidContext = 201;
constexpr int notFound = 500;

struct FatbinHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t headerSize;
  uint64_t size;
};
constexpr uint32_t fatbinMagic = 0xBA55ED50;

thread_local int contextDepth = 0;

int checkContext() { return contextDepth == 1 ? 0 : invalidContext; }

int note(const char *call, size_t number) {
  std::printf("driver: %s %zu\n", call, number);
  const char *failing = std::getenv("FAILING_CALL");
  if (failing && std::string_view(failing) == call)
    return outOfMemory;
  return checkContext();
}

int copy(const char *call, void *to, const void *from, size_t bytes) {
  std::memcpy(to, from, bytes);
  return note(call, bytes);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): these names are CUDA's.
extern "C" {
int cuInit(unsigned flags) { return flags == 0 ? 0 : invalidValue; }
int cuGetErrorString(int error, const char **text) {
  *text = error == outOfMemory ? "out of memory" : "misuse";
  return 0;
}
int cuDeviceGetCount(int *count) {
  *count = 2;
  return 0;
}
int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return 0;
}
/// Only the multiprocessors are asked for.
int cuDeviceGetAttribute(int *value, int, int) {
  *value = 4;
  return 0;
}
int cuDeviceGetName(char *name, int size, int) {
  std::snprintf(name, size, "a recording driver");
  return 0;
}
int cuDevicePrimaryCtxRetain(void **context, int) {
  static int theContext;
  *context = &theContext;
  return 0;
}
int cuCtxPushCurrent_v2(void *context) {
  return context && ++contextDepth ? 0 : invalidValue;
}
int cuCtxPopCurrent_v2(void **) {
  return contextDepth-- > 0 ? 0 : invalidContext;
}
// A stream is its number.
int cuStreamCreate(size_t *stream, unsigned) {
  static size_t count = 0;
  *stream = ++count;
  return checkContext();
}
int cuStreamSynchronize(size_t stream) { return note("synchronize", stream); }
int cuStreamWaitEvent(size_t stream, void *, unsigned) {
  return note("wait", stream);
}
int cuEventCreate(void **, unsigned) { return checkContext(); }
int cuEventDestroy_v2(void *) { return checkContext(); }
int cuEventRecord(void *, size_t stream) { return note("record", stream); }
int cuEventQuery(void *) { return checkContext(); }
int cuEventSynchronize(void *) { return note("await", 0); }
// The name that drivers before CUDA 12.8 have.
int cuEventElapsedTime(float *, void *, void *) { return checkContext(); }
int cuMemHostAlloc(void **memory, size_t bytes, unsigned) {
  *memory = std::malloc(bytes);
  return checkContext();
}
int cuMemFreeHost(void *memory) {
  std::free(memory);
  return checkContext();
}
int cuMemAlloc_v2(void **memory, size_t bytes) {
  *memory = std::calloc(bytes, 1);
  return bytes == 0 ? invalidValue : note("allocate", bytes);
}
int cuMemFree_v2(void *memory) {
  std::free(memory);
  return note("release", 0);
}
int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, size_t) {
  return copy("upload", to, from, bytes);
}
int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, size_t) {
  return copy("download", to, from, bytes);
}
int cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t bytes, size_t) {
  return copy("copy", to, from, bytes);
}
int cuModuleLoadData(const void **module, const FatbinHeader *image) {
  *module = image;
  return image->magic == fatbinMagic ? note("load", 0) : invalidImage;
}
int cuModuleGetFunction(const void **function, const FatbinHeader *module,
                        const char *name) {
  *function = name;
  std::string_view contents(reinterpret_cast<const char *>(module),
                            module->headerSize + module->size);
  return contents.find(name) == std::string_view::npos ? notFound
                                                       : note(name, 0);
}
/// Only the largest block is asked for.
int cuFuncGetAttribute(int *value, int, void *) {
  *value = 640;
  return checkContext();
}
/// As for a kernel whose registers leave room for 640 threads.
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, void *,
                                                int threads, size_t) {
  *blocks = 640 / threads;
  return checkContext();
}
int cuLaunchKernel(const char *function, unsigned blocks, unsigned, unsigned,
                   unsigned threads, unsigned, unsigned, unsigned shared,
                   size_t stream, void **parameters, void **) {
  std::printf("driver: %s<<<%u, %u, %u, %zu>>>\n", function, blocks, threads,
              shared, stream);
  return note("launch", *static_cast<size_t *>(parameters[1]));
}
}
// NOLINTEND(readability-identifier-naming)
