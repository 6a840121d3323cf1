//===- Rewriter.h - From a parsed file to edits -----------------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_REWRITER_H
#define GPU_REWRITE_SOURCE_REWRITER_H

#include "gpu-rewrite/Source/Changes.h"
#include "gpu-rewrite/Source/Drafts.h"
#include "gpu-rewrite/Source/Scope.h"
#include "gpu-rewrite/Source/Sites.h"
#include "llvm/ADT/DenseMap.h"

namespace gpurw {

class Preprocessing;

/// A parsed file.
struct SourceUnit {
  clang::ASTContext &context;
  const SiteTable &sites;
  const Preprocessing &preprocessing;
  /// Null if nothing is to be edited.
  const EditScope *scope;
};

/// Sets `numbers` to the place of each function in the result.
Survey surveyUnit(const SourceUnit &unit,
                  llvm::DenseMap<const clang::Decl *, unsigned> &numbers);

/// The edits that carry out `changes` in the unit of survey number `index`.
std::vector<Draft> draftUnit(const SourceUnit &unit, const Changes &changes,
                             unsigned index);

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_REWRITER_H
