//===- grid.h - From a work-item to each array's element --------*- C++ -*-===//
//
// Ranks and strides are data, so one kernel serves every shape. The host merges
// the loops that all arrays walk as one, and dense arrays are left with a
// single row.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_GRID_H
#define GPU_REWRITE_RUNTIME_ARRAY_GRID_H

#include <gpu-rewrite/array/layout.h>
#include <utility>

namespace gpurw::detail {

/// One for each axis, and one for the pieces of an axis that is cut up.
inline constexpr std::size_t max_loops = max_rank + 1;

/// How far one array's element moves, for each loop and for each step of an
/// item's own loop. At first, loop 0 is the last axis.
struct steps {
  std::ptrdiff_t origin;
  std::ptrdiff_t along;
  std::ptrdiff_t by[max_loops];

  static steps of(const layout &order) {
    steps found{};
    for (std::size_t axis = 0; axis < order.extents.rank(); ++axis)
      found.by[axis] = order.stride_from_end(axis);
    return found;
  }
};

/// The host's side of a grid.
struct loop_nest {
  std::size_t *extents;
  steps *arrays;
  std::size_t array_count;

  void set_extents(const shape &to) const {
    for (std::size_t loop = 0; loop < max_loops; ++loop)
      extents[loop] = to.from_end(loop);
  }

  /// Makes `outer` a part of `inner`, if every array allows it.
  bool merge(std::size_t inner, std::size_t outer) const {
    const auto length = static_cast<std::ptrdiff_t>(extents[inner]);
    for (std::size_t each = 0; each < array_count; ++each)
      if (arrays[each].by[outer] != arrays[each].by[inner] * length)
        return false;
    extents[inner] *= std::exchange(extents[outer], 1);
    return true;
  }

  void swap(std::size_t a, std::size_t b) const {
    std::swap(extents[a], extents[b]);
    for (std::size_t each = 0; a != b && each < array_count; ++each)
      std::swap(arrays[each].by[a], arrays[each].by[b]);
  }

  /// How far a step of `loop` moves all arrays together.
  std::size_t measure(std::size_t loop) const {
    std::size_t distance = 0;
    for (std::size_t each = 0; each < array_count; ++each)
      distance += static_cast<std::size_t>(std::abs(arrays[each].by[loop]));
    return distance;
  }

  /// Puts the loop with the shortest steps first, for the columns. Returns the
  /// number of rows.
  std::size_t arrange(const device_info &target) const {
    std::size_t count = 0;
    for (std::size_t loop = 0; loop < max_loops; ++loop) {
      if (extents[loop] == 1)
        continue;
      swap(count, loop);
      for (std::size_t at = count++; at > 0 && measure(at) < measure(at - 1);
           --at)
        swap(at, at - 1);
    }
    std::size_t last = 0;
    for (std::size_t loop = 1; loop < count; ++loop)
      if (!merge(last, loop))
        swap(++last, loop);
    // A CPU's vectors do not reach from one row into the next.
    if (target.uses_host_memory && extents[0] < 16)
      swap(0, static_cast<std::size_t>(
                  std::max_element(extents, extents + max_loops) - extents));
    std::size_t rows = 1;
    for (std::size_t loop = 1; loop <= last; ++loop)
      rows *= extents[loop];
    return rows;
  }
};

template <class Indices> struct indexed_grid;

/// Packs take the place of loops over the arrays, so that the offsets are plain
/// values by the time that the compiler's analyses see them. Most launches have
/// one row, and would not repay a guard for 32-bit offsets.
// gpu-rewrite: keep
template <std::size_t... Each>
struct indexed_grid<std::index_sequence<Each...>> {
  struct offsets {
    std::ptrdiff_t of[sizeof...(Each)];
  };

  loop_nest nest() { return {extents, arrays, sizeof...(Each)}; }

  offsets find_row(std::size_t row) const {
    offsets at{{arrays[Each].origin...}};
    for (std::size_t loop = 1; row != 0; ++loop) {
      const std::size_t rest = row < extents[loop] ? 0 : row / extents[loop];
      const auto index =
          static_cast<std::ptrdiff_t>(row - (rest * extents[loop]));
      ((at.of[Each] += index * arrays[Each].by[loop]), ...);
      row = rest;
    }
    return at;
  }

  offsets find_column(const offsets &row, std::size_t column) const {
    return {{row.of[Each] +
             (static_cast<std::ptrdiff_t>(column) * arrays[Each].by[0])...}};
  }

  void advance(offsets &at) const {
    ((at.of[Each] += arrays[Each].along), ...);
  }

  std::size_t extents[max_loops];
  steps arrays[sizeof...(Each)];
};

template <std::size_t ArrayCount>
using grid = indexed_grid<std::make_index_sequence<ArrayCount>>;

} // namespace gpurw::detail

#endif // GPU_REWRITE_RUNTIME_ARRAY_GRID_H
