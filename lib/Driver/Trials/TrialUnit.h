//===- TrialUnit.h - What one file does for a trial -------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_TRIALS_TRIALUNIT_H
#define GPU_REWRITE_LIB_DRIVER_TRIALS_TRIALUNIT_H

#include "../Session.h"
#include "gpu-rewrite/Host/Host.h"

namespace gpurw {

/// Outside a trial, all its functions do nothing.
class TrialUnit {
public:
  TrialUnit(Session &session, const std::string &file, bool isCuda);

  /// Finds what `kernels` write, for the probe.
  void describe(const llvm::Module &module, llvm::ArrayRef<std::string> kernels,
                const SourceFacts &facts);
  /// Notes the plan. In a shadow run it gives way to the shadows.
  void take(PlannedModule &planned, const SourceFacts &facts,
            const DeviceCosts &costs);
  llvm::Error save();

  bool isShadow() const {
    return request && request->kind == TrialRequest::Kind::Shadow;
  }
  /// Null outside a trial.
  const ProbedUnit *getProbes() const { return request ? &probes : nullptr; }

private:
  std::string spell(const std::string &path) const;
  void addLines(const Plan &plan, const SourceFacts &facts);

  Session &session;
  const TrialRequest *request;
  ProbedUnit probes;
  UnitRecord record;
  /// All that decides the code.
  std::string choices;
};

/// Gives a module that has shadows the functions that they call, and `table`.
llvm::Error linkShadows(llvm::Module &module, const std::string &table,
                        const Installation &installation);

/// The options of a `launch` that a trial's build has started.
llvm::Expected<Options> joinTrial(Options options, const std::string &folder,
                                  const Installation &installation);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_TRIALS_TRIALUNIT_H
