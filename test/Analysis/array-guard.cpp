// An array kernel tests its guard itself, on what its lambda captured.
// RUN: %emulate %s --explain -- -I%inputs 2>&1 | FileCheck %s
// CHECK: runs in 32 bits if it finds
#include "expect.h"
#include <gpu-rewrite/array.h>

static long digitSum(long first, long count, long base) {
  long sum = 0;
  for (long i = first; i < first + count; ++i)
    sum += i % base + i / base % base;
  return sum;
}

int main() {
  for (const long first : {1000L, (1L << 31) - 3, -7L}) {
    const long count = 9 + first % 2, base = 10 + first % 3;
    const auto sums = gpurw::map([=](int k) { return k + digitSum(first, count, base); }, gpurw::array<int>(2, 1));
    expectTrue("sum", sums.to_vector()[1] == 1 + digitSum(first, count, base));
  }
  return failures;
}
