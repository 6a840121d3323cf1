//===- Config.h - The .gpu-rewrite file -------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_CONFIG_H
#define GPU_REWRITE_PLAN_CONFIG_H

#include "gpu-rewrite/Plan/Facts.h"
#include "gpu-rewrite/Plan/Policy.h"

#include "gpu-rewrite/Plan/Tuned.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace gpurw {

/// Reads a number, `inf` or `pi`, here and in comments.
bool parseRangeEnd(llvm::StringRef text, double &value);

/// Selects code by all the names that it has, and steers it as a comment would.
struct ConfigEntry {
  SourcePosition position;
  /// A glob, from the folder of the config file.
  std::string file;
  std::string kernel;
  std::string function;
  std::string variable;
  std::optional<Action> action;
  std::optional<RangePromise> range;
  std::string context;
  /// Set by the front end.
  bool hasMatched = false;
};

class Config {
public:
  static constexpr llvm::StringLiteral fileName = ".gpu-rewrite";
  static constexpr unsigned version = 1;

  static llvm::Expected<Config> parse(const std::string &path,
                                      llvm::StringRef text);
  /// The nearest config file in or above the folder of `source`, if any.
  static std::optional<std::string> findAbove(llvm::StringRef source);

  /// Whether the `file` of `entry`, if it has one, names the file at `path`.
  bool selectsFile(const ConfigEntry &entry, llvm::StringRef path) const;
  /// Whether `entry` names a file that exists and is not among `seen`, so that
  /// another run may have a use for it.
  bool isForOtherFiles(const ConfigEntry &entry,
                       const std::set<std::string> &seen) const;

  /// Empty if there is a context of this name.
  static std::string explainUnknownContext(const Config *config,
                                           llvm::StringRef name);

  PolicyChoices policy;
  SourcePosition cardPosition;
  std::vector<ConfigEntry> entries;
  std::map<std::string, Context> contexts;
  /// Its policy outweighs `policy`.
  Tuning tuned;
  std::map<Anchor, SourcePosition> tunedPositions;
  /// Set by the front end for the files that it reads: whether a line is there.
  std::map<Anchor, bool> tunedMatches;

private:
  std::string folder;
};

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_CONFIG_H
