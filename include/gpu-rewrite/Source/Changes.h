//===- Changes.h - What all uses of the text agree on -----------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_CHANGES_H
#define GPU_REWRITE_SOURCE_CHANGES_H

#include "gpu-rewrite/Plan/Plan.h"
#include "gpu-rewrite/Source/Survey.h"

namespace gpurw {

struct SiteChange {
  bool becomesFloat = false;
  IntegerFit fit;
  /// In the copy that a guard chooses.
  IntegerFit guardedFit;
  std::optional<Rule> math;
  int exponent = 0;
};

/// Where the edits of a function go.
enum class Placement : uint8_t {
  Nowhere,
  InPlace,
  /// Into a copy under a new name, as other code needs the original.
  Twin,
  /// Into a copy of the body under `#ifdef __CUDA_ARCH__`.
  DeviceBranch,
};

struct FunctionChange {
  Placement placement = Placement::Nowhere;
  /// Functions with the same key must come out with the same text.
  std::string key;
  /// A lambda that is edited as part of the function around it.
  bool isPartOfOwner = false;
  MacroReach reach = MacroReach::Everywhere;
  /// What to write for `float`, if not that.
  std::string precision;
  /// Callers are to give the template `float` in place of `double`.
  bool rebinds = false;
  std::string twinName;
  /// Only the file of the definition needs the twin.
  bool isTwinLocal = false;
  /// The sites of the definition, which may be in another file.
  SiteId result = noSite;
  std::vector<SiteId> parameters;

  /// The name of the copy with the guarded integers.
  std::string guardedName;
  /// For a kernel with such a copy.
  std::optional<Guard> guard;
  std::string testName;
  std::string launcherName;
  bool isLaunchedOnStream = false;
};

struct Changes {
  std::map<SiteId, SiteChange> sites;
  /// These go on calling the original of a function that has a twin.
  std::set<SourcePosition> keptCalls;
  /// In the order of the surveys, and of their functions.
  std::vector<std::vector<FunctionChange>> functions;
};

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_CHANGES_H
