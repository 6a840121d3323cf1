//===- Request.h - What a trial and its compiler exchange -------*- C++ -*-===//
//
// Both go through files in the trial's folder, since a project's build runs the
// compiler in processes of its own.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_TUNING_REQUEST_H
#define GPU_REWRITE_TUNING_REQUEST_H

#include "gpu-rewrite/Numerics/Costs.h"
#include "gpu-rewrite/Plan/Plan.h"
#include "gpu-rewrite/Plan/Tuned.h"
#include "llvm/Support/Error.h"

namespace gpurw {

/// Names the folder of the trial that a build is for.
inline constexpr const char *trialVariable = "GPU_REWRITE_TRIAL";

struct TrialRequest {
  enum class Kind : uint8_t {
    Original,
    Rewritten,
    /// Computes as the original does, and follows the errors of the rewritten.
    Shadow,
  };

  static llvm::Expected<TrialRequest> load(const std::string &folder);
  llvm::Error save() const;

  Kind kind = Kind::Rewritten;
  Tuning tuning;
  /// Whether `tuning` stands in for the config's `tuned` section. Otherwise it
  /// adds to that, and outweighs the options of `launch`.
  bool replacesTuned = false;
  /// In place of any other, unless empty.
  std::string config;
  /// A value of `--device`.
  std::string device;
  std::string folder;
  /// The user's project, and the copy of it that is being built.
  std::string project;
  std::string copy;
};

/// What a plan does with one line.
struct LineFacts {
  SourcePosition position;
  Anchor anchor;
  bool isNarrowed = false;
  /// Whether a numerical rule keeps a double here.
  bool isHeld = false;
  bool isUnprofitable = false;
  bool isSum = false;
  bool hasFastMath = false;
  /// Whether a library function is kept that has an intrinsic.
  bool hasSlowMath = false;
  double gain = 0;
  /// The lines that compute its operands.
  std::vector<Anchor> feeders;
};

/// One compiled file that has kernels.
struct UnitRecord {
  static llvm::Expected<std::vector<UnitRecord>>
  loadAll(const std::string &folder);
  llvm::Error save(const std::string &folder) const;

  std::string id;
  std::string source;
  std::vector<std::string> userFiles;
  bool isCuda = false;
  DeviceCosts costs;
  /// The same for two trials whose code is the same.
  std::string fingerprint;
  bool changesAnything = false;
  std::vector<LineFacts> lines;
  /// The buffers of doubles that are narrowed.
  std::vector<Anchor> buffers;
  std::vector<ShadowSite> sites;
  /// The kernels that write where the probe cannot follow.
  std::vector<std::string> hiddenWriters;
};

} // namespace gpurw

#endif // GPU_REWRITE_TUNING_REQUEST_H
