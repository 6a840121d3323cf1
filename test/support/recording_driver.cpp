//===- recording_driver.cpp - A libcuda that only takes notes -------------===//
//
// It prints each call that the runtime makes and checks what the real driver
// would check. It runs no kernel. `FAILING_CALL` names a call that is to fail.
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

int note(const char *call, size_t number) {
  std::printf("driver: %s %zu\n", call, number);
  const char *failing = std::getenv("FAILING_CALL");
  if (failing && std::string_view(failing) == call)
    return outOfMemory;
  return contextDepth == 1 ? 0 : invalidContext;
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
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal; }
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
int cuCtxSynchronize() { return note("synchronize", 0); }
int cuMemAlloc_v2(void **memory, size_t bytes) {
  *memory = std::calloc(bytes, 1);
  return bytes == 0 ? invalidValue : note("allocate", bytes);
}
int cuMemFree_v2(void *memory) {
  std::free(memory);
  return note("release", 0);
}
int cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) {
  return copy("upload", to, from, bytes);
}
int cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) {
  return copy("download", to, from, bytes);
}
int cuMemcpyDtoD_v2(void *to, const void *from, size_t bytes) {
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
int cuLaunchKernel(const char *function, unsigned blocks, unsigned, unsigned,
                   unsigned threads, unsigned, unsigned, unsigned, void *,
                   void **parameters, void **) {
  std::printf("driver: %s<<<%u, %u>>>\n", function, blocks, threads);
  return note("launch", *static_cast<size_t *>(parameters[1]));
}
}
// NOLINTEND(readability-identifier-naming)
