//===- huge.cpp - More than 2^31 elements ---------------------------------===//

// Skipped unless lit is given -Dhuge=1, as it needs 5 GB of memory.
// REQUIRES: huge
// RUN: gpu-rewrite run %s --device=cpu

#include "suite.h"

int main() {
  constexpr long n = (1L << 31) + 1001;
  gpurw::array<std::uint8_t> a = gpurw::arange(n) % 251;
  long want = 0;
  for (long i = 0; i < n; ++i)
    want += i % 251;
  expect("sum", static_cast<long>(gpurw::sum(a)) == want);
  expect("the last element", a.get(-1) == (n - 1) % 251);

  a = a.slice(gpurw::range({}, {}, -1));
  expect("reversed in place", a.get(0) == (n - 1) % 251 && a.get(n - 2) == 1);
  const auto mark = [](gpurw::group_item<1> at, gpurw::span<std::uint8_t> out) {
    out(at) = at.linear() >= (1L << 31) ? 1 : 0;
  };
  gpurw::launch(n, mark, a);
  expect("a launch", gpurw::count(a) == 1001);
  const auto rows = a.slice(gpurw::range(1, {})).reshape({2, n / 2});
  expect("along an axis", gpurw::sum(rows, 1).to_vector() ==
                              std::vector<std::uint64_t>{0, 1001});
  return failures;
}
