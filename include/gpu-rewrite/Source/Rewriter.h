//===- Rewriter.h - Applies a plan to source text ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_REWRITER_H
#define GPU_REWRITE_SOURCE_REWRITER_H

#include "gpu-rewrite/Plan/Plan.h"
#include "gpu-rewrite/Source/Edits.h"
#include "gpu-rewrite/Source/Sites.h"
#include "llvm/ADT/DenseSet.h"

#include <memory>

namespace gpurw {

/// A parsed file, and which of its functions the kernels reach.
struct SourceUnit {
  clang::ASTContext &context;
  const SiteTable &sites;
  llvm::ArrayRef<clang::SourceRange> skippedRanges;
  llvm::DenseSet<const clang::Decl *> kernels;
  /// The kernels included.
  llvm::DenseSet<const clang::Decl *> reached;
};

class Editability;

class SourceRewriter {
public:
  explicit SourceRewriter(const SourceUnit &unit);
  ~SourceRewriter();

  /// What a plan for `rewrite` has to respect.
  const TextConstraints &getConstraints() const;

  /// The edits to the main file that carry out `plan`, in order.
  std::vector<Edit> rewrite(const Plan &plan) const;

private:
  const SourceUnit &unit;
  std::unique_ptr<Editability> editability;
};

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_REWRITER_H
