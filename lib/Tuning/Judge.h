//===- Judge.h - Runs a program, and judges it by the original --*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TUNING_JUDGE_H
#define GPU_REWRITE_LIB_TUNING_JUDGE_H

#include "Run.h"

namespace gpurw {

class Judge {
public:
  Judge(const BenchSettings &settings, const DeviceCosts &costs,
        std::string workFolder)
      : settings(settings), costs(costs), workFolder(std::move(workFolder)) {}

  /// Fails unless the original works, and has something to be judged by.
  llvm::Error learn(const BuiltProgram &original,
                    std::vector<std::string> &notes);
  /// The runs go into `folder`.
  llvm::Expected<Verdict> judge(const BuiltProgram &program,
                                const std::string &folder) const;
  /// One run for each input, however it ends.
  llvm::Expected<std::vector<Run>> runShadow(const BuiltProgram &program,
                                             const std::string &folder,
                                             const std::string &device) const;

  /// Keeps timed runs waiting while the result lives.
  FileLock shareMachine() const { return {getLock(), /*isExclusive=*/false}; }
  double getMargin() const { return margin; }

private:
  /// By the process and the id of a kernel.
  using Costs = std::map<std::pair<std::string, std::string>, double>;

  /// The original on one input.
  struct Reference {
    Run first;
    Run second;
    Costs costs;
  };

  bool isEstimate() const { return settings.request.device == "emulator"; }
  std::string getLock() const { return workFolder + "/machine"; }
  llvm::Expected<Run> run(const BuiltProgram &program,
                          const RunRequest &request) const;
  llvm::Expected<Run> runToLastLaunch(const BuiltProgram &program,
                                      RunRequest request) const;
  llvm::Expected<Run> runOriginal(const BuiltProgram &program,
                                  const RunRequest &request) const;
  /// The least over a few runs, of which `run` is the first.
  llvm::Expected<Costs> measure(const Run &first, RunRequest request,
                                double *noise = nullptr) const;
  llvm::Error compare(const Run &run, const Reference &reference,
                      std::vector<Deviation> &deviations) const;
  llvm::Error checkReference(const Reference &reference,
                             std::vector<std::string> &notes) const;

  const BenchSettings &settings;
  DeviceCosts costs;
  std::string workFolder;
  std::vector<Reference> references;
  double margin = 0;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TUNING_JUDGE_H
