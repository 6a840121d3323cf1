//===- Helpers.cpp - The functions that edits call ------------------------===//

#include "gpu-rewrite/Storage/Storage.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace gpurw::storage {

std::vector<std::string> findHelpers(ArrayRef<Edit> edits) {
  // By the start of a name. The first that fits holds.
  static constexpr std::pair<StringLiteral, StringLiteral> headers[] = {
      {"GPURW_FIT_", "fit"},
      {"GPURW_CHECKED", "fit update"},
      {"gpurw_stop_", "stop"},
      {"gpurw_cudaMemcpy2D", "staging copy_2d"},
      {"gpurw_cudaMemcpyTo", "staging symbol"},
      {"gpurw_cudaMemcpyFrom", "staging symbol"},
      {"gpurw_cudaMemcpy", "staging copy"},
      {"gpurw_f", "staging file"},
      {"gpurw_", "staging vector"}};
  SmallSetVector<StringRef, 8> names;
  for (const Edit &edit : edits) {
    StringRef text = edit.text;
    const auto *found = find_if(headers, [&](const auto &entry) {
      return text.starts_with(entry.first);
    });
    if (found == std::end(headers))
      continue;
    names.insert_range(split(found->second, ' '));
    if (text.contains("long"))
      names.insert_range(ArrayRef<StringRef>{"fit", "staging_integers"});
  }
  std::vector<std::string> paths;
  for (StringRef name : names)
    paths.push_back("gpu-rewrite/storage/" + name.str() + ".h");
  return paths;
}

/// The end of the directives that open `source`, outside any `#if`.
static unsigned findEndOfIncludes(StringRef source) {
  clang::LangOptions language;
  language.LineComment = true;
  StringRef preamble =
      source.take_front(clang::Lexer::ComputePreamble(source, language).Size);
  size_t end = source.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  int depth = 0;
  for (StringRef line : split(preamble, '\n')) {
    StringRef directive = line.ltrim();
    if (!directive.consume_front("#") || line.end() == preamble.end())
      continue;
    directive = directive.ltrim();
    depth += directive.starts_with("if") - directive.starts_with("endif");
    if (depth == 0 &&
        (directive.starts_with("include") || directive.starts_with("endif") ||
         directive.starts_with("pragma once")) &&
        line.count("/*") == line.count("*/"))
      end = line.end() + 1 - source.begin();
  }
  return end;
}

Edit insertHelpers(StringRef source, ArrayRef<std::string> headerTexts) {
  std::string ending = getLineEnding(source);
  unsigned offset = findEndOfIncludes(source);
  std::string text;
  for (StringRef header : headerTexts) {
    header = header.substr(header.find("#ifndef"));
    if (source.contains(header.split('\n').first))
      continue;
    text += offset > 0 || !text.empty() ? ending : "";
    for (StringRef line : split(header.rtrim(), '\n'))
      if (!line.starts_with("#include \""))
        text += line.str() + ending;
  }
  return {{offset, offset},
          text + (offset == 0 && !text.empty() ? ending : "")};
}

} // namespace gpurw::storage
