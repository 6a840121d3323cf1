//===- reduce.h - Reductions, whole or along axes ---------------*- C++ -*-===//
//
// Each takes an array, a view or a lazy expression. With `axes` it returns an
// array on the device; without, it waits and returns a value.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_REDUCE_H
#define GPU_REWRITE_RUNTIME_ARRAY_REDUCE_H

#include <gpu-rewrite/array/fold.h>
#include <gpu-rewrite/array/operators.h>

namespace gpurw {
namespace detail {

/// Floats are added up in double, and integers in 64 bits.
template <class T>
using total_t = std::conditional_t<
    is_complex<T>, std::complex<double>,
    std::conditional_t<
        std::is_floating_point_v<T>, double,
        std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>>;

template <class T>
using sum_t = std::conditional_t<std::is_integral_v<T>, total_t<T>, T>;
template <class T>
using mean_t = std::conditional_t<std::is_integral_v<T>, double, T>;

// gpu-rewrite: keep
struct add_totals {
  template <class T> T operator()(const T &a, const T &b) const {
    return a + b;
  }
};

// gpu-rewrite: keep
struct multiply_totals {
  template <class T> T operator()(const T &a, const T &b) const {
    return a * b;
  }
};

template <bool IsLarger> struct pick_total {
  template <class T> T operator()(const T &a, const T &b) const {
    return pick<IsLarger>(a, b);
  }
};

/// Its result is the total itself.
template <class Total, class Result, class Combine, int Neutral>
struct plain_rule {
  static_assert(is_number<Result>, "this reduction takes numbers");
  using total = Total;
  Result finish(const Total &all, std::size_t) const {
    return static_cast<Result>(all);
  }
  Result of_nothing() const { return Result(Neutral); }
  Combine combine;
};

template <class T>
using sum_rule = plain_rule<total_t<T>, sum_t<T>, add_totals, 0>;
template <class T>
using product_rule = plain_rule<total_t<T>, sum_t<T>, multiply_totals, 1>;
template <class> using any_rule = plain_rule<bool, bool, pick_total<true>, 0>;
template <class> using all_rule = plain_rule<bool, bool, pick_total<false>, 1>;

template <class T, bool IsLarger>
struct extreme_rule : plain_rule<T, T, pick_total<IsLarger>, 0> {
  [[noreturn]] T of_nothing() const {
    throw error("gpurw: no elements have no minimum or maximum");
  }
};
template <class T> using minimum_rule = extreme_rule<T, false>;
template <class T> using maximum_rule = extreme_rule<T, true>;

template <class T> struct mean_rule {
  using total = total_t<mean_t<T>>;
  // gpu-rewrite: keep
  mean_t<T> finish(const total &all, std::size_t count) const {
    return static_cast<mean_t<T>>(all / static_cast<double>(count));
  }
  mean_t<T> of_nothing() const {
    return std::numeric_limits<real_t<mean_t<T>>>::quiet_NaN();
  }
  add_totals combine;
};

/// Blue's three sums of squares, which neither overflow nor underflow.
// gpu-rewrite: keep
struct scaled_squares {
  static constexpr double scale = 0x1p600;

  scaled_squares() = default;
  explicit scaled_squares(double value) {
    const double size = std::fabs(value);
    const bool is_small = size < 0x1p-480;
    const bool is_large = size > 0x1p480;
    const double scaled = size * (is_small ? scale : is_large ? 1 / scale : 1);
    small = is_small ? scaled * scaled : 0;
    large = is_large ? scaled * scaled : 0;
    middle = is_small || is_large ? 0 : scaled * scaled;
  }

  friend scaled_squares operator+(scaled_squares a, const scaled_squares &b) {
    a.small += b.small;
    a.middle += b.middle;
    a.large += b.large;
    return a;
  }

  double root() const {
    if (large > 0)
      return std::sqrt(large + (middle / scale / scale)) * scale;
    if (middle == 0)
      return std::sqrt(small) / scale;
    return std::sqrt(middle + (small / scale / scale));
  }

  double small = 0;
  double middle = 0;
  double large = 0;
};

// gpu-rewrite: keep
struct square_element {
  template <class T> auto operator()(const T &value) const {
    if constexpr (is_complex<T>)
      return (*this)(value.real()) + (*this)(value.imag());
    else if constexpr (std::is_same_v<T, double>)
      return scaled_squares(value);
    else
      return static_cast<double>(value) * static_cast<double>(value);
  }
};

template <class T> struct norm_rule {
  using total = std::invoke_result_t<square_element, T>;
  using result = real_t<mean_t<T>>;
  // gpu-rewrite: keep
  result finish(const total &all, std::size_t) const {
    if constexpr (std::is_same_v<total, double>)
      return static_cast<result>(std::sqrt(all));
    else
      return all.root();
  }
  result of_nothing() const { return 0; }
  add_totals combine;
};

// gpu-rewrite: keep
template <class Total> struct dot_element {
  template <class A, class B> Total operator()(const A &a, const B &b) const {
    return conjugate(static_cast<Total>(a)) * static_cast<Total>(b);
  }
};

template <class Total, class Combine> struct given_rule {
  using total = Total;
  Total finish(const Total &all, std::size_t) const {
    return static_cast<Total>(combine(initial, all));
  }
  Total of_nothing() const { return initial; }
  Combine combine;
  Total initial;
};

template <class Rule, class Operand>
auto reduce(const Rule &rule, const Operand &source) {
  return reduce_whole(rule, source);
}
template <class Rule, class Operand>
auto reduce(const Rule &rule, const Operand &source, const axes &along) {
  return reduce_along(rule, source, along);
}

template <class A, class B, class... Along>
auto dot(const A &a, const B &b, const Along &...along) {
  if (a.shape() != b.shape())
    throw error("gpurw: dot takes equal shapes, and not " +
                to_string(a.shape()) + " and " + to_string(b.shape()));
  using product = std::invoke_result_t<times, value_t<A>, value_t<B>>;
  return reduce(
      sum_rule<product>(),
      make_mapped(dot_element<total_t<product>>(), a.operand(), b.operand()),
      along...);
}

template <class Combine, class Initial, class A>
auto make_rule(Combine combine, const Initial &initial, const A &) {
  using total = std::decay_t<
      std::invoke_result_t<const Combine &, const Initial &, value_t<A>>>;
  auto callable = to_callable(std::move(combine));
  return given_rule<total, decltype(callable)>{std::move(callable),
                                               static_cast<total>(initial)};
}

} // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPURW_REDUCTION(name, rule, terms)                                     \
  template <class A, detail::if_expression<A> = 0> auto name(const A &a) {     \
    return detail::reduce(detail::rule(), terms.operand());                    \
  }                                                                            \
  template <class A, detail::if_expression<A> = 0>                             \
  auto name(const A &a, const axes &along) {                                   \
    return detail::reduce(detail::rule(), terms.operand(), along);             \
  }
// NOLINTEND(bugprone-macro-parentheses)

GPURW_REDUCTION(sum, sum_rule<detail::value_t<A>>, a)
GPURW_REDUCTION(product, product_rule<detail::value_t<A>>, a)
GPURW_REDUCTION(minimum, minimum_rule<detail::value_t<A>>, a)
GPURW_REDUCTION(maximum, maximum_rule<detail::value_t<A>>, a)
GPURW_REDUCTION(mean, mean_rule<detail::value_t<A>>, a)
GPURW_REDUCTION(any, any_rule<A>, a)
GPURW_REDUCTION(all, all_rule<A>, a)
GPURW_REDUCTION(count, sum_rule<bool>, cast<bool>(a))
GPURW_REDUCTION(norm, norm_rule<detail::value_t<A>>,
                gpurw::map(detail::square_element(), a))
#undef GPURW_REDUCTION

/// The sum of the products, with the complex conjugate of `a`.
template <class A, class B, detail::if_expression<A> = 0>
auto dot(const A &a, const B &b) {
  return detail::dot(a, b);
}
template <class A, class B, detail::if_expression<A> = 0>
auto dot(const A &a, const B &b, const axes &along) {
  return detail::dot(a, b, along);
}

/// `combine` must be associative and commutative. `initial` is combined once
/// into each result.
template <class Combine, class Initial, class A, detail::if_expression<A> = 0>
auto reduce(Combine combine, const Initial &initial, const A &a) {
  return detail::reduce(detail::make_rule(combine, initial, a), a.operand());
}
template <class Combine, class Initial, class A, detail::if_expression<A> = 0>
auto reduce(Combine combine, const Initial &initial, const A &a,
            const axes &along) {
  return detail::reduce(detail::make_rule(combine, initial, a), a.operand(),
                        along);
}

template <class Function, class Combine, class Initial, class A>
auto map_reduce(Function function, Combine combine, const Initial &initial,
                const A &a) {
  return gpurw::reduce(combine, initial, gpurw::map(function, a));
}
template <class Function, class Combine, class Initial, class A>
auto map_reduce(Function function, Combine combine, const Initial &initial,
                const A &a, const axes &along) {
  return gpurw::reduce(combine, initial, gpurw::map(function, a), along);
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_REDUCE_H
