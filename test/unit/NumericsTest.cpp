//===- NumericsTest.cpp - Intervals, the math table and cuts --------------===//

#include "gpu-rewrite/Numerics/Costs.h"
#include "gpu-rewrite/Numerics/MathTable.h"
#include "gpu-rewrite/Numerics/MinCut.h"

#include <cmath>
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <random>

using namespace gpurw;

namespace {

class Sampler {
public:
  Interval interval() {
    double a = end();
    double b = end();
    return {std::min(a, b), std::max(a, b)};
  }
  double within(Interval range) {
    return std::clamp(std::uniform_real_distribution(-12.0, 12.0)(generator),
                      range.lo, range.hi);
  }

private:
  double end() {
    return generator() % 4 == 0
               ? 0
               : std::uniform_real_distribution(-10.0, 10.0)(generator);
  }
  std::mt19937 generator{1};
};

/// Allows for the rounding that intervals do not track.
bool holds(Interval range, double value) {
  double slack = std::isfinite(value) ? 1e-12 * std::abs(value) : 0;
  return std::isnan(value) ||
         (value + slack >= range.lo && value - slack <= range.hi);
}

} // namespace

TEST(Interval, ArithmeticHoldsEveryResult) {
  Sampler sampler;
  for (int trial = 0; trial < 5000; ++trial) {
    Interval a = sampler.interval();
    Interval b = sampler.interval();
    double x = sampler.within(a);
    double y = sampler.within(b);
    ASSERT_TRUE(holds(a + b, x + y) && holds(a - b, x - y) &&
                holds(a * b, x * y) && holds(a / b, x / y) &&
                holds(square(a), x * x))
        << x << " " << y;
  }
}

TEST(Interval, KeepsSignsThroughInfiniteEnds) {
  EXPECT_EQ(square(Interval{}), (Interval{0, Interval::infinity}));
  EXPECT_EQ(Interval::point(1) / (Interval::point(1) + abs(Interval{})),
            (Interval{0, 1}));
}

TEST(MathTable, BoundsHoldWhatLibmComputes) {
  void *libm = dlopen("libm.so.6", RTLD_NOW);
  Sampler sampler;
  int functionsChecked = 0;
  for (const MathFunction &function : getMathFunctions()) {
    void *reference = dlsym(libm, function.getName(false).c_str());
    if (!reference || function.result != 'f' ||
        !llvm::StringRef("ff").starts_with(function.parameters))
      continue;
    ++functionsChecked;
    for (int trial = 0; trial < 500; ++trial) {
      std::vector<Interval> ranges{sampler.interval(),
                                   trial % 3 ? sampler.interval()
                                             : Interval::point(trial % 5)};
      double x = sampler.within(ranges[0]);
      double y = sampler.within(ranges[1]);
      ranges.resize(function.parameters.size());
      double result =
          ranges.size() == 1
              ? reinterpret_cast<double (*)(double)>(reference)(x)
              : reinterpret_cast<double (*)(double, double)>(reference)(x, y);
      ASSERT_TRUE(holds(evaluate(function, ranges), result))
          << function.name.str() << "(" << x << ", " << y << ")";
    }
  }
  EXPECT_GT(functionsChecked, 35);
}

TEST(MathTable, KnowsEachSpelling) {
  const MathFunction *exp = findMathFunction("exp");
  ASSERT_NE(exp, nullptr);
  EXPECT_EQ(findMathFunction("__nv_expf"), exp);
  EXPECT_EQ(findMathOperation("math.exp"), exp);
  EXPECT_EQ(findMathFunction("erf")->name, "erf");
  EXPECT_EQ(findMathFunctionInSource("max")->name, "fmax");
  EXPECT_EQ(findMathFunction("max"), nullptr);
}

TEST(MathTable, IntrinsicsStayInTheirDomains) {
  auto isAllowed = [](const char *name,
                      const std::vector<Interval> &arguments) {
    return !findMathFunction(name)->getIntrinsic()->checkDomain(arguments);
  };
  EXPECT_TRUE(isAllowed("exp", {Interval{}}));
  EXPECT_TRUE(isAllowed("cos", {{-3, 3}}));
  EXPECT_FALSE(isAllowed("cos", {{0, 4}}));
  EXPECT_FALSE(isAllowed("sin", {{0, 1}}));
  EXPECT_FALSE(isAllowed("log", {{0.9, 5}}));
  EXPECT_FALSE(isAllowed("pow", {{-1, 1}, {2.5, 2.5}}));
  EXPECT_TRUE(getFastDivision().checkDomain(Interval{1, 2e38}));
}

TEST(Costs, FollowTheCard) {
  EXPECT_EQ(findGpuCosts("H100")->doubleOperation, 2U);
  EXPECT_EQ(findGpuCosts("sm_89")->doubleOperation, 64U);
  EXPECT_FALSE(findGpuCosts("sm_9"));
}

TEST(MinCut, MatchesTryingEverySplit) {
  constexpr unsigned size = 8;
  std::mt19937 generator(2);
  for (int trial = 0; trial < 200; ++trial) {
    MinCut cut;
    for (unsigned vertex = 2; vertex < size; ++vertex)
      cut.addVertex();
    std::vector<std::tuple<unsigned, unsigned, int64_t>> edges;
    for (int count = 0; count < 20; ++count) {
      auto [from, to, cost] = edges.emplace_back(
          generator() % size, generator() % size, generator() % 9);
      cut.addEdge(from, to, cost);
    }
    auto getCost = [&](auto isOnSourceSide) {
      int64_t total = 0;
      for (auto [from, to, cost] : edges)
        total += isOnSourceSide(from) && !isOnSourceSide(to) ? cost : 0;
      return total;
    };
    int64_t cheapest = INT64_MAX;
    for (unsigned sides = 1; sides < 1U << size; sides += 4)
      cheapest = std::min(cheapest, getCost([&](unsigned vertex) {
                            return (sides >> vertex & 1) != 0;
                          }));
    std::vector<bool> found = cut.solve();
    ASSERT_EQ(getCost([&](unsigned vertex) -> bool { return found[vertex]; }),
              cheapest);
  }
}
