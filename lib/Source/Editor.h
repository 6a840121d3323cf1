//===- Editor.h - Collects the edits of one draft ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_EDITOR_H
#define GPU_REWRITE_LIB_SOURCE_EDITOR_H

#include "SourceText.h"

namespace gpurw {

/// An edit without a piece makes the draft fail.
class Editor {
public:
  explicit Editor(const SourceText &text) : text(text) {}

  void replace(const std::optional<Piece> &piece, std::string replacement);
  /// What is wrapped later ends up further out.
  void wrap(const std::optional<Piece> &piece, std::string before,
            std::string after);
  void fail() { hasFailed = true; }
  /// See `Layer::standIn`.
  void setStandIn(const Layer *layer, std::string standIn) {
    standIns[layer] = std::move(standIn);
  }

  size_t size() const { return entries.size(); }
  void undo(size_t count);
  /// Takes back all but the first `count` edits, and returns `piece` with them
  /// applied. Returns nothing if some of them are elsewhere.
  std::optional<std::string> takeText(size_t count, const Piece &piece);

  Draft finish() const;

private:
  struct Entry {
    Piece piece;
    /// For a wrapper, what goes before.
    std::string text;
    std::optional<std::string> after;

    void addTo(EditList &edits) const;
  };

  const SourceText &text;
  std::vector<Entry> entries;
  llvm::DenseMap<const Layer *, std::string> standIns;
  bool hasFailed = false;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_EDITOR_H
