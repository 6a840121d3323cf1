//===- Bench.h - Builds, runs and judges trials -----------------*- C++ -*-===//

#ifndef GPU_REWRITE_TUNING_BENCH_H
#define GPU_REWRITE_TUNING_BENCH_H

#include "gpu-rewrite/Tuning/Builder.h"
#include "gpu-rewrite/Tuning/Trials.h"
#include "gpu-rewrite/Tuning/WorkFolder.h"

#include <chrono>

namespace gpurw {

class Judge;

struct BenchSettings {
  TrialSettings trials;
  /// What every request has in common.
  TrialRequest request;
  /// The folder of the probe and the emulator.
  std::string resources;
  std::optional<double> timeout;
  unsigned jobs = 1;
  /// Null for none.
  llvm::raw_ostream *progress = nullptr;
};

/// From now on an interrupt ends the trials, and no longer the process.
void catchInterrupts();
bool isInterrupted();

class Bench final : public Trials {
public:
  Bench(BenchSettings settings, Builder &builder, const WorkFolder &folder);
  ~Bench() override;

  llvm::Expected<llvm::ArrayRef<UnitRecord>> buildOriginal();
  /// Fails unless the original works on `device`. Adds to `notes` what trials
  /// will not see.
  llvm::Error runOriginal(const std::string &device,
                          std::vector<std::string> &notes);
  /// Takes up the trials of an earlier run, if `setup` and the sources are what
  /// they were. Returns how many there are.
  llvm::Expected<unsigned> resume(const std::string &setup);

  /// Builds in this process, so that later trials find the source parsed and a
  /// failure to build is an error. With `isAfresh` no earlier verdict counts.
  llvm::Expected<const Trial &> runHere(const Candidate &candidate,
                                        bool isAfresh);
  const Trial *run(llvm::ArrayRef<Candidate> candidates) override;
  llvm::ArrayRef<Culprit> blame(const Trial &trial) override;

  /// What has ended the trials early, unless that was the budget.
  llvm::Error takeError();
  bool hasSpentBudget() const { return isOverBudget; }
  /// For what has to run even so.
  void liftBudget() { settings.trials.budget.reset(); }
  double getMargin() const;
  llvm::ArrayRef<UnitRecord> getUnits() const { return originalUnits; }
  /// One for each program that was run, in their order.
  std::vector<const Trial *> listTrials() const;
  unsigned countShadowRuns() const { return culprits.size(); }
  /// Says why the latest shadow run has shown nothing, if it has not.
  std::string shadowProblem;

private:
  llvm::Expected<TrialRequest> prepare(TrialRequest::Kind kind,
                                       const Tuning &tuning, unsigned slot);
  llvm::Expected<Trial> attempt(const Candidate &candidate, unsigned slot,
                                bool isAfresh);
  void attemptTogether(llvm::ArrayRef<const Candidate *> candidates);
  llvm::Expected<std::vector<Culprit>> runShadow(const Trial &trial);
  const Trial &admit(Trial trial, bool isAfresh);
  bool mayGoOn();

  BenchSettings settings;
  Builder &builder;
  const WorkFolder &folder;
  std::chrono::steady_clock::time_point start;
  BuiltProgram original;
  std::vector<UnitRecord> originalUnits;
  std::unique_ptr<Judge> judge;
  /// By the text of their tuning.
  std::map<std::string, Trial> trials;
  std::vector<std::unique_ptr<Trial>> repeated;
  /// By fingerprint, as is the next.
  std::map<std::string, const Trial *> distinct;
  std::map<std::string, std::vector<Culprit>> culprits;
  std::optional<llvm::Error> problem;
  bool isOverBudget = false;
};

} // namespace gpurw

#endif // GPU_REWRITE_TUNING_BENCH_H
