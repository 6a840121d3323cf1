//===- shape.h - Extents, axes and NumPy's rules for them -------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_SHAPE_H
#define GPU_REWRITE_RUNTIME_ARRAY_SHAPE_H

#include <algorithm>
#include <gpu-rewrite/device.h>
#include <limits>
#include <type_traits>

namespace gpurw {

inline constexpr std::size_t max_rank = 6;

namespace detail {

template <class... Types>
using if_integers = std::enable_if_t<(std::is_integral_v<Types> && ...), int>;

/// Counts a negative `index` from the end. Throws unless it is then in range.
inline std::size_t wrap_index(std::ptrdiff_t index, std::size_t count,
                              const char *what) {
  const std::size_t found =
      static_cast<std::size_t>(index) + (index < 0 ? count : 0);
  if (found >= count)
    throw error("gpurw: " + std::string(what) + " " + std::to_string(index) +
                " is out of range; there are " + std::to_string(count));
  return found;
}

inline std::size_t checked_product(std::size_t a, std::size_t b) {
  constexpr auto most =
      static_cast<std::size_t>(std::numeric_limits<std::ptrdiff_t>::max());
  if ((a | b) >> (4 * sizeof a - 1) != 0 && b != 0 && a > most / b)
    throw error("gpurw: " + std::to_string(a) + " times " + std::to_string(b) +
                " is more than can be addressed");
  return a * b;
}

} // namespace detail

/// The extents of an array, slowest axis first. With none it has one element.
class shape {
public:
  shape() = default;
  template <class... Extents, detail::if_integers<Extents...> = 0>
  shape(Extents... extents) { // NOLINT(google-explicit-constructor)
    static_assert(sizeof...(Extents) <= max_rank, "at most six axes");
    (push_back(extents), ...);
  }

  std::size_t rank() const { return rank_; }
  std::size_t size() const { return size_; }
  std::size_t operator[](std::size_t axis) const { return extents_[axis]; }
  const std::size_t *begin() const { return extents_; }
  const std::size_t *end() const { return extents_ + rank_; }

  /// Axis 0 is the last one here, and axes past the first have extent 1.
  std::size_t from_end(std::size_t axis) const {
    return axis < rank_ ? extents_[rank_ - 1 - axis] : 1;
  }

  template <class Extent> void push_back(Extent extent) {
    if constexpr (std::is_signed_v<Extent>)
      if (extent < 0)
        throw error("gpurw: an extent is " + std::to_string(extent));
    if (rank_ == max_rank)
      throw error("gpurw: an array has at most six axes");
    const auto count = static_cast<std::size_t>(extent);
    // An empty array's strides must not overflow either.
    span_ = detail::checked_product(span_, std::max<std::size_t>(count, 1));
    size_ *= count;
    extents_[rank_++] = count;
  }

  friend bool operator==(const shape &a, const shape &b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }
  friend bool operator!=(const shape &a, const shape &b) { return !(a == b); }

  /// Such as "(2, 3)".
  friend std::string to_string(const shape &extents) {
    std::string text;
    for (const std::size_t extent : extents)
      text += (text.empty() ? "" : ", ") + std::to_string(extent);
    return "(" + text + ")";
  }

private:
  std::size_t extents_[max_rank] = {};
  std::size_t rank_ = 0;
  std::size_t size_ = 1;
  std::size_t span_ = 1;
};

/// A shape in which one extent may be -1, for whatever gives the right size.
class open_shape {
public:
  // NOLINTBEGIN(google-explicit-constructor)
  open_shape(const shape &extents) : known_(extents) {}
  template <class... Extents, detail::if_integers<Extents...> = 0>
  open_shape(Extents... extents) {
    (add(extents), ...);
  }
  // NOLINTEND(google-explicit-constructor)

  shape close(std::size_t size) const {
    shape closed;
    for (std::size_t axis = 0; axis < known_.rank(); ++axis)
      closed.push_back(axis == open_
                           ? size / std::max<std::size_t>(known_.size(), 1)
                           : known_[axis]);
    return closed;
  }

private:
  template <class Extent> void add(Extent extent) {
    if constexpr (std::is_signed_v<Extent>) {
      if (extent == -1 && open_ == max_rank) {
        open_ = known_.rank();
        extent = 1;
      }
    }
    known_.push_back(extent);
  }

  shape known_;
  std::size_t open_ = max_rank;
};

/// A list of axes. Negative ones count from the end.
class axes {
public:
  template <class... Axes, detail::if_integers<Axes...> = 0>
  axes(Axes... each) // NOLINT(google-explicit-constructor)
      : list_{static_cast<std::ptrdiff_t>(each)...}, count_(sizeof...(Axes)) {}

  /// A reduction leaves these axes in its result, with extent 1.
  axes kept() const {
    axes copy = *this;
    copy.are_kept_ = true;
    return copy;
  }
  bool are_kept() const { return are_kept_; }

  std::size_t size() const { return count_; }
  std::size_t get(std::size_t index, std::size_t rank) const {
    return detail::wrap_index(list_[index], rank, "axis");
  }

  /// Has a bit for each axis, counted from the end.
  unsigned to_mask(std::size_t rank) const {
    unsigned mask = 0;
    for (std::size_t index = 0; index < count_; ++index) {
      const unsigned bit = 1U << (rank - 1 - get(index, rank));
      if ((mask & bit) != 0)
        throw error("gpurw: axis " + std::to_string(list_[index]) +
                    " is given twice");
      mask |= bit;
    }
    return mask;
  }

private:
  std::ptrdiff_t list_[max_rank];
  std::size_t count_;
  bool are_kept_ = false;
};

namespace detail {

/// Lines the shapes up at their ends, and stretches each extent of 1.
inline shape broadcast(const shape &a, const shape &b) {
  if (b.rank() == 0 || a == b)
    return a;
  shape both;
  for (std::size_t axis = std::max(a.rank(), b.rank()); axis-- > 0;) {
    const std::size_t first = a.from_end(axis);
    const std::size_t second = b.from_end(axis);
    if (first != second && first != 1 && second != 1)
      throw error("gpurw: the shapes " + to_string(a) + " and " + to_string(b) +
                  " do not broadcast together");
    both.push_back(first == 1 ? second : first);
  }
  return both;
}

inline void check_stretches(const shape &from, const shape &to) {
  for (std::size_t axis = 0; axis < from.rank(); ++axis)
    if (from.from_end(axis) != 1 && from.from_end(axis) != to.from_end(axis))
      throw error("gpurw: the shape " + to_string(from) +
                  " does not broadcast to " + to_string(to));
}

} // namespace detail
} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_SHAPE_H
