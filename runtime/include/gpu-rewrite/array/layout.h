//===- layout.h - Where the elements of a view are --------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_LAYOUT_H
#define GPU_REWRITE_RUNTIME_ARRAY_LAYOUT_H

#include <gpu-rewrite/array/shape.h>
#include <optional>

namespace gpurw {

/// Python's `start:stop:step`. `{}` leaves an end open, and a negative one
/// counts from the last element.
class range {
public:
  class end {
  public:
    end() = default;
    template <class Index, detail::if_integers<Index> = 0>
    end(Index index) // NOLINT(google-explicit-constructor)
        : index_(static_cast<std::ptrdiff_t>(index)) {}

  private:
    friend class range;
    std::optional<std::ptrdiff_t> index_;
  };

  range() = default;
  range(end start, end stop, std::ptrdiff_t step = 1)
      : start_(start), stop_(stop), step_(step) {
    if (step == 0 || step == std::numeric_limits<std::ptrdiff_t>::min())
      throw error("gpurw: a range has the step " + std::to_string(step));
  }

  struct selection {
    std::ptrdiff_t first;
    std::ptrdiff_t count;
    std::ptrdiff_t step;
  };

  selection select(std::size_t extent) const {
    const auto length = static_cast<std::ptrdiff_t>(extent);
    const std::ptrdiff_t low = step_ < 0 ? -1 : 0;
    const std::ptrdiff_t high = low + length;
    const auto settle = [&](const end &given, std::ptrdiff_t open) {
      const std::ptrdiff_t index = given.index_.value_or(0);
      return given.index_
                 ? std::clamp(index < 0 ? index + length : index, low, high)
                 : open;
    };
    const std::ptrdiff_t first = settle(start_, step_ < 0 ? high : low);
    const std::ptrdiff_t last = settle(stop_, step_ < 0 ? low : high);
    const std::ptrdiff_t distance = step_ < 0 ? first - last : last - first;
    if (distance <= 0)
      return {0, 0, 1};
    const std::ptrdiff_t count = ((distance - 1) / std::abs(step_)) + 1;
    return {first, count, count == 1 ? 1 : step_};
  }

private:
  end start_;
  end stop_;
  std::ptrdiff_t step_ = 1;
};

namespace detail {

/// In elements.
struct layout {
  shape extents{0};
  std::ptrdiff_t strides[max_rank] = {1};

  static layout dense(const shape &extents) {
    layout result{extents, {}};
    std::size_t stride = 1;
    for (std::size_t axis = extents.rank(); axis-- > 0;) {
      result.strides[axis] = static_cast<std::ptrdiff_t>(stride);
      stride *= extents[axis];
    }
    return result;
  }
  static layout scalar() { return {shape(), {}}; }

  void add_axis(std::size_t extent, std::ptrdiff_t stride) {
    extents.push_back(extent);
    strides[extents.rank() - 1] = stride;
  }

  /// Zero along an axis that is stretched.
  std::ptrdiff_t stride_from_end(std::size_t axis) const {
    return extents.from_end(axis) == 1 ? 0 : strides[extents.rank() - 1 - axis];
  }

  /// The step from each element to the next, if there is only one.
  std::optional<std::ptrdiff_t> find_flat_stride() const {
    const std::optional<layout> flat = reshaped(extents.size());
    if (!flat)
      return std::nullopt;
    return extents.size() > 1 ? flat->strides[0] : 1;
  }
  bool is_dense() const { return find_flat_stride() == 1; }

  /// The offsets of the lowest and the highest element.
  std::pair<std::ptrdiff_t, std::ptrdiff_t> find_ends() const {
    std::pair<std::ptrdiff_t, std::ptrdiff_t> ends;
    for (std::size_t axis = 0; axis < extents.rank(); ++axis)
      (strides[axis] < 0 ? ends.first : ends.second) +=
          strides[axis] * (static_cast<std::ptrdiff_t>(extents[axis]) - 1);
    return ends;
  }

  /// Nothing if no strides give the same elements in the same order.
  std::optional<layout> reshaped(const shape &to) const {
    layout result = dense(to);
    if (to.size() <= 1)
      return result;
    // Old axes, merged where needed, of which `left` elements are not dealt
    // out.
    std::size_t next = 0;
    std::size_t left = 1;
    std::ptrdiff_t stride = 0;
    for (std::size_t axis = to.rank(); axis-- > 0;) {
      for (; left % to[axis] != 0; left *= extents.from_end(next++)) {
        if (left == 1)
          stride = stride_from_end(next);
        else if (extents.from_end(next) != 1 &&
                 stride_from_end(next) !=
                     stride * static_cast<std::ptrdiff_t>(left))
          return std::nullopt;
      }
      result.strides[axis] = stride;
      stride *= static_cast<std::ptrdiff_t>(to[axis]);
      left /= to[axis];
    }
    return result;
  }

  layout permuted(const axes &order) const {
    if (order.size() != extents.rank())
      throw error("gpurw: " + std::to_string(order.size()) +
                  " axes are given to permute the shape " + to_string(extents));
    order.to_mask(extents.rank());
    layout result = scalar();
    for (std::size_t index = 0; index < order.size(); ++index) {
      const std::size_t axis = order.get(index, extents.rank());
      result.add_axis(extents[axis], strides[axis]);
    }
    return result;
  }

  layout transposed() const {
    layout result = scalar();
    for (std::size_t axis = extents.rank(); axis-- > 0;)
      result.add_axis(extents[axis], strides[axis]);
    return result;
  }

  layout stretched(const shape &to) const {
    check_stretches(extents, to);
    layout result = scalar();
    for (std::size_t axis = to.rank(); axis-- > 0;)
      result.add_axis(to.from_end(axis), stride_from_end(axis));
    return result;
  }
};

/// Takes an index or a range for each of the first axes.
class slicer {
public:
  explicit slicer(const layout &whole) : whole_(whole) {}

  void take(const range &part) {
    const range::selection chosen = part.select(next_extent());
    offset_ += chosen.first * whole_.strides[axis_];
    part_.add_axis(static_cast<std::size_t>(chosen.count),
                   chosen.step * whole_.strides[axis_++]);
  }
  template <class Index, if_integers<Index> = 0> void take(Index index) {
    // An unsigned index that has wrapped round does not count from the end.
    const auto given = static_cast<std::ptrdiff_t>(index);
    const std::size_t found =
        wrap_index(std::is_unsigned_v<Index> && given < 0
                       ? std::numeric_limits<std::ptrdiff_t>::max()
                       : given,
                   next_extent(), "index");
    offset_ += static_cast<std::ptrdiff_t>(found) * whole_.strides[axis_++];
  }

  const layout &finish() {
    while (axis_ < whole_.extents.rank())
      take(range());
    return part_;
  }
  std::ptrdiff_t offset() const {
    return whole_.extents.size() == 0 ? 0 : offset_;
  }

private:
  std::size_t next_extent() const {
    if (axis_ == whole_.extents.rank())
      throw error("gpurw: too many indices for the shape " +
                  to_string(whole_.extents));
    return whole_.extents[axis_];
  }

  const layout &whole_;
  layout part_ = layout::scalar();
  std::size_t axis_ = 0;
  std::ptrdiff_t offset_ = 0;
};

} // namespace detail
} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_LAYOUT_H
