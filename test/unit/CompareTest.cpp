//===- CompareTest.cpp - The error in what a program prints ---------------===//

#include "../../lib/Tuning/Compare.h"

#include <cmath>
#include <cstring>
#include <gtest/gtest.h>

using namespace gpurw;

static Deviation compareThree(const Three<std::string> &texts,
                              const Limits &limits) {
  Deviation deviation;
  compareFile(texts, 0, limits, deviation);
  return deviation;
}

static Limits makeLimits(double tolerance) {
  Limits limits;
  limits.tolerance = tolerance;
  return limits;
}

static Deviation compareTwo(const std::string &original,
                            const std::string &rewritten,
                            const Limits &limits = makeLimits(1e-3)) {
  return compareThree({original, original, rewritten}, limits);
}

TEST(Compare, WordsFailAtAnyTolerance) {
  Deviation found = compareTwo("n 3\nPASS\n", "n 3\nFAIL\n", makeLimits(1e9));
  EXPECT_FALSE(found.passes);
  EXPECT_EQ(found.detail, "says 'FAIL', said 'PASS'");
  EXPECT_FALSE(compareTwo("a\nb\n", "a\n").passes);
  EXPECT_FALSE(compareTwo("a\n", "a\nmismatch at 3\n").passes);
  EXPECT_FALSE(compareTwo("x PASS\ny FAIL\n", "x FAIL\ny PASS\n").passes);
}

TEST(Compare, AColumnHasOneNorm) {
  // The difference is (0, 0.5), and the original (3, 4).
  Deviation found = compareTwo("v 3\nv 4\n", "v 3\nv 4.5\n");
  EXPECT_DOUBLE_EQ(found.normwise, 0.1);
  EXPECT_DOUBLE_EQ(found.largest, 0.125);
  EXPECT_FALSE(found.passes);
}

TEST(Compare, ALargeNumberHidesNoOtherColumn) {
  EXPECT_FALSE(compareTwo("n 1e9 mean 2\n", "n 1e9 mean 3\n").passes);
}

TEST(Compare, TheLastPrintedDigitMayRound) {
  EXPECT_TRUE(compareTwo("0.1234\n", "0.1235\n", makeLimits(1e-9)).passes);
  EXPECT_FALSE(compareTwo("0.1234\n", "0.1237\n", makeLimits(1e-9)).passes);
  EXPECT_FALSE(
      compareTwo("count 1234\n", "count 1235\n", makeLimits(0)).passes);
}

TEST(Compare, CountsNewNansAndInfinities) {
  Deviation found = compareTwo("1 2 nan\n", "-nan inf nan\n", makeLimits(1e9));
  EXPECT_EQ(found.newNans, 1U);
  EXPECT_EQ(found.newInfinities, 1U);
  EXPECT_FALSE(found.passes);
}

TEST(Compare, SetsAsideOnlyWhatDiffersBetweenTheOriginalsRuns) {
  Limits limits = makeLimits(1e-3);
  std::string first = "sum 7 in 1.5 ms on alpha\n";
  std::string second = "sum 7 in 2.5 ms on beta\n";
  Deviation found =
      compareThree({first, second, "sum 7 in 0.1 ms on gamma\n"}, limits);
  EXPECT_TRUE(found.passes);
  EXPECT_EQ(found.setAside, 1U);
  EXPECT_FALSE(
      compareThree({first, second, "sum 8 in 1.5 ms on alpha\n"}, limits)
          .passes);
}

TEST(Compare, IgnoresTheTimeOfDay) {
  EXPECT_TRUE(
      compareTwo("began 2031-04-01 10:59:58\n", "began 2031-04-01 11:00:03\n")
          .passes);
}

TEST(Compare, ThreadsMayPrintInAnyOrder) {
  Limits limits = makeLimits(1e-3);
  std::string first = "t 1 = 5\nt 2 = 9\n";
  std::string second = "t 2 = 9\nt 1 = 5\n";
  EXPECT_TRUE(compareThree({first, second, second}, limits).passes);
  EXPECT_FALSE(
      compareThree({first, second, "t 2 = 5\nt 1 = 9\n"}, limits).passes);
}

TEST(Compare, HasAFloorAndIgnoresLines) {
  Limits limits = makeLimits(1e-3);
  EXPECT_FALSE(
      compareTwo("residual 1e-15\n", "residual 1e-7\n", limits).passes);
  limits.absolute = 1e-6;
  EXPECT_TRUE(compareTwo("residual 1e-15\n", "residual 1e-7\n", limits).passes);
  limits.ignoredLines = {translateRegex(R"(^took\s\d+)")};
  EXPECT_TRUE(compareTwo("took 5 steps\n", "took 9 steps\n", limits).passes);
  EXPECT_FALSE(compareTwo("it took 5\n", "it took 9\n", limits).passes);
}

TEST(Compare, ReadsRawArrays) {
  auto pack = [](const std::vector<double> &values) {
    std::string bytes(values.size() * sizeof(double), '\0');
    std::memcpy(bytes.data(), values.data(), bytes.size());
    return bytes;
  };
  // Their squares are past the range of a double.
  std::string original = pack({3e300, 4e300});
  Deviation found;
  compareFile({original, original, pack({3e300, 4.5e300})}, sizeof(double),
              makeLimits(0.2), found);
  EXPECT_NEAR(found.normwise, 0.1, 1e-15);
  EXPECT_TRUE(found.passes);
}

TEST(Compare, AWideTableHasColumnsToo) {
  std::string row = "1e9,1,1,1,1,1,1,1,1,";
  EXPECT_FALSE(
      compareTwo(row + "2\n" + row + "2\n", row + "2\n" + row + "3\n").passes);
}

static Deviation compareBuffer(const Three<std::vector<long double>> &values) {
  auto get = [&](size_t index) {
    return Sample{
        {values.original[index], values.again[index], values.rewritten[index]}};
  };
  auto describe = [](size_t index) { return std::to_string(index); };
  Deviation found;
  addSeries(
      {values.original.size(), false, get, describe, Series::Kind::Buffer},
      makeLimits(1e-3), found);
  return found;
}

TEST(Compare, ThreadsMayFillABufferInAnyOrder) {
  Deviation found = compareBuffer({{1, 2, 3}, {3, 1, 2}, {2, 3, 1}});
  EXPECT_TRUE(found.passes);
  EXPECT_EQ(found.compared, 3U);
  EXPECT_FALSE(compareBuffer({{1, 2, 3}, {3, 1, 2}, {2, 4, 1}}).passes);
}

TEST(Compare, RandomValuesMustStayFinite) {
  EXPECT_EQ(compareBuffer({{1, 2}, {3, 4}, {5, 6}}).setAside, 2U);
  EXPECT_FALSE(compareBuffer({{1, 2}, {3, 4}, {5, NAN}}).passes);
}

TEST(Compare, AHugeMarkHidesNoOtherValue) {
  Deviation found =
      compareBuffer({{3, 1e30L, 4}, {3, 1e30L, 4}, {3, 1.0000001e30L, 4.5}});
  EXPECT_DOUBLE_EQ(found.normwise, 0.1);
  EXPECT_EQ(found.detail, "2 is 4.5, was 4");
}

TEST(Compare, ARateGoesWithItsTime) {
  EXPECT_TRUE(compareThree({"1.3 ms, 0.00 GB/s\n", "9.1 ms, 0.00 GB/s\n",
                            "0.7 ms, 0.01 GB/s\n"},
                           makeLimits(1e-3))
                  .passes);
  EXPECT_FALSE(compareTwo("speed 3 m/s\n", "speed 4 m/s\n").passes);
}
