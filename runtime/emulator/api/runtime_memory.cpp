//===- runtime_memory.cpp - Allocation ------------------------------------===//

#include "runtime.h"

using namespace gpurw::emulator;

/// The one pool gives memory back at once, whatever it is told to keep.
static std::uint64_t pool_release_threshold = 0;

static cudaMemPool_t default_pool() {
  return reinterpret_cast<cudaMemPool_t>(&pool_release_threshold);
}

static std::uint64_t &find_pool_attribute(cudaMemPool_t pool,
                                          cudaMemPoolAttr which) {
  require(pool == default_pool());
  if (which != cudaMemPoolAttrReleaseThreshold)
    throw failure(status::not_supported,
                  "a pool has only its release threshold here");
  return pool_release_threshold;
}

static void check_location(cudaMemLocation location) {
  require(location.type != cudaMemLocationTypeInvalid);
  if (location.type == cudaMemLocationTypeDevice)
    check_ordinal(location.id);
}

static cudaMemoryType type_of(const region *found) {
  if (found == nullptr)
    return cudaMemoryTypeUnregistered;
  if (!found->is_host_visible())
    return cudaMemoryTypeDevice;
  return found->kind >= memory_kind::pinned ? cudaMemoryTypeHost
                                            : cudaMemoryTypeManaged;
}

extern "C" {

cudaError_t cudaMalloc(void **pointer, size_t size) {
  return runtime_call([&](device &gpu) {
    result_at(pointer) = nullptr;
    *pointer = gpu.allocations().allocate(size, memory_kind::device);
  });
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
  return runtime_call([&](device &gpu) {
    result_at(pointer) = nullptr;
    *pointer = gpu.allocations().allocate_managed(size, flags);
  });
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width,
                            size_t height) {
  return runtime_call([&](device &gpu) {
    result_at(pointer) = nullptr;
    *pointer =
        gpu.allocations().allocate_pitched({width, height}, result_at(pitch));
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *pointer, cudaExtent size) {
  return runtime_call([&](device &gpu) {
    result_at(pointer) = {nullptr, 0, size.width, size.height};
    pointer->ptr = gpu.allocations().allocate_pitched(
        {size.width, size.height, size.depth}, pointer->pitch);
  });
}

cudaError_t cudaFree(void *pointer) {
  return runtime_call([&](device &gpu) {
    gpu.synchronize();
    gpu.allocations().release_device(pointer);
  });
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
  const cudaError_t result = cudaStreamQuery(stream);
  return result == cudaSuccess ? cudaMalloc(pointer, size) : result;
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
  const cudaError_t result = cudaStreamQuery(stream);
  return result == cudaSuccess ? cudaFree(pointer) : result;
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size,
                                    cudaMemPool_t pool, cudaStream_t stream) {
  const cudaError_t result = cudaMemPoolTrimTo(pool, 0);
  return result == cudaSuccess ? cudaMallocAsync(pointer, size, stream)
                               : result;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int ordinal) {
  return runtime_call([&](device &) {
    check_ordinal(ordinal);
    result_at(pool) = default_pool();
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int ordinal) {
  return cudaDeviceGetDefaultMemPool(pool, ordinal);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return runtime_call([&](device &) { require(pool == default_pool()); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr which,
                                    void *value) {
  return runtime_call([&](device &) {
    find_pool_attribute(pool, which) =
        result_at(static_cast<std::uint64_t *>(value));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr which,
                                    void *value) {
  return runtime_call([&](device &) {
    result_at(static_cast<std::uint64_t *>(value)) =
        find_pool_attribute(pool, which);
  });
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
  return runtime_call([&](device &gpu) {
    result_at(pointer) = nullptr;
    *pointer = gpu.allocations().allocate_pinned(size, flags);
  });
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
  return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *pointer) {
  return runtime_call(
      [&](device &gpu) { gpu.allocations().release_pinned(pointer); });
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
  return runtime_call([&](device &gpu) {
    gpu.allocations().register_host(pointer, size, flags);
  });
}

cudaError_t cudaHostUnregister(void *pointer) {
  return runtime_call(
      [&](device &gpu) { gpu.allocations().unregister_host(pointer); });
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host,
                                     unsigned flags) {
  return runtime_call([&](device &gpu) {
    require(flags == 0);
    gpu.allocations().find_pinned(on_host);
    result_at(on_device) = on_host;
  });
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer) {
  return runtime_call([&](device &gpu) {
    result_at(flags) =
        gpu.allocations().find_pinned(pointer).flags | cudaHostAllocMapped;
  });
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
  return runtime_call([&](device &gpu) {
    if (available != nullptr)
      *available = gpu.global().available();
    if (total != nullptr)
      *total = gpu.global().capacity();
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes,
                                     const void *pointer) {
  return runtime_call([&](device &gpu) {
    const region *found = gpu.allocations().find(pointer);
    cudaPointerAttributes &result = result_at(attributes) = {};
    result.type = type_of(found);
    result.device = found != nullptr ? 0 : cudaInvalidDeviceId;
    if (found != nullptr)
      result.devicePointer = const_cast<void *>(pointer);
    if (result.type != cudaMemoryTypeDevice)
      result.hostPointer = const_cast<void *>(pointer);
  });
}

// Managed memory never moves here, so hints about it need only be valid.

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size,
                                 cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
  return runtime_call([&](device &gpu) {
    require(flags == 0);
    gpu.streams().check(stream);
    check_location(location);
    gpu.allocations().check_managed(pointer, size);
  });
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size,
                          cudaMemoryAdvise advice, cudaMemLocation location) {
  return runtime_call([&](device &gpu) {
    require(advice >= cudaMemAdviseSetReadMostly &&
            advice <= cudaMemAdviseUnsetAccessedBy);
    if (advice == cudaMemAdviseSetPreferredLocation ||
        advice >= cudaMemAdviseSetAccessedBy)
      check_location(location);
    gpu.allocations().check_managed(pointer, size);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer,
                                     size_t size, unsigned flags) {
  return runtime_call([&](device &gpu) {
    gpu.streams().check(stream);
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
            (flags == cudaMemAttachSingle && stream != nullptr));
    gpu.allocations().check_managed(pointer, size);
  });
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *variable) {
  return runtime_call([&](device &) {
    result_at(pointer) = std::bit_cast<void *>(find_symbol(variable).address);
  });
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *variable) {
  return runtime_call(
      [&](device &) { result_at(size) = find_symbol(variable).size; });
}
}
