//===- Run.h - One run of a program under the probe -------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TUNING_RUN_H
#define GPU_REWRITE_LIB_TUNING_RUN_H

#include "Process.h"
#include "gpu-rewrite/Tuning/Bench.h"

namespace gpurw {

/// What one process has spent on one kernel.
struct KernelTotals {
  std::string name;
  uint64_t launches = 0;
  double seconds = 0;
  // The emulator's counts. The instructions include the next two.
  double instructions = 0;
  double doubles = 0;
  double conversions = 0;
  double bytes = 0;
  double divisions = 0;
  double doubleDivisions = 0;

  /// In float additions.
  double estimate(const DeviceCosts &costs) const;
};

struct Run {
  /// Of the files of the probe that end in `ending`.
  std::vector<std::string> listTraces(llvm::StringRef ending) const;
  /// With the run's own paths spelled as the user's.
  std::string readText(const std::string &path) const;
  /// Where the run has put the file that the user calls `path`.
  std::string locate(const std::string &path) const;
  /// The files that it has written, as the user would name them.
  std::vector<std::string> listWrittenFiles() const;
  /// The name of a kernel that has not ended. Empty if there is none.
  std::string findRunningKernel() const;
  std::string getOutput() const { return command.stem + ".out"; }
  std::string getErrorOutput() const { return command.stem + ".err"; }

  std::string folder;
  BuiltProgram program;
  ShellCommand command;
  Ending ending;
  /// By the process and the kernel's id.
  std::map<std::pair<std::string, std::string>, KernelTotals> kernels;
};

struct RunRequest {
  size_t input = 0;
  std::string folder;
  std::string device;
  std::optional<double> limit{};
  /// A run that tells which launch of each kernel will be the last.
  const Run *earlier = nullptr;
  /// Whether the times that the program sees are to differ from the usual.
  bool dawdles = false;
};

llvm::Expected<Run> runProbed(const BenchSettings &settings,
                              const BuiltProgram &program,
                              const RunRequest &request);

/// Runs the user's test among the files of `run`, with what that has printed as
/// its input. Returns how it has failed, or nothing.
llvm::Expected<std::string> verify(const BenchSettings &settings,
                                   const Run &run, const Run &original);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TUNING_RUN_H
