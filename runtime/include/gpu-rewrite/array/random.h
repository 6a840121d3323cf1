//===- random.h - Random numbers, the same on every device ------*- C++ -*-===//
//
// Philox4x32-10 is from Salmon, Moraes, Dror and Shaw, "Parallel Random
// Numbers: As Easy as 1, 2, 3" (SC11).
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_RANDOM_H
#define GPU_REWRITE_RUNTIME_ARRAY_RANDOM_H

#include <gpu-rewrite/array/dense.h>
#include <gpu-rewrite/array/normal.h>

namespace gpurw {

struct philox_words {
  std::uint32_t w0, w1, w2, w3;
};

namespace detail {

template <std::uint32_t... Round>
philox_words philox_rounds(philox_words x, std::uint64_t key,
                           std::integer_sequence<std::uint32_t, Round...>) {
  const auto mix = [&](std::uint32_t round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * x.w0;
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * x.w2;
    const auto key0 = static_cast<std::uint32_t>(key) + (round * 0x9E3779B9);
    const auto key1 =
        static_cast<std::uint32_t>(key >> 32) + (round * 0xBB67AE85);
    x.w0 = static_cast<std::uint32_t>(second >> 32) ^ x.w1 ^ key0;
    x.w2 = static_cast<std::uint32_t>(first >> 32) ^ x.w3 ^ key1;
    x.w1 = static_cast<std::uint32_t>(second);
    x.w3 = static_cast<std::uint32_t>(first);
  };
  (mix(Round), ...);
  return x;
}

} // namespace detail

/// Philox4x32-10. The key's low half is its first word.
inline philox_words philox(philox_words counter, std::uint64_t key) {
  return detail::philox_rounds(counter, key,
                               std::make_integer_sequence<std::uint32_t, 10>());
}

/// 2^34 random words for each seed, index and step. Making one costs nothing:
/// give each item its own index, and each launch its own step.
class generator {
public:
  generator(std::uint64_t seed, std::uint64_t index, std::uint32_t step = 0)
      : seed_(seed), counter_{0, step, static_cast<std::uint32_t>(index),
                              static_cast<std::uint32_t>(index >> 32)} {}

  std::uint32_t bits() {
    if (left_ == 0) {
      words_ = philox(counter_, seed_);
      ++counter_.w0;
      left_ = 4;
    }
    --left_;
    const std::uint32_t word = words_.w0;
    words_ = {words_.w1, words_.w2, words_.w3, 0};
    return word;
  }

  /// Strictly between 0 and 1. A float takes one word, and a double two.
  // gpu-rewrite: keep
  template <class T = float> T uniform() {
    if constexpr (check_real<T>())
      return static_cast<T>(static_cast<std::int32_t>(bits() >> 8 | 1)) *
             0x1p-24F;
    else
      return static_cast<T>(static_cast<std::int64_t>(wide_bits() >> 11 | 1)) *
             0x1p-53;
  }

  /// With mean 0 and variance 1, as a multiple of 2^-27. It takes the next four
  /// words that have not been begun.
  // gpu-rewrite: keep
  template <class T = float> T normal() {
    check_real<T>();
    const philox_words words = philox(counter_, seed_);
    ++counter_.w0;
    return static_cast<T>(detail::box_muller(
               std::uint64_t{words.w0} << 32 | words.w1, words.w2)) *
           (T(1) / (1 << detail::normal_bits));
  }

private:
  /// Whether it is float.
  template <class T> static constexpr bool check_real() {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                  "random numbers are float or double");
    return std::is_same_v<T, float>;
  }

  std::uint64_t wide_bits() {
    const std::uint64_t high = bits();
    return high << 32 | bits();
  }

  std::uint64_t seed_;
  philox_words counter_;
  philox_words words_{};
  int left_ = 0;
};

namespace detail {

template <class T, bool IsNormal> struct draw {
  T operator()(std::ptrdiff_t index) const {
    generator numbers(seed, static_cast<std::uint64_t>(index), step);
    if constexpr (IsNormal)
      return numbers.normal<T>();
    else
      return numbers.uniform<T>();
  }

  std::uint64_t seed;
  std::uint32_t step;
};

} // namespace detail

/// Lazy. Element i is the first number of `generator(seed, i, step)`.
template <class T = float>
auto random_uniform(const shape &extents, std::uint64_t seed,
                    std::uint32_t step = 0) {
  return detail::make_mapped(detail::draw<T, false>{seed, step},
                             detail::counter{extents});
}

template <class T = float>
auto random_normal(const shape &extents, std::uint64_t seed,
                   std::uint32_t step = 0) {
  return detail::make_mapped(detail::draw<T, true>{seed, step},
                             detail::counter{extents});
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_RANDOM_H
