//===- Preprocessing.h - What the preprocessor did --------------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_PREPROCESSING_H
#define GPU_REWRITE_SOURCE_PREPROCESSING_H

#include "gpu-rewrite/Source/Steering.h"
#include "clang/Lex/Preprocessor.h"
#include <set>

namespace gpurw {

/// Notes what leaves no trace in the syntax tree, and a rewrite must still
/// respect.
class Preprocessing : public clang::CommentHandler {
public:
  /// Must outlive the lexing.
  void listenTo(clang::Preprocessor &preprocessor);

  bool HandleComment(clang::Preprocessor &preprocessor,
                     clang::SourceRange comment) override;

  /// The texts of the inactive `#if` branches, or their parts `within` a range.
  std::vector<llvm::StringRef>
  getSkippedText(clang::SourceRange within = {}) const;
  llvm::ArrayRef<clang::SourceRange> getSkipped() const { return skipped; }
  bool isInSkippedText(llvm::StringRef name,
                       clang::SourceRange within = {}) const;
  /// `macro`, and the macros that lead to it.
  std::set<std::string> findMacrosAround(llvm::StringRef macro) const;
  /// The macros that were expanded, and all words of the inactive branches.
  std::set<std::string> findPossibleMacroUses() const;

  std::vector<SteeringComment> comments;
  std::vector<std::pair<llvm::StringRef, const clang::MacroInfo *>> definitions;
  /// The user's macros, by the place of the name that each expansion replaced.
  llvm::DenseMap<clang::SourceLocation, const clang::MacroInfo *> expansions;
  /// The tokens that the parser got from macros in the user's files.
  std::vector<clang::SourceLocation> expandedTokens;

private:
  friend class PreprocessorListener;

  const clang::SourceManager *sources = nullptr;
  std::vector<clang::SourceRange> skipped;
};

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_PREPROCESSING_H
