//===- normal.h - Box and Muller's transform, in integers -------*- C++ -*-===//
//
// Floating-point logarithms and cosines differ from device to device, and with
// the compiler's flags. Integers do not. Fractions here have 30 bits, and each
// polynomial interpolates at Chebyshev's nodes on [0, 1], to within 1e-9.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_NORMAL_H
#define GPU_REWRITE_RUNTIME_ARRAY_NORMAL_H

#include <cstdint>

namespace gpurw::detail {

inline std::int32_t multiply_fractions(std::int32_t a, std::int32_t b) {
  return static_cast<std::int32_t>(((std::int64_t{a} * b) + (1 << 29)) >> 30);
}

/// The highest power comes first.
template <std::int32_t First, std::int32_t... Rest>
std::int32_t evaluate_polynomial(std::int32_t x) {
  std::int32_t sum = First;
  ((sum = multiply_fractions(sum, x) + Rest), ...);
  return sum;
}

/// A positive integer as (1 + fraction) * 2^(63 - shift).
struct normalized {
  explicit normalized(std::uint64_t value) {
    const auto take = [&](int bits) {
      const bool has_room = value >> (64 - bits) == 0;
      value = has_room ? value << bits : value;
      shift += has_room ? bits : 0;
    };
    take(32);
    take(16);
    take(8);
    take(4);
    take(2);
    take(1);
    fraction = static_cast<std::int32_t>(value << 1 >> 34);
  }

  std::int32_t fraction;
  std::int32_t shift = 0;
};

/// The bits of a normal number's fraction. Its size stays below 10.
inline constexpr int normal_bits = 27;

/// sqrt(-2 ln u) cos(2 pi v), for u = `radius` / 2^64 and a v from `angle`.
inline std::int32_t box_muller(std::uint64_t radius, std::uint32_t angle) {
  constexpr std::int64_t ln_2 = 744261118;
  constexpr std::int32_t root_half = 759250125;

  const normalized u(radius | 1);
  const std::int64_t square =
      2 * (((u.shift + 1) * ln_2) -
           evaluate_polynomial<-2427725, 16165558, -50520771, 101743011,
                               -156057252, 207787834, -267061634, 357751363,
                               -536860845, 1073741577, 1>(u.fraction));

  // The square is (1 + fraction) * 2^(33 - shift).
  const normalized s(static_cast<std::uint64_t>(square < 1 ? 1 : square));
  const std::int32_t root =
      evaluate_polynomial<461383, -2900604, 8669980, -17217989, 27544539,
                          -41501852, 67045139, -134212941, 536870770,
                          1073741825>(s.fraction);
  const std::int32_t scaled =
      s.shift % 2 == 0 ? multiply_fractions(root, root_half) : root;

  // The cosine's size is distributed over a quarter turn as over a whole one.
  const auto quarter = static_cast<std::int32_t>(angle << 1 >> 2);
  const std::int32_t cosine =
      evaluate_polynomial<-25581, 985397, -22401139, 272375361, -1324675862,
                          1073741824>(multiply_fractions(quarter, quarter));
  const auto size =
      static_cast<std::int32_t>(std::int64_t{scaled} * cosine >>
                                (60 - normal_bits - 17 + ((s.shift + 1) / 2)));
  return angle >> 31 != 0 ? -size : size;
}

} // namespace gpurw::detail

#endif // GPU_REWRITE_RUNTIME_ARRAY_NORMAL_H
