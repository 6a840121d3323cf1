//===- Editor.cpp - Collects the edits of one draft -----------------------===//

#include "Editor.h"

namespace gpurw {

void Editor::replace(const std::optional<Piece> &piece,
                     std::string replacement) {
  if (!piece)
    fail();
  else if (piece->getText() != replacement)
    entries.push_back({*piece, std::move(replacement), std::nullopt});
}

void Editor::wrap(const std::optional<Piece> &piece, std::string before,
                  std::string after) {
  if (piece)
    entries.push_back({*piece, std::move(before), std::move(after)});
  else
    fail();
}

void Editor::Entry::addTo(EditList &edits) const {
  if (after)
    edits.wrap(piece.span, text, *after);
  else
    edits.replace(piece.span, text);
}

void Editor::undo(size_t count) {
  entries.erase(entries.begin() + static_cast<long>(count), entries.end());
}

std::optional<std::string> Editor::takeText(size_t count, const Piece &piece) {
  EditList edits;
  bool areInside = true;
  for (const Entry &entry : llvm::drop_begin(entries, count)) {
    areInside &= entry.piece.layer == piece.layer;
    entry.addTo(edits);
  }
  undo(count);
  if (!areInside)
    return std::nullopt;
  return applyEdits(piece.buffer, edits.getSorted(), piece.span);
}

Draft Editor::finish() const {
  Draft draft;
  draft.hasFailed = hasFailed;
  // An edit of a macro's argument has to suit each copy of that argument.
  std::map<std::tuple<const Layer *, unsigned, unsigned, std::string,
                      std::optional<std::string>>,
           std::set<clang::SourceLocation>>
      askers;
  auto getAskers = [&](const Entry &entry) -> auto & {
    return askers[{entry.piece.layer, entry.piece.span.begin,
                   entry.piece.span.end, entry.text, entry.after}];
  };
  std::map<std::string, EditList> lists;
  for (const Entry &entry : entries) {
    if (getAskers(entry).empty())
      entry.addTo(lists[entry.piece.layer->key]);
    getAskers(entry).insert(entry.piece.parsed);
  }
  for (const Entry &entry : entries)
    draft.hasFailed |= getAskers(entry).size() < text.countCopies(entry.piece);

  for (const auto &[key, list] : lists) {
    draft.hasFailed |= overlap(draft.edits[key] = list.getSorted());
    for (std::string outer = key; !outer.empty();
         outer = draft.layers[outer].parent) {
      const Layer &layer = text.getLayer(outer);
      draft.layers[outer] = layer;
      draft.layers[outer].standIn = standIns.lookup(&layer);
    }
  }
  return draft;
}

} // namespace gpurw
