//===- driver_memory.cpp - The driver's memory, streams and events --------===//

#include "driver.h"

using namespace gpurw::emulator;

static void *to_pointer(CUdeviceptr address) {
  return std::bit_cast<void *>(address);
}
static block_of_memory on_device(CUdeviceptr address) {
  return {to_pointer(address), true};
}
static block_of_memory anywhere(const void *pointer) {
  return {pointer, false};
}

static CUresult copy(block_of_memory to, block_of_memory from, size_t size,
                     std::optional<CUstream> stream = std::nullopt,
                     const char *name = __builtin_FUNCTION()) {
  const auto body = [&](device &gpu) { gpu.copy(to, from, {size}, stream); };
  return driver_call(body, needs::context, name);
}

template <class T>
static CUresult fill(CUdeviceptr to, T value, size_t count,
                     CUstream stream = nullptr,
                     const char *name = __builtin_FUNCTION()) {
  const auto body = [&](device &gpu) {
    gpu.streams().check(stream);
    require(count <= gpu.global().capacity());
    gpu.allocations().fill(on_device(to), {count * sizeof value}, value,
                           sizeof value);
  };
  return driver_call(body, needs::context, name);
}

extern "C" {

CUresult cuMemAlloc(CUdeviceptr *pointer, size_t size) {
  return driver_call([&](device &gpu) {
    require(pointer != nullptr && size != 0);
    *pointer = reinterpret_cast<CUdeviceptr>(
        gpu.allocations().allocate(size, memory_kind::device));
  });
}

CUresult cuMemAllocManaged(CUdeviceptr *pointer, size_t size, unsigned flags) {
  return driver_call([&](device &gpu) {
    require(pointer != nullptr);
    *pointer = reinterpret_cast<CUdeviceptr>(
        gpu.allocations().allocate_managed(size, flags));
  });
}

CUresult cuMemFree(CUdeviceptr pointer) {
  return driver_call([&](device &gpu) {
    gpu.allocations().release_device(to_pointer(pointer));
  });
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags) {
  return driver_call([&](device &gpu) {
    require(pointer != nullptr);
    *pointer = gpu.allocations().allocate_pinned(size, flags);
  });
}

CUresult cuMemAllocHost(void **pointer, size_t size) {
  return cuMemHostAlloc(pointer, size, 0);
}

CUresult cuMemFreeHost(void *pointer) {
  return driver_call(
      [&](device &gpu) { gpu.allocations().release_pinned(pointer); });
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *size,
                              CUdeviceptr pointer) {
  // To ask about any pointer is no mistake, and gets no message.
  const std::scoped_lock hold(device_lock());
  const region *found =
      device::exists() ? device::get().global().find(pointer) : nullptr;
  if (found == nullptr)
    return CUDA_ERROR_NOT_FOUND;
  if (base != nullptr)
    *base = found->address;
  if (size != nullptr)
    *size = found->size;
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *available, size_t *total) {
  return driver_call([&](device &gpu) {
    result_at(available) = gpu.global().available();
    result_at(total) = gpu.global().capacity();
  });
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return copy(anywhere(to_pointer(to)), anywhere(to_pointer(from)), size);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size,
                       CUstream stream) {
  return copy(anywhere(to_pointer(to)), anywhere(to_pointer(from)), size,
              stream);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
  return copy(on_device(to), anywhere(from), size);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size,
                           CUstream stream) {
  return copy(on_device(to), anywhere(from), size, stream);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) {
  return copy(anywhere(to), on_device(from), size);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size,
                           CUstream stream) {
  return copy(anywhere(to), on_device(from), size, stream);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return copy(on_device(to), on_device(from), size);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size,
                           CUstream stream) {
  return copy(on_device(to), on_device(from), size, stream);
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
  return fill(to, value, count);
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
  return fill(to, value, count);
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
  return fill(to, value, count);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count,
                         CUstream stream) {
  return fill(to, value, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count,
                          CUstream stream) {
  return fill(to, value, count, stream);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  return driver_call([&](device &gpu) {
    result_at(stream) = gpu.streams().create_stream(flags, 0);
  });
}

CUresult cuStreamDestroy(CUstream stream) {
  return driver_call([&](device &gpu) { gpu.streams().destroy(stream); });
}

CUresult cuStreamQuery(CUstream stream) {
  return driver_call([&](device &gpu) { gpu.streams().check(stream); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  const CUresult result = cuStreamQuery(stream);
  return result == CUDA_SUCCESS ? cuCtxSynchronize() : result;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  const CUresult result = cuStreamQuery(stream);
  return result == CUDA_SUCCESS ? cuEventQuery(event) : result;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  return driver_call([&](device &gpu) {
    result_at(event) = gpu.streams().create_event(flags);
  });
}

CUresult cuEventDestroy(CUevent event) {
  return driver_call([&](device &gpu) { gpu.streams().destroy(event); });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return driver_call([&](device &gpu) { gpu.streams().record(event, stream); });
}

CUresult cuEventQuery(CUevent event) {
  return driver_call([&](device &gpu) { gpu.streams().check(event); });
}

CUresult cuEventSynchronize(CUevent event) {
  const CUresult result = cuEventQuery(event);
  return result == CUDA_SUCCESS ? cuCtxSynchronize() : result;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  return driver_call([&](device &gpu) {
    result_at(milliseconds) = gpu.streams().milliseconds_between(start, end);
  });
}
}
