//===- Evidence.h - What runs have shown ------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_EVIDENCE_H
#define GPU_REWRITE_PLAN_EVIDENCE_H

#include "gpu-rewrite/Plan/Faults.h"
#include "gpu-rewrite/Plan/Site.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

#include <optional>
#include <vector>

namespace gpurw {

/// How one output of the rewritten program differs from the original's.
struct Deviation {
  /// Empty for what the program as a whole does.
  std::string kernel;
  std::string output;
  /// The worst value, or what else has gone wrong.
  std::string detail{};
  bool passes = true;
  /// Counts from zero.
  unsigned input = 0;
  uint64_t compared = 0;
  /// Those that differ between two runs of the original.
  uint64_t setAside = 0;
  uint64_t newNans = 0;
  uint64_t newInfinities = 0;
  /// Integers that differ, and NaNs or infinities that are gone.
  uint64_t mismatches = 0;
  double normwise = 0;
  double largest = 0;
  // These two are only known of a run that has just been compared.
  bool hasReals = false;
  bool isPartial = false;

  std::string getName() const {
    return kernel.empty() ? output : kernel + ": " + output;
  }
};

/// In seconds, or by estimate in float additions.
struct KernelSpeed {
  std::string name;
  uint64_t launches = 0;
  double before = 0;
  double after = 0;

  double getSpeedup() const { return after > 0 ? before / after : 1; }
};

struct Verdict {
  std::vector<Deviation> deviations;
  /// Empty unless every run has come to its end.
  std::vector<KernelSpeed> speeds;
  bool hasHung = false;

  bool passes() const;
  /// The greatest norm-wise error. Infinite for a NaN or a broken run.
  double getError() const;
  /// Infinite without speeds.
  double getCost() const;
  double getSpeedup() const;
};

/// A line at which error is born.
struct Culprit {
  SourcePosition position;
  Fault fault = Fault::Rounding;
  /// The most that it moves a result, against the largest of its kind. Zero if
  /// it only turns a branch or an integer.
  double error = 0;
  /// An example: a value as it is, and as it becomes.
  double real = 0;
  double rewritten = 0;

  std::string describe() const;
};

llvm::StringRef getName(Fault fault);

struct TrialPoint {
  unsigned number = 0;
  std::string purpose;
  double speedup = 0;
  double error = 0;
  bool passes = false;
  bool isChosen = false;
};

struct Evidence {
  std::string device;
  bool isEstimate = false;
  /// A smaller change of speed is noise.
  double margin = 0;
  std::optional<double> tolerance;
  std::vector<std::string> inputs;
  Verdict verdict;
  /// The worst come first.
  std::vector<Culprit> lines;
  std::vector<TrialPoint> trials;

  /// Such as "2.5 times as fast" or "no gain".
  std::string describeSpeed(double speedup) const;
  /// Says how the speeds were found.
  std::string describeMethod() const;
  /// Whether `line` does more than round within the tolerance.
  bool isNotable(const Culprit &line) const {
    return tolerance && line.error > 0 ? line.error > *tolerance
                                       : line.fault != Fault::Rounding;
  }
};

/// With two digits.
std::string formatError(double error);
/// With the digits that tell a float from its neighbours.
std::string formatValue(double value);

/// The table of the outputs, and that of the speeds.
void printVerdict(const Evidence &evidence, llvm::raw_ostream &os);

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_EVIDENCE_H
