//===- NewTypes.h - The changes, by declaration and expression --*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_NEWTYPES_H
#define GPU_REWRITE_LIB_SOURCE_NEWTYPES_H

#include "Inventory.h"
#include "Syntax.h"

namespace gpurw {

/// A null type means no change.
class NewTypes {
public:
  /// With `isGuarded`, the types are those of the copies that a guard chooses.
  NewTypes(const SourceUnit &unit, const Inventory &inventory,
           const Changes &changes, unsigned index, bool isGuarded)
      : unit(unit), inventory(inventory), changes(changes), index(index),
        isGuarded(isGuarded) {}

  /// The type that an operator or a call computes in, that a variable or each
  /// of its elements has, or that a function returns.
  clang::QualType get(const void *node) const {
    return getOfSite(unit.sites.get(node));
  }
  /// These also serve for a function that is defined in another file.
  clang::QualType getParameter(const clang::FunctionDecl *function,
                               unsigned number) const;
  clang::QualType getResult(const clang::FunctionDecl *function) const {
    return getOfSite(getChange(function).result);
  }

  /// Whether all values of an operator fit `unsigned`, whichever type it gets.
  bool fitsUnsigned(const clang::Expr *op) const {
    return getFit(find(unit.sites.get(op))).asUnsigned;
  }

  /// Has a rule if `expression` is to use an intrinsic or a product.
  SiteChange getCheaperMath(const clang::Expr *expression) const {
    return find(unit.sites.get(expression));
  }

  const FunctionChange &getChange(const clang::FunctionDecl *function) const;

  /// Whether `call` goes on using the original of its callee.
  bool isKept(const clang::CallExpr *call) const {
    return changes.keptCalls.contains(getCallPosition(call, unit.context));
  }

  /// What a call of `function` is to name instead, or an empty string.
  llvm::StringRef getTwinName(const clang::FunctionDecl *function) const;

  /// `name` of the C library, with `::` if the user has something of that name.
  std::string qualifyIfHidden(const std::string &name) const;

  const SourceUnit &unit;
  const Inventory &inventory;

private:
  SiteChange find(SiteId site) const;
  IntegerFit getFit(const SiteChange &change) const {
    return isGuarded && change.guardedFit.any() ? change.guardedFit
                                                : change.fit;
  }
  clang::QualType getOfSite(SiteId site) const;

  const Changes &changes;
  unsigned index;
  bool isGuarded;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_NEWTYPES_H
