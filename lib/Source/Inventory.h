//===- Inventory.h - What each function contains ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_INVENTORY_H
#define GPU_REWRITE_LIB_SOURCE_INVENTORY_H

#include "SourceText.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

namespace gpurw {

/// Where in a function something is written.
enum class Part : uint8_t {
  Body,
  /// A constructor's initialisers.
  BeforeBody,
  /// A default argument, the signature, or no function at all.
  Elsewhere,
};

/// A mention of a function.
struct Reference {
  /// As `identify` gives it.
  const clang::FunctionDecl *target;
  const clang::Expr *name;
  /// Null unless the mention is the callee of a call.
  const clang::CallExpr *call;
  bool isEvaluated;
  Part part;
};

struct Contents {
  /// For a lambda: the function around it.
  const clang::FunctionDecl *owner = nullptr;
  std::vector<Reference> references;
  /// The operators and calls that have a site.
  llvm::MapVector<const clang::Expr *, Part> expressions;
  /// The variables and parameters that have a site.
  std::vector<const clang::VarDecl *> variables;
  /// The declarations with several declarators.
  std::vector<const clang::DeclStmt *> sharedDeclarations;
};

/// The definition of `function` if there is one, or else its first declaration.
const clang::FunctionDecl *identify(const clang::FunctionDecl *function);

/// The variable that `argument` hands to a parameter which refers or points to
/// doubles.
const clang::DeclRefExpr *
getAliasedVariable(const clang::Expr *argument,
                   const clang::ParmVarDecl *parameter);

/// Whether `parameter` refers or points to doubles.
bool leadsToDoubles(const clang::ParmVarDecl *parameter);

struct Inventory {
  explicit Inventory(const SourceUnit &unit);

  unsigned getNumber(const clang::FunctionDecl *function) const {
    return functions.find(function) - functions.begin();
  }

  /// The null function comes first, and holds what lies outside all others.
  llvm::MapVector<const clang::FunctionDecl *, Contents> functions;
  /// Variables that are used as more than a number to read or assign.
  llvm::DenseSet<const clang::Decl *> pinned;
  /// The uses of the variables that have a site, and of double constants.
  llvm::MapVector<const clang::VarDecl *,
                  llvm::SmallVector<const clang::DeclRefExpr *>>
      uses;
  /// The lambdas that use a variable from around them.
  llvm::DenseMap<const clang::Decl *,
                 llvm::SmallVector<const clang::FunctionDecl *, 1>>
      captors;
  /// Expressions that the rewriter does not reach, or that yield a reference.
  llvm::DenseSet<const clang::Expr *> outOfReach;
  /// Declarations that stand in a block, where one may become several.
  llvm::DenseSet<const clang::Stmt *> blockDeclarations;
  llvm::DenseSet<llvm::StringRef> declaredNames;
  /// Lambdas that are written directly as an argument.
  llvm::DenseSet<const clang::FunctionDecl *> argumentLambdas;
  /// Lambdas that are only ever called through the variable that they
  /// initialise.
  llvm::DenseSet<const clang::FunctionDecl *> localLambdas;
  llvm::DenseMap<const clang::FunctionDecl *,
                 llvm::SmallVector<const clang::CUDAKernelCallExpr *>>
      launches;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_INVENTORY_H
