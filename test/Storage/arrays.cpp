// The array library, on the CPU and on the emulator.
// RUN: gpu-rewrite run %s --all --device=cpu --explain -- -I%inputs 2>&1 | FileCheck %s
// RUN: %emulate %s --all -- -I%inputs
// RUN: gpu-rewrite %s --all -o %t.cpp -- -I%inputs
// RUN: g++ -std=c++17 -Wall -Wextra -Werror %t.cpp -I%inputs -I%resources/include %resources/libgpurwRuntime.a -pthread -ldl -o %t && %t
#include "expect.h"
#include <cstdint>
#include <gpu-rewrite/array.h>

int main() {
  const int n = 1000;
  // CHECK-DAG: 'values' keeps its 8 bytes an element and is converted at the copy
  // CHECK-DAG: 'x' is narrowed from 8 to 4
  // CHECK-DAG: 'y' is narrowed from 8 to 4
  // CHECK-DAG: 'k' is narrowed from 8 to 4
  // CHECK-DAG: 'position' keeps its 8 bytes an element{{.*}}[running-total]
  // CHECK-DAG: 'a' keeps its 8 bytes an element{{.*}}[cancellation]
  std::vector<double> values(n);
  std::vector<std::int64_t> counts(n);
  for (int i = 0; i < n; ++i) {
    values[i] = 0.001 * i;
    counts[i] = i;
  }
  const gpurw::array<double> x(values);
  const gpurw::array<std::int64_t> k(counts);
  gpurw::array<double> y = gpurw::map([](double value, std::int64_t count) { return 2 * value + count; }, x, k);
  const std::vector<double> result = y.to_vector();
  expectNear("result", result[999], 2 * values[999] + 999, 1e-6L);
  expectNear("sum", gpurw::sum(x), 499.5L, 1e-6L);

  gpurw::array<double> position(n, 1000.0);
  for (int step = 0; step < 100; ++step)
    position = gpurw::map([](double old, double speed) { return old + 1e-6 * speed; }, position, x);
  expectNear("position", position.to_vector()[500] - 1000, 5e-5L, 1e-4L);

  const gpurw::array<double> a(n, 1e-4);
  const gpurw::array<double> halves = gpurw::map([](double angle) { return (1 - std::cos(angle)) / (angle * angle); }, a);
  expectNear("halves", halves.to_vector()[0], 0.5L, 1e-6L);
  const gpurw::array<double> generic(1, 3.0);
  const auto doubled = gpurw::map([](auto value) { return value + value; }, generic).to_vector();
  expectNear("the host's arithmetic on a deduced type", doubled[0] / 7, 6.0L / 7, 1e-15L);
  // CHECK-DAG: 'state' keeps its 8 bytes an element
  // CHECK-DAG: 'next' keeps its 8 bytes an element
  // CHECK-DAG: 'read' keeps its 8 bytes an element
  gpurw::array<double> state(n, 1.0);
  gpurw::array<double> next(n);
  for (int step = 0; step < 100; ++step) {
    next = state + 1e-9;
    state = gpurw::map([](double value) { return value; }, next);
  }
  expectNear("a total that passes through an operator", state.to_vector()[0] - 1, 1e-7L, 1e-6L);
  const gpurw::array<double> read(gpurw::shape(2, 3), 1 + 1e-12);
  expectTrue("an element that the host reads", read.get(1, 2) > 1);
  return failures;
}
