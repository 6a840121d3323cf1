// `map` and `sum` keep their results when the rules are overridden.
// RUN: gpu-rewrite run %s --force --explain --device=cpu -- -I%inputs 2>&1 | FileCheck %s
// RUN: %emulate %s --force -- -I%inputs
#include "expect.h"
#include <gpu-rewrite/array.h>

template <class Work> static bool throws(Work work) {
  try {
    work();
  } catch (const gpurw::error &) {
    return true;
  }
  return false;
}

struct Point { float x; short tag; };

int main() {
  for (int n : {0, 1, 31, 64, 65, 1000, 300001}) {
    std::vector<int> ramp(n);
    std::iota(ramp.begin(), ramp.end(), 0);
    const gpurw::array<int> v(ramp);
    const long offset = 1L << 40;
    gpurw::array wide = gpurw::map([=](long i) { return offset + 2 * i; }, v);
    wide = gpurw::map([](long a, long b) { return a - b; }, wide, gpurw::map([](int i) { return i + 1; }, v));
    expectTrue("integer sum", gpurw::sum(wide) == n * (offset - 1) + n * (n - 1L) / 2);
    gpurw::array<bool> odd = gpurw::map([](int i) { return i % 2 == 1; }, v);
    expectTrue("count", gpurw::sum(odd) == n / 2u && odd.to_vector().size() == ramp.size());
  }

  const gpurw::array<float> tenths(20000000, 0.1f);
  expectNear("long float sum", gpurw::sum(tenths), 20000000 * (long double)0.1f, 1e-7L);

  // CHECK: :[[@LINE+1]]:{{.*}} remark: narrowed to float
  expectNear("terms narrow", gpurw::sum(gpurw::map([](double x) { return std::exp(x); }, tenths)), 2e7L * expl(0.1f), 1e-6L);

  gpurw::array<Point> points(100, Point{1.5f, 7});
  const gpurw::array<Point> before = points;
  points = gpurw::map([](Point p) { return Point{p.x * p.tag, short(p.tag + 1)}; }, points);
  expectTrue("structs", points.to_vector()[99].x == 10.5f && points.to_vector()[99].tag == 8);
  expectTrue("copies are deep", before.to_vector()[99].tag == 7);

  auto later = gpurw::map([](int i) { return i * i; }, gpurw::array<int>(3, 5));
  expectTrue("a map keeps its arrays alive", later.to_vector() == std::vector<int>(3, 25));

  expectTrue("unequal sizes", throws([&] { gpurw::map([](float, Point) { return 0; }, tenths, points); }));
  return failures;
}
