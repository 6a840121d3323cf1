//===- kernels.cpp - Launches, groups and atomics -------------------------===//

// RUN: %array-suite %s %t

#include "suite.h"

using gpurw::array;
using gpurw::group;
using gpurw::group_item;
using gpurw::item;
using gpurw::range;
using gpurw::shape;
using gpurw::shared;
using gpurw::span;

static void axpy(std::size_t i, span<float> y, float a, span<const float> x) {
  y(i) += a * x(i);
}

static void testIndices() {
  for (const std::size_t n : sizes) {
    auto y = makeScrambled<float>(n);
    const auto x = makeScrambled<float>(2 * n);
    gpurw::launch(n, axpy, y, 3, x.slice(range({}, {}, 2)));
    expectEach("a plain function", y, n,
               [](long i) { return scramble(i) + (3 * scramble(2 * i)); });
  }
  const auto number = [](item<3> at, span<long> out) {
    out(at[2], at[1], at[0]) =
        (at.linear() * 1000) + ((at[0] * at.extent(1)) + at[1] - at[2]);
  };
  for (const shape &extents :
       {shape(1, 1, 1), shape(2, 0, 3), shape(3, 5, 67)}) {
    auto out = gpurw::zeros<long>(extents);
    gpurw::launch(extents, number, out.transpose());
    const auto last = static_cast<long>(extents[2]);
    expectEach("Cartesian", out, extents,
               [&](long n) { return (n * 1000) + (n / last) - (n % last); });
  }
  auto flat = gpurw::zeros<long>(4);
  expectError("items of rank 3, and the range is (4)",
              [&] { gpurw::launch(4, number, flat); });
  expectError("", [&] {
    gpurw::launch({1, 1, 1}, number, flat);
    gpurw::synchronize();
  });
}

/// A tree in shared memory, with a barrier in a loop.
static void addUp(group_item<1> at, span<const int> values, span<int> tile,
                  span<long> total) {
  const std::ptrdiff_t own = at.local(0);
  tile[own] = values(at);
  for (std::ptrdiff_t step = 1; step < at.local_size(); step *= 2) {
    at.barrier();
    if ((own & ((2 * step) - 1)) == 0 && own + step < at.local_size())
      tile[own] += tile[own + step];
  }
  if (own == 0)
    gpurw::atomic_add(total[0], tile[0]);
}

static void testGroups() {
  for (const std::size_t n : {0, 1, 63, 65, 1301}) {
    const auto values = makeScrambled<int>(n);
    long want = 0;
    for (const int value : values.to_vector())
      want += value;
    for (const group &each : {group(), group(1), group(33), group(1024)}) {
      array<long> total(1);
      gpurw::launch(n, each, addUp, values, shared<int>(), total);
      expect("a tree", total.get(0) == want);
    }
  }

  // Values and a local array live across the barriers, and some items leave.
  const auto mirror = [](group_item<2> at, span<int> a, span<char> flags,
                         span<int> tile) {
    int digits[4];
    for (int k = 0; k < 4; ++k)
      digits[k] = a(at) + k;
    tile(at.local(0), at.local(1)) = a(at);
    flags[at.local_linear()] = static_cast<char>(at.local(1));
    at.barrier();
    const int other = tile(at.local_extent(0) - 1 - at.local(0), at.local(1));
    if (at.local(1) == 2)
      return;
    at.barrier();
    a(at) = other + digits[flags[at.local_linear()] % 4] +
            static_cast<int>((1000 * at.group_linear()) + (100 * at.group(1)));
  };
  auto a = makeScrambled<int>({11, 17});
  gpurw::launch(a.shape(), group(4, 5), mirror, a, shared<char>(21),
                shared<int>());
  expectEach("tiles", a, a.shape(), [](long n) {
    const long i = n / 17;
    const long j = n % 17;
    const long partner =
        (i / 4 * 4) + std::min(4L, 11 - (i / 4 * 4)) - 1 - (i % 4);
    return scramble(n) +
           (j % 5 == 2
                ? 0
                : scramble((partner * 17) + j) + (j % 5 % 4) +
                      (1000 * ((i / 4 * 4) + (j / 5))) + (100 * (j / 5)));
  });
  expectError("from 1 to 1024 items", [&] {
    gpurw::launch(a.shape(), group(33, 32), mirror, a, shared<char>(),
                  shared<int>());
  });
  expectError("bytes of shared memory", [&] {
    gpurw::launch(a.shape(), mirror, a, shared<char>(50000), shared<int>());
  });
}

static void increment(item<1> at, span<int> a) { ++a(at); }
static void rotate(group_item<1> at, span<int> a) {
  const int next =
      a[at[0] - at.local(0) + ((at.local(0) + 1) % at.local_size())];
  at.barrier();
  a(at) = next;
}

static void testLeavers() {
  // The two functions have one type in LLVM.
  auto a = makeScrambled<int>(2000);
  gpurw::launch(a.size(), increment, a);
  gpurw::launch(a.size(), group(50), rotate, a);
  expectEach("plain functions of both kinds", a, 2000, [](long i) {
    return scramble((i / 50 * 50) + ((i + 1) % 50)) + 1;
  });

  const auto tree = [](group_item<1> at, span<int> total, span<int> tile) {
    int sum = 1;
    for (long step = 1; step < at.local_size(); step *= 2) {
      if ((at[0] & step) != 0) {
        tile(at) = sum;
        return;
      }
      at.barrier();
      sum += tile[at[0] + step];
    }
    total[0] = sum;
  };
  array<int> total(1);
  gpurw::launch(64, group(64), tree, total, shared<int>());
  expect("a barrier waits for items that write and return", total.get(0) == 64);
}

static void testAtomics() {
  constexpr long n = 20001;
  array<int> counts(101);
  array<double> reals(std::vector{0.0, 1e9, -1e9});
  array<unsigned> bits(std::vector{0U, ~0U, 0U, 0U});
  array<int> tickets(n);
  const auto update = [](long i, span<int> bins, span<double> real,
                         span<unsigned> word, span<int> taken) {
    const int value = scramble(i);
    gpurw::atomic_add(bins[value + 50], 1);
    gpurw::atomic_add(real[0], value);
    gpurw::atomic_min(real[1], value);
    gpurw::atomic_max(real[2], value);
    gpurw::atomic_or(word[0], 1U << (i % 31));
    gpurw::atomic_and(word[1], ~(1U << (i % 30)));
    gpurw::atomic_xor(word[2], static_cast<unsigned>(i * i));
    ++taken[gpurw::atomic_add(word[3], 1)];
  };
  gpurw::launch(n, update, counts, reals, bits, tickets);
  std::vector<int> wantCounts(101);
  std::vector<double> wantReals{0, -50, 50};
  std::vector<unsigned> wantBits{0x7fffffff, 0xc0000000, 0, n};
  for (long i = 0; i < n; ++i) {
    ++wantCounts[scramble(i) + 50];
    wantReals[0] += scramble(i);
    wantBits[2] ^= static_cast<unsigned>(i * i);
  }
  expect("atomics", counts.to_vector() == wantCounts &&
                        reals.to_vector() == wantReals &&
                        bits.to_vector() == wantBits);
  expectEach("old values", tickets, n, [](long) { return 1; });

  array<long> cells(3);
  const auto swap = [](long i, span<long> cell) {
    gpurw::atomic_add(cell[1], gpurw::atomic_exchange(cell[0], i));
    for (long seen = 0, old = -1; seen != old;)
      seen = gpurw::atomic_compare_exchange(cell[2], old = seen, seen + 2);
  };
  gpurw::launch(300, swap, cells);
  expect("exchanges",
         cells.get(0) + cells.get(1) == 299 * 150 && cells.get(2) == 600);
}

static void testFaults() {
  array<int> a = makeScrambled<int>(1000);
  const auto check = [](group_item<1> at, span<const int> values) {
    at.barrier();
    if (values(at) == -49)
      throw std::domain_error("a bad value");
    at.barrier();
  };
  for (int round = 0; round < 2; ++round) {
    expectError("a bad value", [&] {
      gpurw::launch(a.size(), group(50), check, a);
      gpurw::synchronize();
    });
    expectEach("arrays outlive a fault", a, 1000, scramble);
  }
}

int main() {
  testIndices();
  testGroups();
  testLeavers();
  testAtomics();
  testFaults();
  std::atexit([] {
    testGroups();
    if (failures > 0)
      std::_Exit(1);
  });
  return failures;
}
