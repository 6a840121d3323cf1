//===- Experiment.h - What check and tune both set up -----------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_TRIALS_EXPERIMENT_H
#define GPU_REWRITE_LIB_DRIVER_TRIALS_EXPERIMENT_H

#include "SourceBuilder.h"
#include "gpu-rewrite/Tuning/Bench.h"

namespace gpurw {

/// As shells report a program that an interrupt has ended.
inline constexpr int interruptedStatus = 130;

class Experiment {
public:
  explicit Experiment(Session &session) : session(session) {}

  /// Builds and runs the original. `common` is what all trials ask for.
  llvm::Error begin(TrialRequest common);
  /// Runs the trial that the user is told about.
  llvm::Expected<const Trial &> runShown(const Candidate &candidate);
  /// Prints how `trial` has fared.
  void show(const Trial &trial);
  /// Writes `outputs`, and the report of that trial.
  llvm::Error finish(const Trial &trial, std::vector<OutputFile> outputs);

  std::unique_ptr<WorkFolder> folder;
  Evidence evidence;
  /// One of these two is set.
  std::optional<SourceBuilder> sources;
  std::unique_ptr<Builder> project;
  std::optional<Bench> bench;

private:
  llvm::Error openFolder();
  llvm::Expected<std::string> chooseFirstDevice();

  Session &session;
};

/// What to do about an output that fails for a reason other than its accuracy.
void printHints(const Verdict &verdict, DiagnosticPrinter &printer);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_TRIALS_EXPERIMENT_H
