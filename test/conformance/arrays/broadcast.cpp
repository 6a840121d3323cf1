//===- broadcast.cpp - Maps, operators and overlap ------------------------===//

// RUN: %array-suite %s %t

#include "suite.h"

#include <random>

using gpurw::array;
using gpurw::range;

static long spread(long x) { return (x * 3000000000L) + 1; }
static long negate(long x) noexcept { return -x; }

static void testFunctions() {
  struct Affine {
    float operator()(float x, float y) const { return (scale * x) + y; }
    float scale;
  };
  struct Point {
    float x;
    short tag;
  };
  for (const std::size_t n : sizes) {
    const auto ints = makeScrambled<std::int32_t>(n);
    const auto floats = makeScrambled<float>(n);
    expectEach("a function for long", gpurw::map(spread, ints), n,
               [](long i) { return spread(scramble(i)); });
    expectEach("another of its type", gpurw::map(&negate, ints), n,
               [](long i) { return -scramble(i); });
    expectEach("a functor and a scalar", gpurw::map(Affine{3}, floats, 2), n,
               [](long i) { return (3 * scramble(i)) + 2; });
    const float offset = static_cast<float>(n);
    const array<Point> points = gpurw::map(
        [=](float x, int tag) {
          return Point{x + offset, static_cast<short>(tag)};
        },
        floats, ints);
    expectEach("structs",
               gpurw::map([](const Point &p) { return p.x - p.tag; }, points),
               n, [&](long) { return offset; });
  }
}

static void testOperators() {
  const auto column = makeScrambled<float>({3, 1, 1});
  const auto plane = makeScrambled<int>({5, 67});
  const auto row = makeScrambled<float>(67);
  array<float> out = gpurw::zeros<float>({3, 5, 67});
  const std::size_t requests =
      gpurw::default_device().statistics().allocations +
      gpurw::default_device().statistics().reuses;
  out = (column * 2.0) - (plane % 7) +
        gpurw::where(row > 0 && plane != 1, row, 0.5);
  const gpurw::memory_statistics after = gpurw::default_device().statistics();
  expect("no temporaries", after.allocations + after.reuses == requests);
  expectEach("operators", out, out.shape(), [](long n) {
    const int p = scramble(n % 335);
    const int r = scramble(n % 67);
    return (scramble(n / 335) * 2.0) - (p % 7) + (r > 0 && p != 1 ? r : 0.5);
  });

  static_assert(std::is_same_v<decltype(row * 2.0)::value_type, float>);
  static_assert(std::is_same_v<decltype(plane * 2.0)::value_type, double>);
  expectEach(
      "math",
      gpurw::exp(-row / 25) + gpurw::sqrt(gpurw::abs(row)) +
          gpurw::clamp(row, 1, 9),
      67,
      [](long i) {
        const long double x = scramble(i);
        return std::exp(-x / 25) + std::sqrt(std::abs(x)) +
               std::clamp(x, 1.0L, 9.0L);
      },
      1e-6);
  const array<std::complex<float>> z = row * std::complex<double>(0, 1) + 2;
  expectEach(
      "complex", z * gpurw::conj(z) / z, 67,
      [](long i) { return std::complex<double>(2, -scramble(i)); }, 1e-6);
  expectEach("masks", ~((plane < 0) | (plane > 9)), plane.shape(),
             [](long n) { return scramble(n) >= 0 && scramble(n) <= 9; });
  using std::max;
  static_assert(gpurw::detail::is_expression<decltype(max(row, row))>);
  expectEach("empty and stretched", makeScrambled<float>({0, 1}) + row, {0, 67},
             scramble);

  expectError("the shapes (5, 67) and (3) do not broadcast",
              [&] { return plane + makeScrambled<int>(3); });
  expectError("(67) does not broadcast to (3)",
              [&] { out.slice(range(), 0, 0) = row; });
  expectError("1e+60 does not fit in float32", [&] { return row * 1e60; });
  expectError("1e-60 does not fit in float32", [&] { return row * 1e-60; });
}

static void testOverlap() {
  for (const std::size_t n : sizes) {
    array<int> a = makeScrambled<int>(n);
    a.slice(range(1, {})) += a.slice(range({}, -1));
    a = a + a.slice(range({}, {}, -1));
    const auto shifted = [](long i) {
      return scramble(i) + (i > 0 ? scramble(i - 1) : 0);
    };
    expectEach("shifted, then reversed", a, n, [&](long i) {
      return shifted(i) + shifted(static_cast<long>(n) - 1 - i);
    });
  }
  array<int> m = makeScrambled<int>({67, 67});
  m += m.transpose();
  m += m.slice(0);
  const auto both = [](long n) {
    return scramble(n) + scramble((n % 67 * 67) + (n / 67));
  };
  expectEach("transposed, then its own row", m, m.shape(),
             [&](long n) { return both(n) + both(n % 67); });
  m = m.slice(1) + m.slice(2);
  expectEach("a new shape", m, 67, [&](long n) {
    return both(67 + n) + both(134 + n) + (2 * both(n));
  });

  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    array<int> a = makeScrambled<int>(400);
    std::vector<int> want = a.to_vector();
    const long rows = 1 + static_cast<long>(random() % 5);
    const long columns = 1 + static_cast<long>(random() % 20);
    const auto draw = [&](long most) {
      return (1 + static_cast<long>(random() % most)) *
             (random() % 2 == 0 ? 1 : -1);
    };
    const long out[] = {200 + draw(9), draw(1) * 33, draw(1)};
    const long in[] = {200 + draw(9), draw(25), draw(4)};
    for (long n = 0; n < rows * columns; ++n)
      want[out[0] + (n / columns * out[1]) + (n % columns * out[2])] +=
          scramble(in[0] + (n / columns * in[1]) + (n % columns * in[2]));
    const auto wrap = [&](const long *at) {
      return gpurw::wrap(a.data() + at[0], {rows, columns}, {at[1], at[2]},
                         a.get_device());
    };
    wrap(out) += wrap(in);
    expect("random views", a.to_vector() == want);
  }
}

/// On the CPU, a result that no cache holds is stored in another way.
static void testLongResult() {
  if (gpurw::default_device().name() != std::string("cpu"))
    return;
  constexpr long n = 13000003;
  const auto ramp = gpurw::arange(static_cast<int>(n));
  array<int> a = ramp;
  a.slice(range(1, {})) = gpurw::arange(static_cast<int>(n - 1));
  const array<int> b = a + a;
  const int *values = b.data();
  long wrong = values[0];
  for (long i = 1; i < n; ++i)
    wrong += values[i] != 2 * (i - 1) ? 1 : 0;
  expect("a long result", wrong == 0);
}

int main() {
  testLongResult();
  testFunctions();
  testOperators();
  testOverlap();
  return failures;
}
