//===- ranges.h - Evenly spaced values --------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_RANGES_H
#define GPU_REWRITE_RUNTIME_ARRAY_RANGES_H

#include <gpu-rewrite/array/dense.h>

namespace gpurw {
namespace detail {

template <class T> struct progression {
  // gpu-rewrite: keep
  T operator()(std::ptrdiff_t index) const {
    if constexpr (std::is_integral_v<T>)
      return static_cast<T>(static_cast<std::uint64_t>(start) +
                            (static_cast<std::uint64_t>(index) * step));
    else
      return static_cast<T>(index == last_index
                                ? last
                                : start + (static_cast<double>(index) * step));
  }

  std::conditional_t<std::is_integral_v<T>, T, double> start;
  std::conditional_t<std::is_integral_v<T>, std::uint64_t, double> step;
  std::ptrdiff_t last_index = -1;
  double last = 0;
};

template <class T> struct same {
  using type = T;
};
template <class T> using same_t = typename same<T>::type;

} // namespace detail

/// `start`, `start + step` and so on, short of `stop`. It is lazy.
template <class T>
auto arange(
    T start, detail::same_t<T> stop,
    std::conditional_t<std::is_integral_v<T>, std::int64_t, double> step = 1) {
  static_assert(std::is_arithmetic_v<T>, "a range is of real numbers");
  if (step == 0)
    throw error("gpurw: a range has the step 0");
  const bool is_empty = step > 0 ? stop <= start : stop >= start;
  if constexpr (std::is_integral_v<T>) {
    using wide = std::uint64_t;
    const wide distance = static_cast<wide>(std::max(start, stop)) -
                          static_cast<wide>(std::min(start, stop));
    const wide size = step > 0 ? wide(step) : 0 - wide(step);
    return detail::make_mapped(
        detail::progression<T>{start, wide(step)},
        detail::counter{is_empty ? 0 : ((distance - 1) / size) + 1});
  } else {
    const double count =
        is_empty ? 0 : std::ceil((static_cast<double>(stop) - start) / step);
    if (!(count < 0x1p63))
      throw error("gpurw: a range has " + detail::describe_value(count) +
                  " elements");
    return detail::make_mapped(
        detail::progression<T>{start, step},
        detail::counter{static_cast<std::size_t>(count)});
  }
}

template <class T> auto arange(T stop) { return arange<T>(0, stop); }

/// `count` values from `first` to `last`, both exact. It is lazy.
template <class T>
auto linspace(T first, detail::same_t<T> last, std::size_t count) {
  static_assert(std::is_floating_point_v<T>, "linspace gives float or double");
  detail::progression<T> values{first, 0};
  if (count > 1)
    values = {first,
              (static_cast<double>(last) - first) /
                  static_cast<double>(count - 1),
              static_cast<std::ptrdiff_t>(count - 1), last};
  return detail::make_mapped(values, detail::counter{count});
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_RANGES_H
