//===- Surveyor.h - Makes the records of one file ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_SURVEYOR_H
#define GPU_REWRITE_LIB_SOURCE_SURVEYOR_H

#include "Inventory.h"

namespace gpurw {

class Surveyor {
public:
  explicit Surveyor(const SourceUnit &unit)
      : unit(unit), text(unit), inventory(unit) {}

  // Survey.cpp
  Survey run(llvm::DenseMap<const clang::Decl *, unsigned> &numbers);

private:
  using FunctionDecl = clang::FunctionDecl;

  void addPreprocessing(Survey &survey) const;
  void describe(const FunctionDecl *function, FunctionRecord &record) const;
  void addAbilities(const FunctionDecl *function, FunctionRecord &record) const;
  bool sharesDeclaration(const FunctionDecl *function) const;
  CallRecord describe(const Reference &reference) const;
  bool seesTwin(const Reference &reference, bool isLocal) const;

  // SurveySites.cpp
  void addSites(const FunctionDecl *function, const Contents &contents,
                FunctionRecord &record) const;
  SiteRecord describeVariable(const clang::VarDecl *variable,
                              const FunctionDecl *function) const;
  SiteRecord describeResult(const FunctionDecl *function) const;
  SiteRecord describeExpression(const clang::Expr *expression) const;
  bool canRetype(const clang::VarDecl *variable,
                 const FunctionDecl *function) const;
  std::string findObstacle(const clang::Expr *expression,
                           MacroReach reach) const;
  void addOperator(const clang::BinaryOperator *op, SiteRecord &site) const;

  // Precision.cpp
  std::vector<Precision> findPrecisions(const FunctionDecl *function) const;

  const SourceUnit &unit;
  SourceText text;
  Inventory inventory;
  /// Whether a variable can be a pair of floats, which each update asks.
  mutable llvm::DenseMap<const clang::Decl *, bool> pairable;
};

/// The token that tells `expression` from those around and within it.
clang::SourceLocation getOwnToken(const clang::Expr *expression);

/// The own tokens of the expressions and variables of `function` whose types
/// depend on template arguments.
llvm::DenseSet<clang::SourceLocation>
findDependentTokens(const clang::FunctionDecl *function);

/// Whether `statement` can become several declarations.
bool canSplit(const clang::DeclStmt *statement, const SourceText &text,
              const Inventory &inventory);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_SURVEYOR_H
