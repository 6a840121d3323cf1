//===- item.h - What a launched function is given ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_ITEM_H
#define GPU_REWRITE_RUNTIME_ARRAY_ITEM_H

#include <gpu-rewrite/array/kernel.h>
#include <gpu-rewrite/array/shape.h>

namespace gpurw {

/// One point of a launch's range. `item<1>` takes a range of any rank as a
/// line.
template <std::size_t Rank> class item {
public:
  std::ptrdiff_t operator[](std::size_t axis) const { return index_[axis]; }
  std::ptrdiff_t extent(std::size_t axis) const { return extents_[axis]; }
  /// In row-major order.
  std::ptrdiff_t linear() const { return linear_; }

  /// So that a function may take a plain index.
  template <class Index,
            std::enable_if_t<Rank == 1 && std::is_integral_v<Index> &&
                                 !std::is_same_v<Index, bool>,
                             int> = 0>
  operator Index() const { // NOLINT(google-explicit-constructor)
    return static_cast<Index>(linear_);
  }

  // For the library itself.
  std::ptrdiff_t index_[Rank];
  std::ptrdiff_t extents_[Rank];
  std::ptrdiff_t linear_;
};

/// An item that knows its group. A group at the range's edge is cut short: no
/// item lies outside the range.
template <std::size_t Rank> class group_item : public item<Rank> {
public:
  /// Its place in the group, which has `local_extent` items along each axis.
  std::ptrdiff_t local(std::size_t axis) const { return local_[axis]; }
  std::ptrdiff_t local_extent(std::size_t axis) const {
    return local_extents_[axis];
  }
  std::ptrdiff_t local_linear() const { return local_linear_; }
  std::ptrdiff_t local_size() const { return local_size_; }

  /// The group's place among the groups.
  std::ptrdiff_t group(std::size_t axis) const { return group_[axis]; }
  std::ptrdiff_t group_linear() const { return group_linear_; }

  /// Waits until each item of the group is here or has returned. What they
  /// wrote before can then be read.
  void barrier() const { detail::group_barrier(); }

  // For the library itself.
  std::ptrdiff_t local_[Rank];
  std::ptrdiff_t local_extents_[Rank];
  std::ptrdiff_t group_[Rank];
  std::ptrdiff_t local_linear_;
  std::ptrdiff_t local_size_;
  std::ptrdiff_t group_linear_;
};

/// An array, a view or shared memory, inside a kernel. Indices are not checked
/// against the extents.
template <class T> class span {
public:
  /// In row-major order.
  T &operator[](std::ptrdiff_t index) const {
    if (!is_flat_)
      throw error("a strided view of several axes takes one index for each");
    return data_[index * flat_stride_];
  }

  template <class... Indices, detail::if_integers<Indices...> = 0>
  T &operator()(Indices... indices) const {
    return find(std::index_sequence_for<Indices...>(), indices...);
  }
  template <std::size_t Rank> T &operator()(const item<Rank> &at) const {
    return find_item(std::make_index_sequence<Rank>(), at);
  }

  std::size_t rank() const { return rank_; }
  std::ptrdiff_t extent(std::size_t axis) const { return extents_[axis]; }
  std::ptrdiff_t stride(std::size_t axis) const { return strides_[axis]; }
  std::ptrdiff_t size() const { return size_; }
  T *data() const { return data_; }

  template <class Same = T, std::enable_if_t<!std::is_const_v<Same>, int> = 0>
  operator span<const Same>() const { // NOLINT(google-explicit-constructor)
    return at<const T>(data_, std::make_index_sequence<max_rank>());
  }

  // The rest is for the library itself.

  template <class Other, std::size_t... Axis>
  span<Other> at(Other *data, std::index_sequence<Axis...>) const {
    return {data,    {extents_[Axis]...}, {strides_[Axis]...},
            size_,   flat_stride_,        rank_,
            is_flat_};
  }

  T *data_;
  std::ptrdiff_t extents_[max_rank];
  std::ptrdiff_t strides_[max_rank];
  std::ptrdiff_t size_;
  std::ptrdiff_t flat_stride_;
  std::uint32_t rank_;
  bool is_flat_;

private:
  template <std::size_t... Axis, class... Indices>
  T &find(std::index_sequence<Axis...>, Indices... indices) const {
    if (rank_ != sizeof...(Axis))
      throw error("the number of indices is not the array's rank");
    return data_[(0 + ... +
                  (static_cast<std::ptrdiff_t>(indices) * strides_[Axis]))];
  }
  template <std::size_t... Axis>
  T &find_item(std::index_sequence<Axis...> all,
               const item<sizeof...(Axis)> &at) const {
    if constexpr (sizeof...(Axis) == 1)
      return (*this)[at.linear()];
    else
      return find(all, at[Axis]...);
  }
};

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_ITEM_H
