//===- reductions.cpp - Reductions and prefix sums ------------------------===//

// RUN: %array-suite %s %t

#include "suite.h"

#include <numeric>

using gpurw::array;
using gpurw::range;
using gpurw::shape;

static int larger(int a, int b) { return a < b ? b : a; }

static void testWhole(std::size_t n) {
  const std::vector<int> values = tabulate(n, scramble);
  const array<float> a(values);
  const long total = std::accumulate(values.begin(), values.end(), 0L);
  const long squares =
      std::inner_product(values.begin(), values.end(), values.begin(), 0L);
  const long positive =
      std::count_if(values.begin(), values.end(), [](int x) { return x > 0; });
  expect("sum", gpurw::sum(a) == static_cast<float>(total));
  expect("dot", gpurw::dot(a, a) == static_cast<float>(squares));
  expect("count", gpurw::count(a > 0) == static_cast<std::size_t>(positive));
  expect("any", gpurw::any(a > 0) == (positive > 0));
  expect("all", gpurw::all(a > -51) && gpurw::all(a > -50) == (n == 0));
  expect("a plain function, and one initial value",
         gpurw::map_reduce([](float x) { return static_cast<int>(x); }, larger,
                           -49, a) ==
             std::accumulate(values.begin(), values.end(), -49, larger));
  if (n == 0) {
    expect("mean of nothing", std::isnan(gpurw::mean(a)));
    expectError("no minimum", [&] { gpurw::minimum(a); });
    return;
  }
  expect("mean",
         gpurw::mean(a) == static_cast<float>(static_cast<double>(total) / n));
  expect("minimum",
         gpurw::minimum(a.slice(range(n / 2, {}))) ==
             *std::min_element(values.begin() + (n / 2), values.end()));
}

static void testNumbers() {
  array<float> a(1001, 1.0F);
  a.slice(range({}, {}, 100)).upload(std::vector<float>(11, -2));
  expect("product", gpurw::product(a) == -2048 && gpurw::maximum(a) == 1);
  a.set(NAN, 777);
  expect("a NaN wins",
         std::isnan(gpurw::maximum(a)) && std::isnan(gpurw::minimum(a)));
  for (const double scale : {1e-300, 1e-150, 1.0, 1e150, 1e300}) {
    const double found = gpurw::norm(array<double>(900, scale));
    expect("norm", std::abs(found - (30 * scale)) <= 1e-13 * scale);
  }
  const array<std::complex<float>> z(999, {3, 4});
  expect("complex dot", gpurw::dot(z, z) == std::complex<float>(25 * 999));

  // Float alone would stop adding at 2^24, and is 1% off long before.
  const std::size_t many = gpurw::default_device().name() == std::string("cpu")
                               ? 100000000
                               : 3000000;
  const auto tenths = array<float>(1, 0.1F).broadcast_to(many);
  expect("a long sum",
         gpurw::sum(tenths) ==
             static_cast<float>(many * static_cast<long double>(0.1F)));

  struct Best {
    float value;
    long index;
  };
  const auto scrambled = makeScrambled<float>(5000);
  const Best best = gpurw::reduce(
      [](Best x, Best y) {
        return y.value > x.value || (y.value == x.value && y.index < x.index)
                   ? y
                   : x;
      },
      Best{-INFINITY, -1},
      gpurw::map([](float x, long i) { return Best{x, i}; }, scrambled,
                 gpurw::arange(5000L)));
  const std::vector<int> values = tabulate(5000, scramble);
  expect("a struct",
         best.index ==
             std::max_element(values.begin(), values.end()) - values.begin());
}

/// Of three axes, with a bit of `mask` for each that is reduced.
static void testAxes(const gpurw::view<const int> &a, unsigned mask,
                     const gpurw::axes &along) {
  const std::vector<int> values = a.to_vector();
  shape rest;
  for (std::size_t axis = 0; axis < 3; ++axis)
    if ((mask >> axis & 1) == 0 || along.are_kept())
      rest.push_back((mask >> axis & 1) == 0 ? a.shape()[axis] : 1);
  std::vector<long> want(rest.size());
  for (std::size_t n = 0; n < values.size(); ++n) {
    const std::size_t index[] = {n / a.extent(2) / a.extent(1),
                                 n / a.extent(2) % a.extent(1),
                                 n % a.extent(2)};
    std::size_t at = 0;
    for (std::size_t axis = 0; axis < 3; ++axis)
      at = (mask >> axis & 1) != 0 ? at : (at * a.shape()[axis]) + index[axis];
    want[at] += values[n];
  }
  expectEach("axes " + std::to_string(mask), gpurw::sum(a, along), rest,
             [&](long n) { return want[n]; });
  if (mask == 7)
    expect("whole", gpurw::sum(a) == want[0]);
}

static void testPrefixSum(const gpurw::view<const int> &a, int axis) {
  const std::vector<int> values = a.to_vector();
  std::vector<long> want(values.begin(), values.end());
  const std::size_t stride =
      axis == 2 ? 1 : a.extent(2) * (axis == 0 ? a.extent(1) : 1);
  for (std::size_t n = 0; n < want.size(); ++n)
    want[n] += n / stride % a.extent(axis) == 0 ? 0 : want[n - stride];
  expectEach("prefix sum", gpurw::prefix_sum(a, axis), a.shape(),
             [&](long n) { return want[n]; });
  expectEach("exclusive", gpurw::exclusive_prefix_sum(a, axis - 3), a.shape(),
             [&](long n) { return want[n] - values[n]; });
}

int main() {
  for (const std::size_t n : sizes)
    testWhole(n);
  testNumbers();
  for (const shape &extents :
       {shape(1, 1, 1), shape(3, 0, 2), shape(2, 3, 5), shape(1, 1, 7001),
        shape(1031, 2, 3), shape(3, 131, 70)}) {
    const auto whole = makeScrambled<int>(extents);
    for (const auto &a :
         {whole.slice(), whole.transpose(),
          whole.slice(range({}, {}, -1), range(), range({}, {}, 2))}) {
      testAxes(a, 0, {});
      testAxes(a, 1, 0);
      testAxes(a, 2, gpurw::axes(1).kept());
      testAxes(a, 4, -1);
      testAxes(a, 5, {2, 0});
      testAxes(a, 6, {1, 2});
      testAxes(a, 7, {0, 1, 2});
      for (int axis = 0; axis < 3; ++axis)
        testPrefixSum(a, axis);
    }
  }
  expectError("axis 1 is out of range",
              [] { gpurw::sum(makeScrambled<int>(2), 1); });
  expectError("dot takes equal shapes", [] {
    gpurw::dot(makeScrambled<float>(2), makeScrambled<float>(1));
  });
  return failures;
}
