//===- Setbacks.cpp - Learning from edits that went wrong -----------------===//

#include "gpu-rewrite/Storage/Storage.h"

using namespace llvm;

namespace gpurw::storage {

static SourcePosition getLine(const SourcePosition &position) {
  return {position.file, position.line};
}

std::vector<SourcePosition> findNewPuns(const Program &original,
                                        const Program &edited) {
  std::set<SourcePosition> lines;
  for (const Shapes::Conflict &conflict : edited.shapes.conflicts)
    lines.insert(getLine(conflict.position));
  for (const Shapes::Conflict &conflict : original.shapes.conflicts)
    lines.erase(getLine(conflict.position));
  return {lines.begin(), lines.end()};
}

std::vector<Keep> blame(const Program &program, ArrayRef<SourcePosition> lines,
                        StringRef reason) {
  std::vector<Keep> keeps;
  for (const auto &[position, shape] : program.mentions)
    if (lines.empty() || is_contained(lines, getLine(position)))
      keeps.push_back({shape, Depth::Everything, Rule::Uneditable, reason.str(),
                       lines.empty() ? SourcePosition() : position});
  return keeps;
}

} // namespace gpurw::storage
