//===- Inventory.h - What each function's text contains ---------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_INVENTORY_H
#define GPU_REWRITE_LIB_SOURCE_INVENTORY_H

#include "MainFile.h"
#include "gpu-rewrite/Source/Rewriter.h"
#include "llvm/ADT/MapVector.h"

namespace gpurw {

/// A mention of a function.
struct Reference {
  /// The definition, if the file has one.
  const clang::FunctionDecl *target;
  const clang::Expr *name;
  /// Null unless the mention is the callee of a call that is evaluated.
  const clang::CallExpr *call;
  /// False in a default argument or a constructor's initialisers.
  bool isInBody;
};

/// The contents of one function, with the lambdas that are part of it.
struct Contents {
  std::vector<Reference> references;
  /// The operators and calls that have a site.
  std::vector<const clang::Expr *> expressions;
  /// The variables and parameters that have a site.
  std::vector<const clang::VarDecl *> variables;
  /// The declarations with several declarators.
  std::vector<const clang::DeclStmt *> sharedDeclarations;
};

struct Inventory {
  explicit Inventory(const SourceUnit &unit);

  /// The null function holds what lies outside all functions.
  llvm::MapVector<const clang::FunctionDecl *, Contents> functions;
  /// Variables that are used as more than a number to read or assign, or in
  /// text that cannot be edited.
  llvm::DenseSet<const clang::Decl *> pinned;
  /// Expressions that the rewriter does not reach, or that yield a reference.
  llvm::DenseSet<const clang::Expr *> outOfReach;
  llvm::DenseSet<llvm::StringRef> declaredNames;
  /// Lambdas that are written directly as an argument.
  llvm::DenseSet<const clang::FunctionDecl *> argumentLambdas;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_INVENTORY_H
