//===- Edits.h - Changes to the text of one file ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_EDITS_H
#define GPU_REWRITE_SOURCE_EDITS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <set>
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
  /// For an insertion that is a copy: the offset of its original.
  std::optional<unsigned> copiedFrom{};

  bool operator==(const Edit &) const = default;
};

/// Collects edits to nested expressions. Whatever is wrapped later ends up
/// further out, even where two wrappers start at the same byte, which is what
/// `tooling::Replacements` cannot express.
class EditList {
public:
  void replace(Span span, std::string text);
  void wrap(Span span, std::string before, std::string after);

  size_t size() const { return entries.size(); }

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

  std::vector<Entry> entries;
};

/// Adds the identifiers of `text` to `words`.
void addWords(llvm::StringRef text, std::set<std::string> &words);

/// The one that `source` uses.
std::string getLineEnding(llvm::StringRef source);

/// The blanks that begin the line of `offset`.
llvm::StringRef getIndentation(llvm::StringRef source, size_t offset);

/// Whether two of the sorted `edits` claim the same bytes.
bool overlap(llvm::ArrayRef<Edit> edits);

/// Sorts `edits`. Insertions at one place keep their order.
void sortEdits(std::vector<Edit> &edits);

/// For each line that sorted `edits` make of `source`: the line that it comes
/// from, or 0 if it is new. Lines count from 1.
std::vector<unsigned> traceLines(llvm::StringRef source,
                                 llvm::ArrayRef<Edit> edits);

/// Returns `span` of `source` with sorted `edits` applied.
std::string applyEdits(llvm::StringRef source, llvm::ArrayRef<Edit> edits,
                       Span span);
std::string applyEdits(llvm::StringRef source, llvm::ArrayRef<Edit> edits);

/// Sorted `edits` as a unified diff that `git apply` accepts.
std::string formatDiff(llvm::StringRef path, llvm::StringRef source,
                       llvm::ArrayRef<Edit> edits);

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_EDITS_H
