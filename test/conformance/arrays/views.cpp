//===- views.cpp - Constructors, copies and views -------------------------===//

// RUN: %array-suite %s %t

#include "suite.h"

#include <gpu-rewrite/dlpack.h>

using gpurw::array;
using gpurw::range;
using gpurw::shape;

static void testConstructors() {
  struct Point {
    float x;
    short tag;
  };
  for (const std::size_t n : sizes) {
    expectEach("zeros", gpurw::zeros<double>(n), n, [](long) { return 0; });
    expectEach("ones", gpurw::ones<bool>({n, 3}), {n, 3},
               [](long) { return 1; });
    const std::complex<float> z(1, -2);
    expectEach("full", gpurw::full({1, n}, z), {1, n}, [&](long) { return z; });
    const array<Point> points(n, Point{1.5F, 7});
    expect("structs", n == 0 || points.get(-1).tag == 7);
    expectEach("arange", gpurw::arange(static_cast<int>(n)), n,
               [](long i) { return i; });
  }
  expectEach("no axes", gpurw::full(shape(), 4), shape(),
             [](long) { return 4; });
  expectEach("arange down", gpurw::arange(10, -3, -4), 4,
             [](long i) { return 10 - (4 * i); });
  expectEach(
      "arange of reals", gpurw::arange(0.0, 1.0, 0.3), 4,
      [](long i) { return 0.3L * i; }, 3e-16);
  expectEach("a real step between integers", gpurw::arange(0, 10, 2.5), 4,
             [](long i) { return 2.5 * i; });
  expectError("-1, which does not fit in uint64",
              [] { gpurw::arange(-1, std::size_t{3}); });
  expectEach("a list", array<int>{2, 3}, 2, [](long i) { return i + 2; });
  const array<double> line = gpurw::linspace(0.1, 0.7, 1001);
  expectEach(
      "linspace", line, 1001, [](long i) { return 0.1L + (0.0006L * i); },
      5e-16);
  expect("its ends are exact", line.get(0) == 0.1 && line.get(1000) == 0.7);

  array<int> original = makeScrambled<int>({4, 5});
  const array<int> copy = original;
  original.set(1000, 2, -1);
  expect("set", original.get(2, 4) == 1000);
  expectEach("copies are deep", copy, {4, 5}, scramble);
  const gpurw::view<int> alias = original;
  original = copy;
  expectEach("an equal shape keeps its memory", alias, {4, 5}, scramble);
  const array<int> moved = std::move(original);
  expectEach("moves", moved, {4, 5}, scramble);
}

static void testNarrowing() {
  expectEach("double to float", array<float>(std::vector{0.1, -1e30}), 2,
             [](long i) { return i == 0 ? 0.1F : -1e30F; });
  array<std::int32_t> small(std::vector<std::int64_t>{INT32_MIN, INT32_MAX});
  expectError("element 1 is 2147483648, which does not fit in int32",
              [&] { small.upload(std::vector<std::int64_t>{5, 1L << 31}); });
  expect("nothing was written", small.get(0) == INT32_MIN);
  expectError("-1, which does not fit in uint64",
              [] { return array<std::uint64_t>(std::vector{-1}); });
  expectError("1e+300, which does not fit in float32",
              [] { return array<float>(std::vector{1e300}); });
  expectError("3 values are given for the shape (2)",
              [&] { small.upload(std::vector{1, 2, 3}); });
}

/// Against Python's slices, written out as a loop.
static void testRanges() {
  const array<int> ramp = gpurw::arange(5);
  for (const int step : {-3, -1, 1, 2}) {
    for (int start = -7; start <= 7; ++start) {
      for (int stop = -7; stop <= 7; ++stop) {
        const int low = step < 0 ? -1 : 0;
        const auto settle = [&](int end) {
          return std::clamp(end < 0 ? end + 5 : end, low, low + 5);
        };
        std::vector<int> want;
        for (int i = settle(start); (settle(stop) - i) * step > 0; i += step)
          want.push_back(i);
        expect("range",
               ramp.slice(range(start, stop, step)).to_vector() == want);
      }
    }
  }
  expect("open ends",
         ramp.slice(range({}, {}, -2)).to_vector() == std::vector{4, 2, 0});
}

static void testViews() {
  array<int> a = makeScrambled<int>({3, 4, 70});
  const auto at = [](long i, long j, long k) {
    return scramble((i * 280) + (j * 70) + k);
  };
  expectEach("slice", a.slice(range(1, {}), 2, range(69, {}, -3)), {2, 24},
             [&](long n) { return at(1 + (n / 24), 2, 69 - (3 * (n % 24))); });
  expectEach("transpose", a.transpose(), {70, 4, 3},
             [&](long n) { return at(n % 3, n / 3 % 4, n / 12); });
  expectEach("permute", a.permute({1, -1, 0}), {4, 70, 3},
             [&](long n) { return at(n % 3, n / 210, n / 3 % 70); });
  expectEach("reshape", a.reshape({2, 1, -1}), {2, 1, 420}, scramble);
  expectEach("reshape with strides",
             a.slice(range(), range(), range(0, 10)).reshape({2, 6, 2, 5}),
             {2, 6, 2, 5}, [&](long n) { return at(0, n / 10, n % 10); });
  expectEach("broadcast_to",
             a.slice(0, range(), range(1, 2)).broadcast_to({2, 4, 3}),
             {2, 4, 3}, [&](long n) { return at(0, n / 3 % 4, 1); });
  const array<int> six = makeScrambled<int>({2, 3, 2, 3, 2, 3});
  expectEach("six axes", array<int>(six.transpose()).transpose(), six.shape(),
             scramble);

  a.slice(range(), 1).fill(-7);
  a.slice(range(), 0, 0).upload(std::vector{1L, 2L, 3L});
  expectEach("written through views", a, a.shape(), [](long n) {
    return n % 280 == 0 ? 1 + (n / 280) : n / 70 % 4 == 1 ? -7 : scramble(n);
  });
  auto first = a.slice(0);
  auto second = a.slice(1);
  static_assert(!std::is_move_assignable_v<decltype(first)>);
  swap(first, second);
  expect("swap rebinds", first.get(0, 0) == 2 && a.get(0, 0, 0) == 1);
  const auto orphan = makeScrambled<int>(9).slice(range(3, {}));
  expectEach("a view keeps its memory", orphan, 6,
             [](long i) { return scramble(i + 3); });

  expectError("index 3 is out of range; there are 3", [&] { a.get(3, 0, 0); });
  expectError("2 indices are given", [&] { a.get(0, 0); });
  expectError("too many indices", [&] { a.slice(0, 0, 0, 0); });
  expectError("cannot become (5)", [&] { a.reshape(5); });
  expectError("copy it into an array", [&] { a.transpose().reshape(840); });
  expectError("axis 0 is given twice", [&] { a.permute({0, 0, 1}); });
  expectError("an extent is -1", [] { gpurw::zeros<int>(-1); });
  expectError("more than can be addressed",
              [] { gpurw::zeros<char>({1L << 32, 1L << 32}); });
  expectError("more than can be addressed",
              [] { gpurw::zeros<int>(1L << 62); });
}

static void testExchange() {
  array<int> owner = makeScrambled<int>({6, 5});
  int releases = 0;
  {
    const auto columns = gpurw::wrap(owner.data() + 4, {5, 6}, {-1, 5},
                                     owner.get_device(), [&] { ++releases; });
    expectEach("wrap", columns, {5, 6},
               [](long n) { return scramble((n % 6 * 5) + 4 - (n / 6)); });
    expect("not released early", releases == 0);
  }
  expect("released once", releases == 1);

  DLManagedTensor *sent = gpurw::to_dlpack(owner.slice(range(1, {}, 2)));
  const DLTensor &tensor = sent->dl_tensor;
  expect("DLPack's fields",
         tensor.data == owner.data() + 5 && tensor.ndim == 2 &&
             tensor.shape[0] == 3 && tensor.strides[0] == 10 &&
             tensor.dtype.code == kDLInt && tensor.dtype.bits == 32 &&
             tensor.device.device_type ==
                 (owner.get_device().uses_host_memory() ? kDLCPU : kDLCUDA));
  owner = array<int>();
  expectError("the tensor's type is code 0",
              [&] { gpurw::from_dlpack<float>(sent); });
  expectEach("DLPack", gpurw::from_dlpack<int>(sent), {3, 5},
             [](long n) { return scramble(5 + (n / 5 * 10) + (n % 5)); });
}

int main() {
  testConstructors();
  testNarrowing();
  testRanges();
  testViews();
  testExchange();
  expect("all memory is back",
         gpurw::default_device().statistics().in_use == 0);
  return failures;
}
