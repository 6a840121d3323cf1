//===- Findings.h - A plan as its readers see it ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_FINDINGS_H
#define GPU_REWRITE_PLAN_FINDINGS_H

#include "gpu-rewrite/Plan/Plan.h"

namespace gpurw {

/// What stays as it was inside a library is no concern of the user's.
inline bool isNews(const Decision &decision) {
  return decision.isInUserCode || decision.isNarrowed();
}

/// One decision for each site, call path and outcome, in the order of the text.
std::vector<const Decision *> listSites(const Plan &plan);

/// A place where a numerical rule found something, and what it keeps.
struct Hazard {
  SourcePosition origin;
  Rule rule;
  std::vector<const Decision *> kept;
  /// The largest share that it blocks of one kernel's arithmetic.
  double gain = 0;
  std::string kernel;

  /// The operations that it keeps, counting each piece of text once.
  size_t countOperations() const;
  bool operator<(const Hazard &other) const {
    return std::tie(other.gain, origin, rule) <
           std::tie(gain, other.origin, other.rule);
  }
};

/// Those that block the most come first.
std::vector<Hazard> rankHazards(const Plan &plan);

/// Such as "kept in double: it is a running sum".
std::string describe(const Decision &decision);
llvm::StringRef getName(Aspect aspect);
llvm::StringRef getName(Outcome outcome);
llvm::StringRef getName(Ground ground);
/// What a user calls the function `symbol`.
std::string getDisplayName(const std::string &fullSymbol);

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_FINDINGS_H
