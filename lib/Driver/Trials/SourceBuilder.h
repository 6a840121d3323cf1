//===- SourceBuilder.h - Builds trials from source files --------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_TRIALS_SOURCEBUILDER_H
#define GPU_REWRITE_LIB_DRIVER_TRIALS_SOURCEBUILDER_H

#include "../Session.h"
#include "gpu-rewrite/Tuning/Builder.h"

namespace gpurw {

/// Parses each file once as it is, and once for all rewritten trials.
class SourceBuilder final : public Builder {
public:
  explicit SourceBuilder(Session &user);

  llvm::Expected<BuiltProgram> build(const TrialRequest &request,
                                     unsigned slot) override;

  /// Whether the next build is the one whose decisions the user sees.
  bool showsNext = false;
  /// That build's, once there has been one.
  Report shown;

private:
  Session &user;
  /// The process that is no fork.
  int owner;
  /// The session reads these anew for each trial.
  Options options;
  std::string messages;
  llvm::raw_string_ostream log{messages};
  Session session;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_TRIALS_SOURCEBUILDER_H
