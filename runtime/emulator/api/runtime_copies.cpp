//===- runtime_copies.cpp - Copies and fills ------------------------------===//

#include "runtime.h"

using namespace gpurw::emulator;

namespace {

using on_stream = std::optional<cudaStream_t>;

void copy(device &gpu, block_of_memory to, block_of_memory from, shape size,
          cudaMemcpyKind kind, on_stream stream) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault,
          status::invalid_copy_direction);
  to.is_on_device =
      kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  from.is_on_device =
      kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  gpu.copy(to, from, size, stream);
}

cudaError_t copy_rows(void *to, size_t to_pitch, const void *from,
                      size_t from_pitch, shape size, cudaMemcpyKind kind,
                      on_stream stream,
                      const char *name = __builtin_FUNCTION()) {
  const auto body = [&](device &gpu) {
    require(size.width <= to_pitch && size.width <= from_pitch,
            status::invalid_pitch);
    copy(gpu, {to, false, to_pitch}, {from, false, from_pitch}, size, kind,
         stream);
  };
  return runtime_call(body, needs::context, name);
}

block_of_memory find_box(cudaPitchedPtr whole, cudaPos corner,
                         cudaExtent size) {
  require(size.width <= whole.pitch, status::invalid_pitch);
  require(corner.x <= whole.pitch - size.width &&
          (size.depth <= 1 || corner.y + size.height <= whole.ysize));
  const size_t slice = whole.pitch * whole.ysize;
  return {static_cast<const char *>(whole.ptr) + (corner.z * slice) +
              (corner.y * whole.pitch) + corner.x,
          true, whole.pitch, slice};
}

cudaError_t copy_box(const cudaMemcpy3DParms *given, on_stream stream,
                     const char *name = __builtin_FUNCTION()) {
  const auto body = [&](device &gpu) {
    require(given != nullptr && given->srcArray == nullptr &&
            given->dstArray == nullptr);
    const cudaExtent size = given->extent;
    copy(gpu, find_box(given->dstPtr, given->dstPos, size),
         find_box(given->srcPtr, given->srcPos, size),
         {size.width, size.height, size.depth}, given->kind, stream);
  };
  return runtime_call(body, needs::context, name);
}

/// `natural` is the direction that the call's name implies.
cudaError_t copy_symbol(const void *variable, size_t offset, const void *other,
                        size_t size, cudaMemcpyKind kind,
                        cudaMemcpyKind natural, on_stream stream,
                        const char *name = __builtin_FUNCTION()) {
  const auto body = [&](device &gpu) {
    const region &place = find_symbol(variable);
    require(kind == natural || kind == cudaMemcpyDeviceToDevice ||
                kind == cudaMemcpyDefault,
            status::invalid_copy_direction);
    if (!place.holds(place.address + offset, size))
      throw failure(
          status::invalid_value,
          "a copy of " + std::to_string(size) + " bytes is out of bounds: " +
              describe_overrun(offset, place.size, "'" + place.name + "'"));
    block_of_memory to{std::bit_cast<void *>(place.address + offset), true};
    block_of_memory from{other, false};
    if (natural == cudaMemcpyDeviceToHost)
      std::swap(to, from);
    copy(gpu, to, from, {size}, kind, stream);
  };
  return runtime_call(body, needs::context, name);
}

cudaError_t fill_box(cudaPitchedPtr to, int value, cudaExtent size,
                     cudaStream_t stream,
                     const char *name = __builtin_FUNCTION()) {
  const auto body = [&](device &gpu) {
    gpu.streams().check(stream);
    require(size.width <= to.pitch);
    gpu.allocations().fill(find_box(to, {}, size),
                           {size.width, size.height, size.depth}, value);
  };
  return runtime_call(body, needs::context, name);
}

cudaError_t check_peers(int first, int second) {
  return runtime_call([&](device &) { check_ordinal(first | second); });
}

} // namespace

extern "C" {

cudaError_t cudaMemcpy(void *to, const void *from, size_t size,
                       cudaMemcpyKind kind) {
  return copy_rows(to, size, from, size, {size}, kind, std::nullopt);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size,
                            cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(to, size, from, size, {size}, kind, stream);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from,
                         size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return copy_rows(to, to_pitch, from, from_pitch, {width, height}, kind,
                   std::nullopt);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from,
                              size_t from_pitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(to, to_pitch, from, from_pitch, {width, height}, kind,
                   stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *given) {
  return copy_box(given, std::nullopt);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *given,
                              cudaStream_t stream) {
  return copy_box(given, stream);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from,
                                int from_device, size_t size,
                                cudaStream_t stream) {
  const cudaError_t result = check_peers(to_device, from_device);
  return result == cudaSuccess ? copy_rows(to, size, from, size, {size},
                                           cudaMemcpyDeviceToDevice, stream)
                               : result;
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from,
                           int from_device, size_t size) {
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, size, nullptr);
}

cudaError_t cudaMemcpyToSymbol(const void *variable, const void *from,
                               size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  return copy_symbol(variable, offset, from, size, kind, cudaMemcpyHostToDevice,
                     std::nullopt);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *variable, const void *from,
                                    size_t size, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(variable, offset, from, size, kind, cudaMemcpyHostToDevice,
                     stream);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *variable, size_t size,
                                 size_t offset, cudaMemcpyKind kind) {
  return copy_symbol(variable, offset, to, size, kind, cudaMemcpyDeviceToHost,
                     std::nullopt);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *variable,
                                      size_t size, size_t offset,
                                      cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return copy_symbol(variable, offset, to, size, kind, cudaMemcpyDeviceToHost,
                     stream);
}

cudaError_t cudaMemset(void *to, int value, size_t size) {
  return fill_box({to, size, size, 1}, value, {size, 1, 1}, nullptr);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size,
                            cudaStream_t stream) {
  return fill_box({to, size, size, 1}, value, {size, 1, 1}, stream);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width,
                         size_t height) {
  return fill_box({to, pitch, width, height}, value, {width, height, 1},
                  nullptr);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width,
                              size_t height, cudaStream_t stream) {
  return fill_box({to, pitch, width, height}, value, {width, height, 1},
                  stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent size) {
  return fill_box(to, value, size, nullptr);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent size,
                              cudaStream_t stream) {
  return fill_box(to, value, size, stream);
}
}
