//===- host_copy.h - A download that does not wait --------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_HOST_COPY_H
#define GPU_REWRITE_RUNTIME_ARRAY_HOST_COPY_H

#include <gpu-rewrite/array/dense.h>
#include <gpu-rewrite/array/stream.h>

namespace gpurw {

/// Elements on their way to the host. It keeps its memory from one download to
/// the next.
template <class T> class host_copy {
public:
  /// Copies `source`, as it is after the work given so far, on this thread's
  /// stream. Work that then writes `source` waits for the copy.
  void start(const array<T> &source) { start_dense(source.elements()); }
  /// `source` must be contiguous.
  void start(const view<const T> &source) {
    if (!source.is_contiguous())
      throw error("gpurw: a host_copy takes a contiguous view; copy this one "
                  "into an array first");
    start_dense(source.elements());
  }

  bool is_done() const { return arrival_.is_done(); }
  const gpurw::shape &shape() const { return shape_; }
  std::size_t size() const { return shape_.size(); }

  /// Waits, and returns the elements in row-major order. They last until the
  /// next `start`.
  const T *wait() const {
    arrival_.synchronize();
    return size() > 0 ? static_cast<const T *>(memory_->data) : nullptr;
  }

  host_copy() = default;
  host_copy(host_copy &&other) noexcept { *this = std::move(other); }
  host_copy &operator=(host_copy &&other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(shape_, other.shape_);
    std::swap(arrival_, other.arrival_);
    return *this;
  }
  ~host_copy() = default;

private:
  void start_dense(const detail::region &source) {
    shape_ = 0;
    if (source.size() > 0) {
      device &where = *source.memory->where;
      if (memory_.get() == nullptr || memory_->where != &where ||
          memory_->capacity < source.bytes())
        memory_ = detail::allocate({&where, false}, source.bytes(),
                                   memory_kind::pinned);
      detail::copy_on(where, *memory_, memory_->data, *source.memory,
                      source.data, source.bytes(), copy_kind::download);
      arrival_.record(where);
    }
    shape_ = source.order.extents;
  }

  detail::block_ref memory_;
  gpurw::shape shape_{0};
  event arrival_;
};

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_HOST_COPY_H
