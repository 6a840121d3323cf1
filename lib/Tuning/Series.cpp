//===- Series.cpp - The error of a series of numbers ----------------------===//

#include "Compare.h"

#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace gpurw {
namespace {

/// The range of a long double holds the square of any double.
class Differences {
public:
  Differences(const Series &series, const Limits &limits);

  bool isUnstable(const Sample &sample) const;
  void add(size_t index, const Sample &sample);
  Deviation finish();

  uint64_t written = 0;

private:
  const Series &series;
  const Limits &limits;
  long double typical = 0;
  /// A huge value that stands alone, such as a mark for "no hit". Zero for
  /// none.
  long double outlier = 0;
  struct Norms {
    long double values = 0;
    long double errors = 0;
  } usual, outlying;
  long double worstError = 0;
  size_t worst = 0;
  Deviation found;
};

} // namespace

static bool areAlike(long double a, long double b) {
  return a == b || (std::isnan(a) && std::isnan(b));
}

Differences::Differences(const Series &series, const Limits &limits)
    : series(series), limits(limits) {
  constexpr long double leastOutlier = 1e9;
  constexpr long double leastGap = 1e5;
  long double next = 0;
  long double largestSquares = 0;
  for (size_t index = 0; index < series.size; ++index) {
    std::optional<Sample> sample = series.get(index);
    written += sample ? 1 : 0;
    long double size = sample ? std::abs(sample->values.original) : 0;
    if (!std::isfinite(size))
      continue;
    if (size > outlier) {
      next = std::exchange(outlier, size);
      typical += std::exchange(largestSquares, 0);
    } else if (size < outlier) {
      next = std::max(next, size);
    }
    (size == outlier ? largestSquares : typical) += size * size;
  }
  if (outlier < leastOutlier || outlier < leastGap * next || next == 0) {
    outlier = 0;
    typical += largestSquares;
  }
  typical = std::sqrt(typical / std::max<uint64_t>(written, 1));
}

/// The order of atomic additions moves the last digits, which still leaves
/// enough to judge.
bool Differences::isUnstable(const Sample &sample) const {
  constexpr double usualTolerance = 1e-6;
  auto [original, again, rewritten] = sample.values;
  if (areAlike(original, again))
    return false;
  return series.isIntegral || !std::isfinite(original) ||
         !(std::abs(original - again) <=
           limits.tolerance.value_or(usualTolerance) / 4 *
               std::max(std::abs(original), typical));
}

void Differences::add(size_t index, const Sample &sample) {
  auto [original, again, rewritten] = sample.values;
  ++found.compared;
  Norms &norms =
      outlier != 0 && std::abs(original) == outlier ? outlying : usual;
  if (std::isfinite(original))
    norms.values += original * original;
  if (areAlike(original, rewritten))
    return;
  long double error = HUGE_VALL;
  if (std::isnan(rewritten)) {
    ++found.newNans;
  } else if (std::isinf(rewritten)) {
    ++found.newInfinities;
  } else if (series.isIntegral || !std::isfinite(original)) {
    ++found.mismatches;
  } else {
    error = std::abs(rewritten - original);
    error = error <= limits.absolute || error <= 1.01L * sample.unit
                ? 0
                : error - sample.unit;
    norms.errors += error * error;
    if (original != 0)
      found.largest =
          std::max<double>(found.largest, error / std::abs(original));
    if (&norms == &outlying)
      error *= typical / outlier;
  }
  if (error > worstError)
    std::tie(worstError, worst) = std::pair(error, index);
}

Deviation Differences::finish() {
  for (const Norms &norms : {usual, outlying})
    if (norms.errors > 0)
      found.normwise = std::max<double>(found.normwise,
                                        std::sqrt(norms.errors / norms.values));
  if (found.newNans + found.newInfinities > 0)
    found.normwise = HUGE_VAL;
  found.largest = std::max(found.largest, found.normwise);
  double allowed = series.isIntegral
                       ? limits.mismatches * static_cast<double>(found.compared)
                       : 0;
  found.passes =
      found.newNans + found.newInfinities == 0 &&
      (!limits.tolerance || (found.normwise <= *limits.tolerance &&
                             static_cast<double>(found.mismatches) <= allowed));
  if (std::optional<Sample> sample =
          worstError > 0 ? series.get(worst) : std::nullopt) {
    auto spell = [&](long double value) {
      return series.isIntegral ? std::to_string(static_cast<int64_t>(value))
                               : formatValue(static_cast<double>(value));
    };
    found.detail = series.describe(worst) + " is " +
                   spell(sample->values.rewritten) + ", was " +
                   spell(sample->values.original);
  }
  return found;
}

/// Numbers come ahead of NaNs.
static void sortValues(std::vector<long double> &values) {
  llvm::sort(values, [](long double a, long double b) {
    return std::isnan(a) || std::isnan(b) ? !std::isnan(a) : a < b;
  });
}

/// For a series whose places differ between the original's runs. Its values may
/// still be the same, and it must not gain any that are not finite.
static void addUnstable(const Series &series, const Limits &limits,
                        Deviation &deviation) {
  Three<std::vector<long double>> all;
  for (size_t index = 0; index < series.size; ++index) {
    if (std::optional<Sample> sample = series.get(index)) {
      all.original.push_back(sample->values.original);
      all.again.push_back(sample->values.again);
      all.rewritten.push_back(sample->values.rewritten);
    }
  }
  if (series.kind == Series::Kind::Buffer) {
    for (auto *values : {&all.original, &all.again, &all.rewritten})
      sortValues(*values);
    auto get = [&](size_t index) {
      return Sample{
          {all.original[index], all.again[index], all.rewritten[index]}};
    };
    auto describe = [](size_t index) {
      return "in sorted order, [" + std::to_string(index) + "]";
    };
    return addSeries({all.original.size(), series.isIntegral, get, describe,
                      Series::Kind::SortedBuffer},
                     limits, deviation);
  }
  deviation.setAside += all.original.size();
  auto isNan = [](long double value) { return std::isnan(value); };
  auto isWild = [](long double value) { return !std::isfinite(value); };
  uint64_t wild = count_if(all.rewritten, isWild);
  // A rate is infinite if its time has rounded to zero.
  uint64_t nans = count_if(all.rewritten, isNan);
  if ((series.kind == Series::Kind::File ? nans : wild) == 0 ||
      any_of(all.original, isWild) || any_of(all.again, isWild))
    return;
  deviation.newNans += nans;
  deviation.newInfinities += wild - nans;
  deviation.normwise = deviation.largest = HUGE_VAL;
  deviation.passes = false;
  deviation.detail = "some values are no longer finite";
}

void addSeries(const Series &series, const Limits &limits,
               Deviation &deviation) {
  Differences differences(series, limits);
  uint64_t unstable = 0;
  for (size_t index = 0; index < series.size; ++index) {
    std::optional<Sample> sample = series.get(index);
    if (sample && differences.isUnstable(*sample))
      ++unstable;
    else if (sample)
      differences.add(index, *sample);
  }
  if (differences.written == 0)
    return;
  deviation.hasReals |= !series.isIntegral;
  // Where so many differ, the others agree by chance.
  if (4 * unstable >= differences.written)
    return addUnstable(series, limits, deviation);
  Deviation own = differences.finish();
  auto rank = [](const Deviation &each) {
    return std::tuple(!each.passes, each.normwise, !each.detail.empty());
  };
  if (rank(own) > rank(deviation))
    deviation.detail = own.detail;
  deviation.passes &= own.passes;
  deviation.compared += own.compared;
  deviation.setAside += unstable;
  deviation.newNans += own.newNans;
  deviation.newInfinities += own.newInfinities;
  deviation.mismatches += own.mismatches;
  deviation.normwise = std::max(deviation.normwise, own.normwise);
  deviation.largest = std::max(deviation.largest, own.largest);
}

} // namespace gpurw
