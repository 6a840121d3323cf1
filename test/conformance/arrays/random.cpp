//===- random.cpp - Random numbers, against Random123 ---------------------===//

// RUN: %array-suite %s %t

#include "suite.h"

#include <Random123/philox.h>

using gpurw::span;

static constexpr std::uint64_t seed = 0x0123456789abcdef;

static r123::Philox4x32::ctr_type drawReference(long index, std::uint32_t step,
                                                std::uint32_t block = 0) {
  return r123::Philox4x32()({{block, step, static_cast<std::uint32_t>(index),
                              static_cast<std::uint32_t>(index >> 32)}},
                            {{0x89abcdef, 0x01234567}});
}

static long double boxMuller(std::uint64_t radius, std::uint32_t angle) {
  return (angle >> 31 != 0 ? -1 : 1) *
         std::sqrt(-2 * std::log((radius | 1) * 0x1p-64L)) *
         std::cos(std::acos(0.0L) * (angle & 0x7fffffff) * 0x1p-31L);
}

static void testUniform() {
  for (const std::size_t n : sizes) {
    expectEach("floats", gpurw::random_uniform(n, seed, 5), n, [](long i) {
      return (drawReference(i, 5)[0] >> 8 | 1) * 0x1p-24;
    });
    expectEach("doubles", gpurw::random_uniform<double>({n, 1}, seed), {n, 1},
               [](long i) {
                 const auto words = drawReference(i, 0);
                 return ((std::uint64_t{words[0]} << 32 | words[1]) >> 11 | 1) *
                        0x1p-53L;
               });
  }
  const auto draw = [](gpurw::item<1> at, span<unsigned> out) {
    gpurw::generator numbers(seed, at[0] << 31, 9);
    for (int k = 0; k < 9; ++k)
      out(at[0], k) = numbers.bits();
  };
  for (const gpurw::group &each : {gpurw::group(), gpurw::group(7)}) {
    auto out = gpurw::zeros<unsigned>({301, 9});
    gpurw::launch(301, each, draw, out);
    expectEach("in a kernel", out, out.shape(), [](long n) {
      return drawReference(n / 9 << 31, 9, n % 9 / 4)[n % 9 % 4];
    });
  }
}

static void testNormal() {
  constexpr long n = 100001;
  const std::vector<double> values =
      gpurw::random_normal<double>(n, seed).to_vector();
  long double moments[2] = {};

  for (long i = 0; i < n; ++i) {
    const auto words = drawReference(i, 0);
    const std::uint64_t radius = std::uint64_t{words[0]} << 32 | words[1];
    // The logarithm is within 4e-9, and the root divides that by its result.
    if (std::abs(values[i] - boxMuller(radius, words[2])) >
        3e-8 + (4e-9 / boxMuller(radius, 0)))
      expect("Box and Muller, at " + std::to_string(i), false);
    moments[0] += values[i] / n;
    moments[1] += values[i] * values[i] / n;
  }

  // Four standard errors.
  expect("moments",
         std::abs(moments[0]) < 0.0127 && std::abs(moments[1] - 1) < 0.0179);
  expectEach("the host's bits", gpurw::random_normal(n, seed), n, [&](long i) {
    const double own = gpurw::generator(seed, i).normal<double>();
    return own == values[i] ? static_cast<float>(own) : NAN;
  });
  for (int shift = 0; shift < 64; ++shift) {
    const std::uint64_t radius = 0xb504f333f9de6484 >> shift;
    expect("the tail",
           std::abs((gpurw::detail::box_muller(radius, 99) * 0x1p-27L) -
                    boxMuller(radius, 99)) < 3e-8);
  }
  expect("the centre",
         std::abs(gpurw::detail::box_muller(~0UL, 0) * 0x1p-27) < 1e-4);
}

int main() {
  testUniform();
  testNormal();
  return failures;
}
