//===- Tuned.h - The choices that `tune` makes ------------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_TUNED_H
#define GPU_REWRITE_PLAN_TUNED_H

#include "gpu-rewrite/Plan/Facts.h"
#include "gpu-rewrite/Plan/Policy.h"
#include "llvm/ADT/ArrayRef.h"

namespace gpurw {

inline constexpr std::pair<llvm::StringRef, Action> tunedActions[] = {
    {"keep", Action::Keep},
    {"narrow", Action::Narrow},
    {"allow", Action::Allow},
    {"pair", Action::Pair}};

/// Names a line by what it says, so that edits elsewhere do not move it.
struct Anchor {
  /// Without folders.
  std::string file;
  /// Empty outside functions.
  std::string function;
  /// Without comments.
  std::string code;
  /// Among the lines that have the same three.
  unsigned occurrence = 1;
  /// If set, this is about the buffer that the line declares under this name.
  std::string buffer{};

  auto operator<=>(const Anchor &) const = default;
};

struct Tuning {
  PolicyChoices policy;
  std::map<Anchor, LineChoice> lines;

  /// The `tuned` section of a config file.
  std::string format() const;
};

/// Goes between lines and anchors, by the text on disk.
class Anchors {
public:
  explicit Anchors(const SourceFacts &facts) : facts(facts) {}

  std::optional<Anchor> make(const SourcePosition &position);
  /// Sets what `tuning` asks for in `into`, which may be the same facts.
  /// Returns the anchors whose file is there, each with whether its line is.
  std::map<Anchor, bool> apply(const Tuning &tuning, SourceFacts &into);

private:
  llvm::ArrayRef<Anchor> getLines(const std::string &path);
  unsigned find(const Anchor &anchor, const std::string &path);

  const SourceFacts &facts;
  std::map<std::string, std::vector<Anchor>> files;
};

/// The text of a config file with `section` in place of its `tuned` section.
std::string replaceTunedSection(llvm::StringRef config,
                                llvm::StringRef section);

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_TUNED_H
