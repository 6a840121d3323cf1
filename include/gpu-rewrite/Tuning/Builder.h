//===- Builder.h - Makes the program of a trial -----------------*- C++ -*-===//

#ifndef GPU_REWRITE_TUNING_BUILDER_H
#define GPU_REWRITE_TUNING_BUILDER_H

#include "gpu-rewrite/Tuning/Request.h"
#include "gpu-rewrite/Tuning/Settings.h"

namespace gpurw {

struct BuiltProgram {
  /// For the shell, one for each input.
  std::vector<std::string> commands;
  /// Where they run.
  std::string folder;
  /// The project that this folder is a copy of, if it is one.
  std::string project{};
};

class Builder {
public:
  virtual ~Builder() = default;

  /// Leaves a record of each unit in the request's folder. Builds that are
  /// under way together are in different processes, and have different slots.
  virtual llvm::Expected<BuiltProgram> build(const TrialRequest &request,
                                             unsigned slot) = 0;
};

/// Runs the user's own build in copies of the current folder, which it keeps in
/// `workFolder`.
std::unique_ptr<Builder> makeProjectBuilder(const TrialSettings &settings,
                                            const std::string &workFolder);

} // namespace gpurw

#endif // GPU_REWRITE_TUNING_BUILDER_H
