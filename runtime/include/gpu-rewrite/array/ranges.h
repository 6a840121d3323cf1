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

/// `Chosen`, or else the type that arithmetic on the others has.
template <class Chosen, class... Given>
using range_t = std::conditional_t<std::is_void_v<Chosen>,
                                   std::common_type_t<Given...>, Chosen>;

template <class T, class Given> T convert_end(Given end) {
  if (!fits<T>(end))
    throw error("gpurw: a range has " + describe_value(end) +
                ", which does not fit in " + describe_type<T>());
  return static_cast<T>(end);
}

template <class T>
auto make_range(
    T start, T stop,
    std::conditional_t<std::is_integral_v<T>, std::int64_t, double> step) {
  static_assert(std::is_arithmetic_v<T>, "a range is of real numbers");
  if (step == 0)
    throw error("gpurw: a range has the step 0");
  const bool is_empty = step > 0 ? stop <= start : stop >= start;
  if constexpr (std::is_integral_v<T>) {
    using wide = std::uint64_t;
    const wide distance = static_cast<wide>(std::max(start, stop)) -
                          static_cast<wide>(std::min(start, stop));
    const wide size = step > 0 ? wide(step) : 0 - wide(step);
    return make_mapped(progression<T>{start, wide(step)},
                       counter{is_empty ? 0 : ((distance - 1) / size) + 1});
  } else {
    const double count =
        is_empty ? 0 : std::ceil((static_cast<double>(stop) - start) / step);
    if (!(count < 0x1p63))
      throw error("gpurw: a range has " + describe_value(count) + " elements");
    return make_mapped(progression<T>{start, step},
                       counter{static_cast<std::size_t>(count)});
  }
}

} // namespace detail

/// `start`, `start + step` and so on, short of `stop`. It is lazy.
template <class T = void, class Start, class Stop, class Step = Start>
auto arange(Start start, Stop stop, Step step = 1) {
  using element = detail::range_t<T, Start, Stop, Step>;
  using wide =
      std::conditional_t<std::is_integral_v<element>, std::int64_t, double>;
  return detail::make_range(detail::convert_end<element>(start),
                            detail::convert_end<element>(stop),
                            detail::convert_end<wide>(step));
}

template <class T = void, class Stop> auto arange(Stop stop) {
  return arange<T>(Stop(), stop);
}

/// `count` values from `start` to `stop`, both exact. It is lazy. Integer ends
/// give doubles.
template <class Chosen = void, class Start, class Stop>
auto linspace(Start start, Stop stop, std::size_t count) {
  using common = std::common_type_t<Start, Stop>;
  using element = detail::range_t<
      Chosen, std::conditional_t<std::is_integral_v<common>, double, common>>;
  const auto first = detail::convert_end<double>(start);
  const auto last = detail::convert_end<double>(stop);
  static_assert(std::is_floating_point_v<element>,
                "linspace gives float or double");
  detail::progression<element> values{first, 0};
  if (count > 1)
    values = {first, (last - first) / static_cast<double>(count - 1),
              static_cast<std::ptrdiff_t>(count - 1), last};
  return detail::make_mapped(values, detail::counter{count});
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_RANGES_H
