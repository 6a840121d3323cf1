//===- DroppedText.h - Comments and skipped text ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_DROPPEDTEXT_H
#define GPU_REWRITE_SOURCE_DROPPEDTEXT_H

#include "gpu-rewrite/Source/Steering.h"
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

  llvm::ArrayRef<SteeringComment> getComments() const { return comments; }

  /// The inactive ranges of the main file.
  llvm::ArrayRef<clang::SourceRange> getSkippedRanges() const {
    return skipped;
  }

private:
  std::vector<SteeringComment> comments;
  std::vector<clang::SourceRange> skipped;
};

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_DROPPEDTEXT_H
