//===- Edits.h - Changes to the text of one file ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_EDITS_H
#define GPU_REWRITE_SOURCE_EDITS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace gpurw {

/// The bytes from `begin` up to `end`.
struct Span {
  unsigned begin = 0;
  unsigned end = 0;

  bool operator==(const Span &) const = default;
};

struct Edit {
  Span span;
  std::string text;
};

/// Collects edits to nested expressions. Whatever is wrapped later ends up
/// further out, even where two wrappers start at the same byte, which is what
/// `tooling::Replacements` cannot express.
class EditList {
public:
  void replace(Span span, std::string text);
  void wrap(Span span, std::string before, std::string after);

  size_t size() const { return entries.size(); }

  /// Removes all but the first `count` edits, and returns `span` of `source`
  /// with the removed ones applied.
  std::string takeText(size_t count, llvm::StringRef source, Span span);

  /// The edits in order of position. They do not overlap.
  std::vector<Edit> getSorted() const;

private:
  /// In the order in which edits at one position apply.
  enum class Role : uint8_t { Closes, Opens, Replaces };

  struct Entry {
    Edit edit;
    Role role;
    long order;
  };

  static std::vector<Edit> sort(std::vector<Entry> unsorted);

  std::vector<Entry> entries;
};

/// Returns `span` of `source` with sorted `edits` applied.
std::string applyEdits(llvm::StringRef source, llvm::ArrayRef<Edit> edits,
                       Span span);
std::string applyEdits(llvm::StringRef source, llvm::ArrayRef<Edit> edits);

/// Sorted `edits` as a unified diff that `git apply` accepts.
std::string formatDiff(llvm::StringRef path, llvm::StringRef source,
                       llvm::ArrayRef<Edit> edits);

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_EDITS_H
