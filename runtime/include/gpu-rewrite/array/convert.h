//===- convert.h - Conversions that refuse to lose a value ------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_CONVERT_H
#define GPU_REWRITE_RUNTIME_ARRAY_CONVERT_H

#include <cmath>
#include <complex>
#include <cstdio>
#include <gpu-rewrite/device.h>
#include <limits>
#include <type_traits>

namespace gpurw::detail {

template <class T> inline constexpr bool is_complex = false;
template <class T> inline constexpr bool is_complex<std::complex<T>> = true;

template <class T>
inline constexpr bool is_number = std::is_arithmetic_v<T> || is_complex<T>;

template <class T> struct real_type {
  using type = T;
};
template <class T> struct real_type<std::complex<T>> {
  using type = T;
};
template <class T> using real_t = typename real_type<T>::type;

/// Rounding does not count as a loss. Overflow does.
template <class To, class From> bool fits(const From &value) {
  if constexpr (is_complex<From>) {
    return fits<real_t<To>>(value.real()) && fits<real_t<To>>(value.imag());
  } else if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    const auto narrow = static_cast<To>(value);
    return static_cast<From>(narrow) == value &&
           (narrow > To()) == (value > From());
  } else if constexpr (std::is_floating_point_v<From>) {
    static_assert(!std::is_integral_v<To>,
                  "round floating-point values before they become integers");
    return !std::isfinite(value) ||
           std::isfinite(static_cast<real_t<To>>(value));
  } else {
    return true;
  }
}

template <class T> std::string describe_value(const T &value) {
  if constexpr (is_complex<T>) {
    return "(" + describe_value(value.real()) + ", " +
           describe_value(value.imag()) + ")";
  } else if constexpr (std::is_floating_point_v<T>) {
    char text[32];
    std::snprintf(text, sizeof text, "%Lg", static_cast<long double>(value));
    return text;
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else {
    return "a struct";
  }
}

template <class To> std::string describe_type() {
  const char *kind = std::is_floating_point_v<real_t<To>> ? "float"
                     : std::is_signed_v<To>               ? "int"
                                                          : "uint";
  return kind + std::to_string(8 * sizeof(real_t<To>));
}

template <class To, class From>
To convert_element(const From &value, std::size_t index) {
  if (!fits<To>(value))
    throw error("gpurw: element " + std::to_string(index) + " is " +
                describe_value(value) + ", which does not fit in " +
                describe_type<To>());
  return static_cast<To>(value);
}

} // namespace gpurw::detail

#endif // GPU_REWRITE_RUNTIME_ARRAY_CONVERT_H
