//===- suite.h - What the parts of the array suite share --------*- C++ -*-===//
//
// Each part runs on the CPU back end, on the CUDA back end, and header-only.
// Expected values come from plain loops.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_TEST_CONFORMANCE_ARRAYS_SUITE_H
#define GPU_REWRITE_TEST_CONFORMANCE_ARRAYS_SUITE_H

#include <cstdio>
#include <gpu-rewrite/array.h>
#include <string>
#include <vector>

inline std::atomic<int> failures = 0;

inline void expect(const std::string &what, bool holds) {
  if (!holds)
    std::printf("FAIL %s\n", what.c_str());
  failures += holds ? 0 : 1;
}

/// Empty, one element, either side of a vector, and several odd chunks.
inline constexpr std::size_t sizes[] = {0, 1, 2, 63, 65, 1001, 70001};

template <class Function> auto tabulate(std::size_t count, Function function) {
  std::vector<decltype(function(0L))> values;
  values.reserve(count);
  for (std::size_t index = 0; index < count; ++index)
    values.push_back(function(static_cast<long>(index)));
  return values;
}

/// Whole numbers from -50 to 50 in no order, so that sums are exact.
inline int scramble(long index) {
  return static_cast<int>(index * index % 1009 % 101) - 50;
}

template <class T> gpurw::array<T> makeScrambled(const gpurw::shape &extents) {
  return {extents, tabulate(extents.size(), scramble)};
}

/// `want` takes the row-major index.
template <class Got, class Want>
void expectEach(const std::string &what, const Got &got,
                const gpurw::shape &extents, Want want, double tolerance = 0) {
  expect(what + ": shape " + to_string(got.shape()), got.shape() == extents);
  const auto values = got.to_vector();
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::complex<long double> wanted = want(static_cast<long>(index));
    const std::complex<long double> value = values[index];
    if (!(std::abs(value - wanted) <= tolerance * std::abs(wanted))) {
      expect(what + " of " + to_string(extents) + ": element " +
                 std::to_string(index) + " is " + std::to_string(value.real()) +
                 ", not " + std::to_string(wanted.real()),
             false);
      return;
    }
  }
}

template <class Error = gpurw::error, class Work>
void expectError(const std::string &text, Work work) {
  try {
    work();
    expect("an error with '" + text + "'", false);
  } catch (const Error &problem) {
    expect("'" + text + "' in '" + problem.what() + "'",
           std::string(problem.what()).find(text) != std::string::npos);
  }
}

#endif // GPU_REWRITE_TEST_CONFORMANCE_ARRAYS_SUITE_H
