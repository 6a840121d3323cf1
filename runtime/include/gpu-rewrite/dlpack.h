//===- dlpack.h - Exchanges arrays with other libraries ---------*- C++ -*-===//
//
// Needs DLPack's own header, 0.6 or later, on the include path. No element is
// copied.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_DLPACK_H
#define GPU_REWRITE_RUNTIME_DLPACK_H

#include <dlpack/dlpack.h>
#include <gpu-rewrite/array.h>

namespace gpurw {
namespace detail {

template <class T> constexpr DLDataType to_dlpack_type() {
  static_assert(is_number<T>, "DLPack holds numbers, and no structs");
  // Headers before 0.8 have no name for it.
  constexpr int bool_code = 6;
  constexpr int code = std::is_same_v<T, bool>       ? bool_code
                       : is_complex<T>               ? kDLComplex
                       : std::is_floating_point_v<T> ? kDLFloat
                       : std::is_signed_v<T>         ? kDLInt
                                                     : kDLUInt;
  return {code, 8 * sizeof(T), 1};
}

inline std::string describe_dlpack_type(const DLDataType &type) {
  return "code " + std::to_string(type.code) + " with " +
         std::to_string(type.lanes) + " x " + std::to_string(type.bits) +
         " bits";
}

inline device &find_dlpack_device(const DLDevice &given) {
  if (given.device_type == kDLCPU || given.device_type == kDLCUDAHost)
    return get_device("cpu");
  // Where the emulator is in use, CUDA's pointers are its own.
  device *found = nullptr;
  for (device *each : devices())
    if ((given.device_type == kDLCUDA || given.device_type == kDLCUDAManaged) &&
        !each->uses_host_memory() && each->index() == given.device_id)
      found = each;
  if (found == nullptr)
    throw error("gpurw: this program lacks the tensor's device, number " +
                std::to_string(given.device_id) + " of DLPack's type " +
                std::to_string(given.device_type));
  return *found;
}

template <class Managed> struct exported {
  // `to_dlpack` sets the device.
  Managed tensor{}; // NOLINT(bugprone-invalid-enum-default-initialization)
  block_ref memory;
  std::int64_t extents[max_rank] = {};
  std::int64_t strides[max_rank] = {};
};

template <class Managed, class T> Managed *to_dlpack(const view<T> &source) {
  auto made = std::make_unique<exported<Managed>>();
  made->memory = source.elements().memory;
  std::copy(source.shape().begin(), source.shape().end(), made->extents);
  std::copy_n(source.elements().order.strides, max_rank, made->strides);
  const device &where = source.get_device();
  DLTensor &tensor = made->tensor.dl_tensor;
  // The other library may write, whatever this view may do.
  tensor.data = view<std::remove_const_t<T>>(source.elements()).data();
  tensor.device = {where.uses_host_memory() ? kDLCPU : kDLCUDA, where.index()};
  tensor.ndim = static_cast<int>(source.rank());
  tensor.dtype = to_dlpack_type<std::remove_const_t<T>>();
  tensor.shape = made->extents;
  tensor.strides = made->strides;
  made->tensor.manager_ctx = made.get();
  made->tensor.deleter = [](Managed *self) {
    delete static_cast<exported<Managed> *>(self->manager_ctx);
  };
  return &made.release()->tensor;
}

template <class T, class Managed> view<T> from_dlpack(Managed *managed) {
  if (managed == nullptr)
    throw error("gpurw: the DLPack tensor is null");
  const DLTensor &tensor = managed->dl_tensor;
  const std::string wanted =
      describe_dlpack_type(to_dlpack_type<std::remove_const_t<T>>());
  if (describe_dlpack_type(tensor.dtype) != wanted)
    throw error("gpurw: the tensor's type is " +
                describe_dlpack_type(tensor.dtype) + ", and not " + wanted);
  shape extents;
  for (int axis = 0; axis < tensor.ndim; ++axis)
    extents.push_back(tensor.shape[axis]);
  layout order = layout::dense(extents);
  if (tensor.strides != nullptr)
    std::copy_n(tensor.strides, extents.rank(), order.strides);
  return wrap_layout(reinterpret_cast<T *>(static_cast<char *>(tensor.data) +
                                           tensor.byte_offset),
                     order, find_dlpack_device(tensor.device), [managed] {
                       if (managed->deleter != nullptr)
                         managed->deleter(managed);
                     });
}

} // namespace detail

/// Waits for the work on `source`. Its memory lasts until the tensor's deleter
/// is called.
template <class Source> DLManagedTensor *to_dlpack(Source &&source) {
  return detail::to_dlpack<DLManagedTensor>(view(source));
}

/// Takes the tensor over, unless it throws. The other library's work on it must
/// be done, or be on CUDA's default stream while ours is too.
template <class T> view<T> from_dlpack(DLManagedTensor *tensor) {
  return detail::from_dlpack<T>(tensor);
}

#ifdef DLPACK_MAJOR_VERSION

/// The same for DLPack 1, which can mark a tensor as read-only.
template <class Source>
DLManagedTensorVersioned *to_dlpack_versioned(Source &&source) {
  const view elements(source);
  auto *tensor = detail::to_dlpack<DLManagedTensorVersioned>(elements);
  tensor->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  if (std::is_const_v<std::remove_pointer_t<decltype(elements.data())>>)
    tensor->flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  return tensor;
}

template <class T> view<T> from_dlpack(DLManagedTensorVersioned *tensor) {
  if (tensor != nullptr && tensor->version.major != DLPACK_MAJOR_VERSION)
    throw error("gpurw: the tensor is of DLPack " +
                std::to_string(tensor->version.major));
  if (tensor != nullptr && !std::is_const_v<T> &&
      (tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0)
    throw error("gpurw: the tensor is read-only; ask for const elements");
  return detail::from_dlpack<T>(tensor);
}

#endif

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_DLPACK_H
