//===- Drafts.h - Edits before they are merged ------------------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_DRAFTS_H
#define GPU_REWRITE_SOURCE_DRAFTS_H

#include "gpu-rewrite/Source/Edits.h"

#include <map>
#include <optional>

namespace gpurw {

/// A text that edits apply to: a file, or the definition of a macro or of a
/// constant as one use of it sees it.
struct Layer {
  std::string key;
  std::string file;

  /// The rest is for a use. Its name stands at `use` in the layer `parent`.
  std::string parent{};
  Span use{};
  std::string name{};
  /// From the name to the end, in `file`.
  Span definition{};
  /// What the use becomes if the definition has to stay. If this is empty, it
  /// becomes a use of an edited copy.
  std::string standIn{};

  bool isFile() const { return parent.empty(); }
  std::string getDefinitionKey() const {
    return file + ":" + std::to_string(definition.begin);
  }
  bool operator==(const Layer &) const = default;
};

/// Puts `before`, an edited copy of `span`, and `after` at the offset `at`.
struct Copy {
  std::string file;
  Span span;
  unsigned at = 0;
  std::string before;
  std::string after;

  bool operator==(const Copy &) const = default;
};

/// The edits that one use of a declaration asks for.
struct Draft {
  /// Drafts with one key are about the same text, and must be equal.
  std::string key;
  /// The key of the `FunctionChange`.
  std::string function;
  /// By key. With a layer come all those around it.
  std::map<std::string, Layer> layers;
  /// Sorted, by the key of the layer.
  std::map<std::string, std::vector<Edit>> edits;
  /// If set, the edits go into this copy.
  std::optional<Copy> copy;
  bool isForGuard = false;
  /// An edit had no text to go to, or the copies of a macro's argument differ.
  bool hasFailed = false;

  bool operator==(const Draft &) const = default;
};

/// Sorted, by file.
using FileEdits = std::map<std::string, std::vector<Edit>>;

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_DRAFTS_H
