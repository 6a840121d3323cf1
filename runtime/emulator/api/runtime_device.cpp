//===- runtime_device.cpp - The device, and the last error ----------------===//

#include "runtime.h"

#include <cstring>

static thread_local cudaError_t last_error = cudaSuccess;

int gpurw::emulator::remember(status result) {
  if (result != status::success)
    last_error = static_cast<cudaError_t>(result);
  return static_cast<int>(result);
}

using namespace gpurw::emulator;

static cudaFuncCache cache_preference = cudaFuncCachePreferNone;

static void describe(const device &gpu, cudaDeviceProp &properties) {
  using prop = cudaDeviceProp;
  static constexpr std::pair<int prop::*, cudaDeviceAttr> counts[] = {
      {&prop::major, cudaDevAttrComputeCapabilityMajor},
      {&prop::minor, cudaDevAttrComputeCapabilityMinor},
      {&prop::regsPerBlock, cudaDevAttrMaxRegistersPerBlock},
      {&prop::regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor},
      {&prop::warpSize, cudaDevAttrWarpSize},
      {&prop::maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock},
      {&prop::maxThreadsPerMultiProcessor,
       cudaDevAttrMaxThreadsPerMultiProcessor},
      {&prop::maxBlocksPerMultiProcessor,
       cudaDevAttrMaxBlocksPerMultiprocessor},
      {&prop::multiProcessorCount, cudaDevAttrMultiProcessorCount},
      {&prop::memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth},
      {&prop::l2CacheSize, cudaDevAttrL2CacheSize},
      {&prop::canMapHostMemory, cudaDevAttrCanMapHostMemory},
      {&prop::unifiedAddressing, cudaDevAttrUnifiedAddressing},
      {&prop::managedMemory, cudaDevAttrManagedMemory},
      {&prop::concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess},
      {&prop::cooperativeLaunch, cudaDevAttrCooperativeLaunch},
      {&prop::hostRegisterSupported, cudaDevAttrHostRegisterSupported},
      {&prop::canUseHostPointerForRegisteredMem,
       cudaDevAttrCanUseHostPointerForRegisteredMem},
      {&prop::memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported},
      {&prop::streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported},
      {&prop::globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported},
      {&prop::localL1CacheSupported, cudaDevAttrLocalL1CacheSupported}};
  static constexpr std::pair<size_t prop::*, cudaDeviceAttr> sizes[] = {
      {&prop::sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock},
      {&prop::sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin},
      {&prop::sharedMemPerMultiprocessor,
       cudaDevAttrMaxSharedMemoryPerMultiprocessor},
      {&prop::reservedSharedMemPerBlock,
       cudaDevAttrReservedSharedMemoryPerBlock},
      {&prop::totalConstMem, cudaDevAttrTotalConstantMemory},
      {&prop::memPitch, cudaDevAttrMaxPitch},
      {&prop::textureAlignment, cudaDevAttrTextureAlignment},
      {&prop::texturePitchAlignment, cudaDevAttrTexturePitchAlignment}};

  const card model = gpu.model();
  properties = {};
  std::strncpy(properties.name, card::name, sizeof properties.name - 1);
  properties.totalGlobalMem = gpu.global().capacity();
  for (const auto &[field, attribute] : counts)
    properties.*field = model.attribute(attribute);
  for (const auto &[field, attribute] : sizes)
    properties.*field = model.attribute(attribute);
  for (int axis = 0; axis < 3; ++axis) {
    properties.maxThreadsDim[axis] =
        model.attribute(cudaDevAttrMaxBlockDimX + axis);
    properties.maxGridSize[axis] =
        model.attribute(cudaDevAttrMaxGridDimX + axis);
  }
}

template <class T>
static cudaError_t answer(T *place, T value,
                          const char *name = __builtin_FUNCTION()) {
  return runtime_call([&](device &) { result_at(place) = value; },
                      needs::nothing, name);
}

extern "C" {

cudaError_t cudaPeekAtLastError() { return last_error; }

/// A kernel's fault cannot be cleared.
cudaError_t cudaGetLastError() {
  const cudaError_t result = last_error;
  if (result != cudaSuccess)
    last_error =
        static_cast<cudaError_t>(enter("", needs::context, [](device &) {}));
  return result;
}

const char *cudaGetErrorName(cudaError_t code) {
  const char *name = runtime_error_name(code);
  return name != nullptr ? name : "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t code) {
  const char *text = error_text(code);
  return text != nullptr ? text : cudaGetErrorName(code);
}

cudaError_t cudaGetDeviceCount(int *count) { return answer(count, 1); }
cudaError_t cudaGetDevice(int *ordinal) { return answer(ordinal, 0); }
cudaError_t cudaChooseDevice(int *ordinal, const cudaDeviceProp *) {
  return answer(ordinal, 0);
}
cudaError_t cudaDriverGetVersion(int *version) {
  return answer(version, CUDART_VERSION);
}
cudaError_t cudaRuntimeGetVersion(int *version) {
  return answer(version, CUDART_VERSION);
}

cudaError_t cudaSetDevice(int ordinal) {
  return runtime_call([&](device &) { check_ordinal(ordinal); },
                      needs::nothing);
}

cudaError_t cudaInitDevice(int ordinal, unsigned flags, unsigned which) {
  const cudaError_t result = cudaSetDevice(ordinal);
  return result == cudaSuccess && which == cudaInitDeviceFlagsAreValid
             ? cudaSetDeviceFlags(flags)
             : result;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int ordinal) {
  return runtime_call(
      [&](device &gpu) {
        check_ordinal(ordinal);
        describe(gpu, result_at(properties));
      },
      needs::nothing);
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr which,
                                   int ordinal) {
  return runtime_call(
      [&](device &gpu) {
        check_ordinal(ordinal);
        result_at(value) = gpu.model().attribute(which);
      },
      needs::nothing);
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int ordinal) {
  return runtime_call([&](device &) {
    check_ordinal(ordinal);
    require(size > 0);
    std::snprintf(&result_at(text), size, "0000:00:00.0");
  });
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int ordinal, int peer) {
  return runtime_call([&](device &) {
    check_ordinal(ordinal | peer);
    result_at(can) = 0;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return runtime_call([](device &gpu) { gpu.synchronize(); });
}

cudaError_t cudaDeviceReset() {
  last_error = cudaSuccess;
  return runtime_call(
      [](device &gpu) {
        gpu.reset();
        cache_preference = cudaFuncCachePreferNone;
      },
      needs::nothing);
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit which) {
  return runtime_call(
      [&](device &gpu) { result_at(value) = gpu.limit(which); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit which, size_t value) {
  return runtime_call([&](device &gpu) { gpu.set_limit(which, value); });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return runtime_call([&](device &gpu) {
    require((flags & ~cudaDeviceMask) == 0 &&
            std::popcount(flags & cudaDeviceScheduleMask) <= 1);
    gpu.flags = flags;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
  return runtime_call(
      [&](device &gpu) { result_at(flags) = gpu.flags | cudaDeviceMapHost; });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return runtime_call([&](device &) {
    require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual);
    cache_preference = preference;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *preference) {
  return runtime_call(
      [&](device &) { result_at(preference) = cache_preference; });
}

// Banks have had one width since sm_50.

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig width) {
  return runtime_call([&](device &) {
    require(static_cast<unsigned>(width) <= cudaSharedMemBankSizeEightByte);
  });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *width) {
  return answer(width, cudaSharedMemBankSizeFourByte);
}

// No profiler is attached.
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t
cudaGetDriverEntryPointByVersion(const char *name, void **function,
                                 unsigned version, unsigned long long,
                                 cudaDriverEntryPointQueryResult *outcome) {
  return runtime_call(
      [&](device &) {
        result_at(function) = find_driver_function(name, version);
        if (outcome != nullptr)
          *outcome = *function != nullptr ? cudaDriverEntryPointSuccess
                                          : cudaDriverEntryPointSymbolNotFound;
      },
      needs::nothing);
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **function,
                                    unsigned long long flags,
                                    cudaDriverEntryPointQueryResult *outcome) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags,
                                          outcome);
}
}
