//===- DroppedText.h - Comments and skipped text ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_DROPPEDTEXT_H
#define GPU_REWRITE_SOURCE_DROPPEDTEXT_H

#include "gpu-rewrite/Plan/Site.h"
#include "clang/Lex/Preprocessor.h"

namespace gpurw {

/// Notes what the preprocessor drops and a rewrite must still respect: steering
/// comments, and the text of inactive `#if` branches.
class DroppedText : public clang::CommentHandler {
public:
  /// Must outlive the lexing.
  void listenTo(clang::Preprocessor &preprocessor);

  bool HandleComment(clang::Preprocessor &preprocessor,
                     clang::SourceRange comment) override;

  /// The lines that `keep` comments cover. One that is on, or just above, the
  /// first line of a function or a statement covers all of it.
  std::vector<LineRange> getKeptLines(clang::ASTContext &context) const;

  /// The inactive ranges of the main file.
  llvm::ArrayRef<clang::SourceRange> getSkippedRanges() const {
    return skipped;
  }

private:
  /// A location on each line that a `keep` comment points at.
  std::vector<clang::SourceLocation> keepTargets;
  std::vector<clang::SourceRange> skipped;
};

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_DROPPEDTEXT_H
