//===- Replacements.cpp - Edits for Clang's tools -------------------------===//

#include "gpu-rewrite/Source/Replacements.h"
#include "gpu-rewrite/Plan/Error.h"
#include "clang/Tooling/ReplacementsYaml.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace gpurw {

/// Clang's tools refuse two insertions at one place, so edits that touch become
/// one.
static std::vector<Edit> joinNeighbours(StringRef source,
                                        ArrayRef<Edit> edits) {
  std::vector<Edit> joined;
  while (!edits.empty()) {
    size_t count = 1;
    while (count < edits.size() &&
           edits[count].span.begin <= edits[count - 1].span.end + 1)
      ++count;
    Span span{edits.front().span.begin, edits[count - 1].span.end};
    // The bytes on either side decide whether a space is needed.
    unsigned before = span.begin > 0;
    unsigned after = span.end < source.size();
    std::string text = applyEdits(source, edits.take_front(count),
                                  {span.begin - before, span.end + after});
    joined.push_back(
        {span, StringRef(text).drop_front(before).drop_back(after).str()});
    edits = edits.drop_front(count);
  }
  return joined;
}

Expected<std::string>
formatReplacements(const std::string &mainFile,
                   const std::map<std::string, std::string> &sources,
                   const FileEdits &edits) {
  clang::tooling::TranslationUnitReplacements all{mainFile, {}};
  for (const auto &[path, own] : edits) {
    for (const Edit &edit : joinNeighbours(sources.at(path), own)) {
      if (!json::isUTF8(edit.text) || !json::isUTF8(path))
        return inputError("an edit copies text that is not UTF-8, which YAML "
                          "cannot hold; use --diff or -i",
                          {path});
      all.Replacements.emplace_back(path, edit.span.begin,
                                    edit.span.end - edit.span.begin, edit.text);
    }
  }
  std::string text;
  raw_string_ostream os(text);
  yaml::Output output(os);
  output << all;
  return text;
}

} // namespace gpurw
