//===- Facts.cpp - What the planner is told besides IR --------------------===//

#include "gpu-rewrite/Plan/Facts.h"
#include "llvm/ADT/STLExtras.h"

namespace gpurw {

void SourceFacts::add(const SourceFacts &other) {
  userFiles.insert(other.userFiles.begin(), other.userFiles.end());
  llvm::append_range(directives, other.directives);
  ranges.insert(other.ranges.begin(), other.ranges.end());
  promoted.insert(other.promoted.begin(), other.promoted.end());
  hasFastMath |= other.hasFastMath;
  llvm::append_range(functions, other.functions);
  tunedLines.insert(other.tunedLines.begin(), other.tunedLines.end());
  for (const Attachment &attachment : other.attachments) {
    attachments.push_back(attachment);
    if (auto context = other.contexts.find(attachment.context);
        context != other.contexts.end())
      contexts.insert(*context);
  }
}

} // namespace gpurw
