//===- region.h - Elements in a block, and copies of them -------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_REGION_H
#define GPU_REWRITE_RUNTIME_ARRAY_REGION_H

#include <gpu-rewrite/array/devices.h>
#include <gpu-rewrite/array/layout.h>
#include <numeric>

namespace gpurw::detail {

/// What a view is, without its type. An empty one may lack a block.
struct region {
  block_ref memory;
  char *data = nullptr;
  std::size_t element_size = 1;
  layout order;

  static region make(place at, const shape &extents, std::size_t element_size) {
    block_ref memory =
        allocate(at, checked_product(extents.size(), element_size));
    auto *data = static_cast<char *>(memory->data);
    return {std::move(memory), data, element_size, layout::dense(extents)};
  }

  std::size_t size() const { return order.extents.size(); }
  std::size_t bytes() const { return size() * element_size; }
  place get_place() const {
    return memory.get() != nullptr ? place{memory->where, memory->is_floating}
                                   : default_place(0);
  }

  region with(const layout &other, std::ptrdiff_t offset = 0) const {
    return {memory, data + to_bytes(offset), element_size, other};
  }

  std::ptrdiff_t to_bytes(std::ptrdiff_t elements) const {
    return elements * static_cast<std::ptrdiff_t>(element_size);
  }

  /// Its lowest byte, and the one after its highest.
  std::pair<char *, char *> find_span() const {
    const auto [low, high] = order.find_ends();
    return {data + to_bytes(low), data + to_bytes(high + 1)};
  }
};

/// Whether writing an element of `out` may change another element of `in`.
inline bool interferes(const region &out, const region &in) {
  const auto [out_begin, out_end] = out.find_span();
  const auto [in_begin, in_end] = in.find_span();
  if (!std::less<>()(in_begin, out_end) || !std::less<>()(out_begin, in_end) ||
      !share_memory(*out.memory->where, *in.memory->where))
    return false;
  bool is_same = out.data == in.data && out.element_size == in.element_size;
  std::ptrdiff_t period = 0;
  for (std::size_t axis = 0; axis < max_rank; ++axis) {
    const std::ptrdiff_t first = out.to_bytes(out.order.stride_from_end(axis));
    const std::ptrdiff_t second = in.to_bytes(in.order.stride_from_end(axis));
    is_same &= first == second;
    if (first != 0 || second != 0)
      period = std::gcd(period, std::gcd(first, second));
  }
  if (is_same || period == 0)
    return !is_same;
  // Views that interleave, such as two columns, share no byte.
  const std::ptrdiff_t gap =
      (((in.data - out.data) % period) + period) % period;
  return gap < out.to_bytes(1) || period - gap < in.to_bytes(1);
}

inline void note_use(block &memory, queue &on, bool writes) {
  if (!on.is_immediate())
    memory.work.note(on, on.take_ticket(), writes);
}

/// Copies between `memory` and the host's own, and waits.
inline void transfer(block &memory, void *to, const void *from,
                     std::size_t bytes, copy_kind kind) {
  const bool writes = kind == copy_kind::upload;
  if (memory.where->uses_host_memory()) {
    memory.work.admit(nullptr, writes);
    std::memcpy(to, from, bytes);
    return;
  }
  queue &on = current_queue(*memory.where);
  memory.work.admit(&on, writes);
  on.stream().copy(to, from, bytes, kind);
  on.synchronize();
}

inline void copy_on(device &where, block &target, void *to, block &source,
                    const void *from, std::size_t bytes, copy_kind kind) {
  queue &on = current_queue(where);
  source.work.admit(&on, /*writes=*/false);
  target.work.admit(&on, /*writes=*/true);
  on.stream().copy(to, from, bytes, kind);
  note_use(source, on, /*writes=*/false);
  note_use(target, on, /*writes=*/true);
}

/// Waits only if the blocks are on different devices.
inline void copy_bytes(block &target, void *to, block &source, const void *from,
                       std::size_t bytes) {
  if (share_memory(*target.where, *source.where)) {
    copy_on(*target.where, target, to, source, from, bytes, copy_kind::within);
  } else if (source.where->uses_host_memory()) {
    source.work.admit(nullptr, /*writes=*/false);
    transfer(target, to, from, bytes, copy_kind::upload);
  } else if (target.where->uses_host_memory()) {
    target.work.admit(nullptr, /*writes=*/true);
    transfer(source, to, from, bytes, copy_kind::download);
  } else {
    std::vector<char> between(bytes);
    transfer(source, between.data(), from, bytes, copy_kind::download);
    transfer(target, to, between.data(), bytes, copy_kind::upload);
  }
}

/// Both are dense, and equally long.
inline void copy_dense(const region &to, const region &from) {
  if (to.size() > 0 && to.memory.get() != from.memory.get())
    copy_bytes(*to.memory, to.data, *from.memory, from.data, to.bytes());
}

/// Repeats one element through a new dense region, without a kernel.
inline void fill_dense(const region &to, const void *value) {
  if (to.size() == 0)
    return;
  transfer(*to.memory, to.data, value, to.element_size, copy_kind::upload);
  // On the host, a source that stays in the cache is faster than a longer one.
  const std::size_t longest =
      to.memory->where->uses_host_memory() ? to.element_size << 15 : to.bytes();
  for (std::size_t done = to.element_size; done < to.bytes();) {
    const std::size_t more = std::min({done, to.bytes() - done, longest});
    copy_bytes(*to.memory, to.data + done, *to.memory, to.data, more);
    done += more;
  }
}

} // namespace gpurw::detail

#endif // GPU_REWRITE_RUNTIME_ARRAY_REGION_H
