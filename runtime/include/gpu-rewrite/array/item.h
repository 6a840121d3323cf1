//===- item.h - What a launched function is given ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_ITEM_H
#define GPU_REWRITE_RUNTIME_ARRAY_ITEM_H

#include <gpu-rewrite/array/kernel.h>
#include <gpu-rewrite/array/shape.h>

namespace gpurw {
namespace detail {

/// Those from `local` on are set only in a group.
template <std::size_t Rank> struct coordinates {
  std::ptrdiff_t index[Rank];
  std::ptrdiff_t extents[Rank];
  std::ptrdiff_t linear;
  std::ptrdiff_t local[Rank];
  std::ptrdiff_t local_extents[Rank];
  std::ptrdiff_t local_linear;
  std::ptrdiff_t local_size;
  std::ptrdiff_t group[Rank];
  std::ptrdiff_t group_linear;
};

struct span_layout {
  std::ptrdiff_t extents[max_rank];
  std::ptrdiff_t strides[max_rank];
  std::ptrdiff_t size;
  std::ptrdiff_t flat_stride;
  std::uint32_t rank;
  bool is_flat;
};

} // namespace detail

/// One point of a launch's range. `item<1>` takes a range of any rank as a
/// line.
template <std::size_t Rank> class item {
public:
  std::ptrdiff_t operator[](std::size_t axis) const { return at_.index[axis]; }
  std::ptrdiff_t extent(std::size_t axis) const { return at_.extents[axis]; }
  /// In row-major order.
  std::ptrdiff_t linear() const { return at_.linear; }

  /// So that a function may take a plain index.
  template <class Index,
            std::enable_if_t<Rank == 1 && std::is_integral_v<Index> &&
                                 !std::is_same_v<Index, bool>,
                             int> = 0>
  operator Index() const { // NOLINT(google-explicit-constructor)
    return static_cast<Index>(at_.linear);
  }

  explicit item(const detail::coordinates<Rank> &place) : at_(place) {}

protected:
  const detail::coordinates<Rank> &at() const { return at_; }

private:
  detail::coordinates<Rank> at_;
};

/// An item that knows its group. A group at the range's edge is cut short: no
/// item lies outside the range.
template <std::size_t Rank> class group_item : public item<Rank> {
public:
  /// Its place in the group, which has `local_extent` items along each axis.
  std::ptrdiff_t local(std::size_t axis) const {
    return this->at().local[axis];
  }
  std::ptrdiff_t local_extent(std::size_t axis) const {
    return this->at().local_extents[axis];
  }
  std::ptrdiff_t local_linear() const { return this->at().local_linear; }
  std::ptrdiff_t local_size() const { return this->at().local_size; }

  /// The group's place among the groups.
  std::ptrdiff_t group(std::size_t axis) const {
    return this->at().group[axis];
  }
  std::ptrdiff_t group_linear() const { return this->at().group_linear; }

  /// Waits until each item of the group is here or has returned. What they
  /// wrote before can then be read.
  void barrier() const { detail::group_barrier(); }

  using item<Rank>::item;
};

/// An array, a view or shared memory, inside a kernel. Indices are not checked
/// against the extents.
template <class T> class span {
public:
  /// In row-major order.
  T &operator[](std::ptrdiff_t index) const {
    if (!order_.is_flat)
      throw error("a strided view of several axes takes one index for each");
    return data_[index * order_.flat_stride];
  }

  template <class... Indices, detail::if_integers<Indices...> = 0>
  T &operator()(Indices... indices) const {
    return find(std::index_sequence_for<Indices...>(), indices...);
  }
  template <std::size_t Rank> T &operator()(const item<Rank> &at) const {
    return find_item(std::make_index_sequence<Rank>(), at);
  }

  std::size_t rank() const { return order_.rank; }
  std::ptrdiff_t extent(std::size_t axis) const { return order_.extents[axis]; }
  std::ptrdiff_t stride(std::size_t axis) const { return order_.strides[axis]; }
  std::ptrdiff_t size() const { return order_.size; }
  T *data() const { return data_; }

  template <class Same = T, std::enable_if_t<!std::is_const_v<Same>, int> = 0>
  operator span<const Same>() const { // NOLINT(google-explicit-constructor)
    return {data_, order_};
  }

  span(T *first, const detail::span_layout &order)
      : data_(first), order_(order) {}

private:
  template <std::size_t... Axis, class... Indices>
  T &find(std::index_sequence<Axis...>, Indices... indices) const {
    if (order_.rank != sizeof...(Axis))
      throw error("the number of indices is not the array's rank");
    return data_[(
        0 + ... +
        (static_cast<std::ptrdiff_t>(indices) * order_.strides[Axis]))];
  }
  template <std::size_t... Axis>
  T &find_item(std::index_sequence<Axis...> all,
               const item<sizeof...(Axis)> &at) const {
    if constexpr (sizeof...(Axis) == 1)
      return (*this)[at.linear()];
    else
      return find(all, at[Axis]...);
  }

  T *data_;
  detail::span_layout order_;
};

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_ITEM_H
