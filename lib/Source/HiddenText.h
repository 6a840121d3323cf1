//===- HiddenText.h - What text that was not parsed may use -----*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_HIDDENTEXT_H
#define GPU_REWRITE_LIB_SOURCE_HIDDENTEXT_H

#include "gpu-rewrite/Source/Project.h"

namespace gpurw {

/// Inactive `#if` branches and unread files, as sets of words.
class HiddenText {
public:
  enum class Mention : uint8_t { None, OnHost, Anywhere };

  HiddenText(llvm::ArrayRef<Survey> surveys, std::vector<UnreadFile> unread);

  /// Whether text that sees one of `homes` has the word `name`.
  Mention findMention(const std::string &name,
                      const std::set<std::string> &homes,
                      bool isExternal = false) const;

  /// Whether nothing in the project has the made-up `name`.
  bool isFree(const std::string &name) const {
    return !takenNames.contains(name);
  }

  /// Whether one file has seen both.
  bool doMeet(const std::string &a, const std::string &b) const;

private:
  std::vector<UnreadFile> texts;
  std::set<std::string> takenNames;
};

/// Hands out names that nothing else has.
class NameMaker {
public:
  explicit NameMaker(const HiddenText &hidden) : hidden(hidden) {}

  /// With a `file`, the name need only be new where that file is seen.
  std::string make(const std::string &base, const std::string &file);

private:
  const HiddenText &hidden;
  /// The files that each name is for.
  std::map<std::string, std::vector<std::string>> made;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_HIDDENTEXT_H
