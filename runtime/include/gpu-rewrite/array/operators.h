//===- operators.h - Lazy operators and math functions ----------*- C++ -*-===//
//
// Each does to the elements what C++ does, with two exceptions. A scalar takes
// the precision of a floating-point array beside it, as in NumPy. And complex
// numbers mix with any other number.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_OPERATORS_H
#define GPU_REWRITE_RUNTIME_ARRAY_OPERATORS_H

#include <gpu-rewrite/array/dense.h>

namespace gpurw {
namespace detail {

template <class Other, class T> auto to_weak_operand(const T &given) {
  using real = real_t<value_t<Other>>;
  if constexpr (is_number<T> && is_expression<Other> &&
                std::is_floating_point_v<real>) {
    using weak = std::conditional_t<is_complex<T>, std::complex<real>, real>;
    const bool vanishes =
        sizeof(real) < sizeof(real_t<T>) && given != T() &&
        std::abs(static_cast<weak>(given)) < std::numeric_limits<real>::min();
    if (!fits<weak>(given) || vanishes)
      throw error("gpurw: the scalar " + describe_value(given) +
                  " does not fit in " + describe_type<real>() +
                  ", the type of the array beside it");
    return scalar<weak>{static_cast<weak>(given)};
  } else {
    return to_operand(given);
  }
}

/// A stream is no scalar, so `out << a` stays free for the user to define.
template <class A, class B>
using if_operands =
    std::enable_if_t<(is_expression<A> || is_expression<B>) &&
                         (is_expression<A> ||
                          std::is_trivially_copyable_v<A>) &&
                         (is_expression<B> || std::is_trivially_copyable_v<B>),
                     int>;

template <class Function, class A, class B>
auto combine(Function function, const A &a, const B &b) {
  return make_mapped(function, to_weak_operand<B>(a), to_weak_operand<A>(b));
}

/// Beside a complex number, gives `value` the precision that both need.
template <class Other, class T> auto match(const T &value) {
  if constexpr (is_number<T> && is_number<Other> &&
                (is_complex<T> || is_complex<Other>)) {
    using real = std::common_type_t<real_t<T>, real_t<Other>>;
    return static_cast<
        std::conditional_t<is_complex<T>, std::complex<real>, real>>(value);
  } else {
    return value;
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPURW_UNARY(name, result)                                              \
  struct name {                                                                \
    template <class A> auto operator()(const A &a) const { return result; }    \
  };
#define GPURW_BINARY(name, result)                                             \
  struct name {                                                                \
    template <class A, class B>                                                \
    auto operator()(const A &first, const B &second) const {                   \
      const auto a = match<B>(first);                                          \
      const auto b = match<A>(second);                                         \
      return result;                                                           \
    }                                                                          \
  };

/// The smaller or the larger. A NaN wins, as in NumPy.
// gpu-rewrite: keep
template <bool IsLarger, class T> T pick(T a, T b) {
  if constexpr (std::is_floating_point_v<T>)
    return (IsLarger ? a < b : b < a) || std::isnan(b) ? b : a;
  else
    return (IsLarger ? a < b : b < a) ? b : a;
}

template <class T> auto magnitude(const T &value) {
  if constexpr (std::is_unsigned_v<T>)
    return value;
  else
    return std::abs(value);
}

template <class T> T conjugate(const T &value) {
  if constexpr (is_complex<T>)
    return {value.real(), -value.imag()};
  else
    return value;
}

template <class T> auto flip(const T &value) {
  if constexpr (std::is_same_v<T, bool>)
    return !value;
  else
    return static_cast<T>(~value);
}

/// Masks stay masks, where C++ would make an int of two bools.
template <class A, class B, class T> auto keep_bool(const T &bits) {
  if constexpr (std::is_same_v<A, bool> && std::is_same_v<B, bool>)
    return bits != 0;
  else
    return bits;
}

struct choose_element {
  template <class Test, class A, class B>
  std::common_type_t<A, B> operator()(const Test &test, const A &a,
                                      const B &b) const {
    using result = std::common_type_t<A, B>;
    return test ? static_cast<result>(a) : static_cast<result>(b);
  }
};

template <class To> struct cast_element {
  template <class From> To operator()(const From &value) const {
    return static_cast<To>(value);
  }
};

template <class T> inline constexpr bool is_writable = false;
template <class T> inline constexpr bool is_writable<array<T> &> = true;
template <class T> inline constexpr bool is_writable<view<T>> = true;
template <class T> inline constexpr bool is_writable<view<T> &> = true;
template <class T> inline constexpr bool is_writable<const view<T> &> = true;

template <class Target, class Source>
void write(Target &target, const Source &source) {
  view<typename Target::value_type>(target).assign(source);
}

} // namespace detail

#define GPURW_FUNCTION_1(function, name, result)                               \
  namespace detail {                                                           \
  GPURW_UNARY(name, result)                                                    \
  }                                                                            \
  template <class A, detail::if_expression<A> = 0> auto function(const A &a) { \
    return detail::make_mapped(detail::name(), a.operand());                   \
  }
#define GPURW_FUNCTION_2(function, name, result)                               \
  namespace detail {                                                           \
  GPURW_BINARY(name, result)                                                   \
  }                                                                            \
  template <class A, class B, detail::if_operands<A, B> = 0>                   \
  auto function(const A &a, const B &b) {                                      \
    return detail::combine(detail::name(), a, b);                              \
  }
#define GPURW_OPERATOR(symbol, name)                                           \
  GPURW_FUNCTION_2(operator symbol, name, a symbol b)
#define GPURW_ARITHMETIC(symbol, name) GPURW_UPDATE(symbol, name, a symbol b)
#define GPURW_BITS(symbol, name)                                               \
  GPURW_UPDATE(symbol, name, (keep_bool<A, B>(a symbol b)))
#define GPURW_UPDATE(symbol, name, result)                                     \
  GPURW_FUNCTION_2(operator symbol, name, result)                              \
  template <class A, class B,                                                  \
            std::enable_if_t<detail::is_writable<A>, int> = 0>                 \
  A operator symbol## = (A && a, const B &b) {                                 \
    detail::write(a, a symbol b);                                              \
    return std::forward<A>(a);                                                 \
  }
#define GPURW_MATH_1(name) GPURW_FUNCTION_1(name, name##_of, std::name(a))
#define GPURW_MATH_2(name) GPURW_FUNCTION_2(name, name##_of, std::name(a, b))
// NOLINTEND(bugprone-macro-parentheses)

// The linter takes the naming rules for these from the including file.
// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
GPURW_ARITHMETIC(+, plus) GPURW_ARITHMETIC(-, minus) GPURW_ARITHMETIC(*, times)
GPURW_ARITHMETIC(/, over) GPURW_ARITHMETIC(%, modulo)
GPURW_ARITHMETIC(<<, shift_left) GPURW_ARITHMETIC(>>, shift_right)
GPURW_BITS(&, bits_and) GPURW_BITS(|, bits_or) GPURW_BITS(^, bits_xor)
GPURW_OPERATOR(==, equal) GPURW_OPERATOR(!=, unequal) GPURW_OPERATOR(<, less)
GPURW_OPERATOR(<=, at_most) GPURW_OPERATOR(>, greater)
GPURW_OPERATOR(>=, at_least) GPURW_OPERATOR(&&, both) GPURW_OPERATOR(||, either)
GPURW_FUNCTION_1(operator+, promote, +a)
GPURW_FUNCTION_1(operator-, negate, -a)
GPURW_FUNCTION_1(operator!, logical_not, !a)
GPURW_FUNCTION_1(operator~, bits_not, flip(a))

GPURW_MATH_1(sqrt) GPURW_MATH_1(cbrt) GPURW_MATH_1(exp) GPURW_MATH_1(exp2)
GPURW_MATH_1(expm1) GPURW_MATH_1(log) GPURW_MATH_1(log2) GPURW_MATH_1(log10)
GPURW_MATH_1(log1p) GPURW_MATH_1(sin) GPURW_MATH_1(cos) GPURW_MATH_1(tan)
GPURW_MATH_1(asin) GPURW_MATH_1(acos) GPURW_MATH_1(atan) GPURW_MATH_1(sinh)
GPURW_MATH_1(cosh) GPURW_MATH_1(tanh) GPURW_MATH_1(asinh) GPURW_MATH_1(acosh)
GPURW_MATH_1(atanh) GPURW_MATH_1(erf) GPURW_MATH_1(erfc) GPURW_MATH_1(tgamma)
GPURW_MATH_1(lgamma) GPURW_MATH_1(floor) GPURW_MATH_1(ceil) GPURW_MATH_1(trunc)
GPURW_MATH_1(round) GPURW_MATH_1(isnan) GPURW_MATH_1(isinf)
GPURW_MATH_1(isfinite) GPURW_MATH_1(real) GPURW_MATH_1(imag) GPURW_MATH_1(arg)
GPURW_MATH_2(pow) GPURW_MATH_2(atan2) GPURW_MATH_2(hypot) GPURW_MATH_2(fmod)
GPURW_MATH_2(copysign)
GPURW_FUNCTION_1(abs, abs_of, magnitude(a))
GPURW_FUNCTION_1(conj, conj_of, conjugate(a))
GPURW_FUNCTION_2(min, min_of, (pick<false, std::common_type_t<A, B>>(a, b)))
GPURW_FUNCTION_2(max, max_of, (pick<true, std::common_type_t<A, B>>(a, b)))
// clang-format on
// NOLINTEND(readability-identifier-naming)

// Unqualified, two operands of one type would otherwise go to `std::min`.
#define GPURW_SAME_TYPES(name, kind)                                           \
  template <class... Parts>                                                    \
  auto name(const kind<Parts...> &a, const kind<Parts...> &b) {                \
    return detail::combine(detail::name##_of(), a, b);                         \
  }
                                                        GPURW_SAME_TYPES(
                                                            min,
                                                            array) GPURW_SAME_TYPES(min,
                                                                                    view)
                                                            GPURW_SAME_TYPES(
                                                                min, mapped)
                                                                GPURW_SAME_TYPES(
                                                                    max, array)
                                                                    GPURW_SAME_TYPES(
                                                                        max,
                                                                        view)
                                                                        GPURW_SAME_TYPES(
                                                                            max,
                                                                            mapped)

#undef GPURW_SAME_TYPES
#undef GPURW_UNARY
#undef GPURW_BINARY
#undef GPURW_FUNCTION_1
#undef GPURW_FUNCTION_2
#undef GPURW_OPERATOR
#undef GPURW_ARITHMETIC
#undef GPURW_BITS
#undef GPURW_UPDATE
#undef GPURW_MATH_1
#undef GPURW_MATH_2

    /// Both alternatives are computed.
    template <class Test, class A, class B,
              detail::if_expression<Test, A, B> = 0>
    auto where(const Test &test, const A &a, const B &b) {
  return detail::make_mapped(detail::choose_element(), detail::to_operand(test),
                             detail::to_weak_operand<B>(a),
                             detail::to_weak_operand<A>(b));
}

template <class A, class Low, class High, detail::if_expression<A> = 0>
auto clamp(const A &a, const Low &low, const High &high) {
  return gpurw::min(gpurw::max(a, low), high);
}

/// `static_cast` of each element.
template <class To, class A, detail::if_expression<A> = 0>
auto cast(const A &a) {
  return detail::make_mapped(detail::cast_element<To>(), a.operand());
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_OPERATORS_H
