//===- Trials.h - What a search can try -------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_TUNING_TRIALS_H
#define GPU_REWRITE_TUNING_TRIALS_H

#include "gpu-rewrite/Plan/Evidence.h"
#include "gpu-rewrite/Tuning/Request.h"

namespace gpurw {

struct Trial {
  const LineFacts *findLine(const Anchor &anchor) const;
  const LineFacts *findLine(const SourcePosition &position) const;

  Tuning tuning;
  /// Trials that come to the same code share their number and their verdict.
  unsigned number = 0;
  std::string purpose;
  Verdict verdict;
  std::string fingerprint;
  bool changesAnything = false;
  std::vector<LineFacts> lines;
  std::vector<Anchor> buffers;
};

struct Candidate {
  Tuning tuning;
  /// For the user, such as "float on 3 more lines".
  std::string purpose;
};

class Trials {
public:
  virtual ~Trials() = default;

  /// Tries the first of `candidates`, unless that has been done. Idle cores try
  /// the others, which are likely to come next. Null once no more can be tried.
  virtual const Trial *run(llvm::ArrayRef<Candidate> candidates) = 0;
  /// The lines at which the errors of `trial` are born, the worst first.
  virtual llvm::ArrayRef<Culprit> blame(const Trial &trial) = 0;
};

} // namespace gpurw

#endif // GPU_REWRITE_TUNING_TRIALS_H
