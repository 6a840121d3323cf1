//===- Promotions.h - Why an expression is a double -------------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_PROMOTIONS_H
#define GPU_REWRITE_SOURCE_PROMOTIONS_H

#include "gpu-rewrite/Source/Rewriter.h"

#include "clang/AST/Decl.h"

namespace gpurw {

/// A largest expression that is computed in double, in one instantiation.
struct DoubleExpression {
  const clang::FunctionDecl *function = nullptr;
  std::string functionName;
  /// Whether only kernels can run the function.
  bool isDeviceOnly = false;
  bool isInTemplate = false;
  std::vector<SiteId> sites;
  /// Floats go in or come out, and nothing in the text asks for double.
  bool isAccident = false;
  /// What makes it a double, and where.
  std::string cause;
  SourcePosition position;

  /// For an accident: the constants and the calls that promote.
  std::vector<const clang::Expr *> culprits;
  /// The culprits that are calls with arguments which are not constant.
  std::vector<const clang::Expr *> promotingCalls;
  /// For an accident: the floats in it, and the one that it becomes.
  std::vector<const clang::Expr *> floats;
};

std::vector<DoubleExpression> findDoubleExpressions(clang::ASTContext &context,
                                                    const SiteTable &sites);

/// Text to put around some bytes of a file, or in their place.
struct Patch {
  std::string file;
  Span span;
  std::string before;
  std::string after;
  std::optional<std::string> replacement;
  /// The macro whose body it edits, and those that lead to that one.
  std::set<std::string> macros{};

  bool isInMacroBody() const { return !macros.empty(); }
  bool isSameEdit(const Patch &other) const {
    return std::tie(span, before, after, replacement) ==
               std::tie(other.span, other.before, other.after,
                        other.replacement) &&
           file == other.file;
  }
};

struct Fix {
  std::vector<Patch> patches;
  /// Why there are none.
  std::string obstacle;
  /// The template parameter that the patches name, if they do.
  std::string parameter{};
  /// For a fix in a template: the names by which other code could instantiate
  /// it.
  std::set<std::string> templates{};
  bool isDeviceOnly = false;
};

/// An instantiation of a template, which a fix for another file must not
/// change.
struct Instantiation {
  std::string file;
  Span body;
  /// The names of its template parameters that stand for double.
  std::set<std::string> doubles;
  /// Where its own accidents are.
  std::set<SourcePosition> accidents;

  /// Whether `fix`, for the accident at `position`, would change what it
  /// computes.
  bool objectsTo(const Fix &fix, const SourcePosition &position) const;
};

std::vector<Instantiation>
findInstantiations(clang::ASTContext &context,
                   llvm::ArrayRef<DoubleExpression> expressions);

/// For each of `accidents`, the edits that keep it in float and leave every
/// other use of its text as it was.
std::vector<Fix> findFixes(const SourceUnit &unit,
                           llvm::ArrayRef<const DoubleExpression *> accidents);

/// The edits that `patches` make to `file`. Equal patches count once.
std::vector<Edit> getEdits(llvm::ArrayRef<Patch> patches, llvm::StringRef file);

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_PROMOTIONS_H
