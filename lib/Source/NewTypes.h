//===- NewTypes.h - The types that a plan gives to the text -----*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_NEWTYPES_H
#define GPU_REWRITE_LIB_SOURCE_NEWTYPES_H

#include "Editability.h"

namespace gpurw {

/// A plan, read by declaration and expression. A null type means no change.
class NewTypes {
public:
  NewTypes(const SourceUnit &unit, const Editability &editability,
           const Plan &plan);

  /// The type that an operator or a call computes in, that a variable or each
  /// of its elements has, or that a function returns.
  clang::QualType get(const void *node) const;

  /// The decision to use an intrinsic or a product for `expression`.
  std::optional<Decision> getCheaperMath(const clang::Expr *expression) const;

  /// The name of the twin of `function`, or an empty string.
  llvm::StringRef getTwinName(const clang::FunctionDecl *function) const;

  /// `name` of the C library, with `::` if the user has something of that name.
  std::string qualifyIfHidden(const std::string &name) const;

private:
  void addGroups(const TextConstraints &constraints);
  bool changes(const clang::FunctionDecl *function,
               const Contents &contents) const;
  void nameTwins(const Editability &editability);

  const SourceUnit &unit;
  const Plan &plan;
  const Inventory &inventory;
  llvm::DenseMap<SiteId, clang::QualType> typeOfTiedSite;
  llvm::DenseMap<const clang::FunctionDecl *, std::string> twinNames;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_NEWTYPES_H
