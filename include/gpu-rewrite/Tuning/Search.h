//===- Search.h - Which trials to run ---------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_TUNING_SEARCH_H
#define GPU_REWRITE_TUNING_SEARCH_H

#include "gpu-rewrite/Tuning/Trials.h"

namespace gpurw {

struct SearchSpace {
  std::optional<double> tolerance;
  /// The share by which one cost has to be lower than another.
  double margin = 0;
  /// Whether a rule may be overruled, and a sum become a pair.
  bool variesFloats = true;
  bool variesMath = true;
  bool variesStorage = true;
};

/// The cheapest passing trial that the search finds from `first`, or null.
const Trial *search(Trials &trials, const Trial &first,
                    const SearchSpace &space);

/// A line to blame, with the others that have to stay wide for it.
struct Remedy {
  Culprit culprit;
  std::vector<SourcePosition> feeders;
};

struct Repair {
  std::vector<Remedy> remedies;
  /// The trial that has them all. Null if it could not be run.
  const Trial *trial = nullptr;
};

/// Keeps the lines that are to blame until a trial passes, or for `rounds`.
/// Without `space` it makes only the change that a `keep` comment makes.
Repair repair(Trials &trials, const Trial &failed, unsigned rounds,
              std::optional<double> tolerance,
              const SearchSpace *space = nullptr);

} // namespace gpurw

#endif // GPU_REWRITE_TUNING_SEARCH_H
