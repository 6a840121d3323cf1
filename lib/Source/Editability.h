//===- Editability.h - What may be edited, and how --------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_EDITABILITY_H
#define GPU_REWRITE_LIB_SOURCE_EDITABILITY_H

#include "Inventory.h"

namespace gpurw {

struct FunctionStatus {
  /// Why the function cannot be edited. Empty if it can.
  llvm::StringRef obstacle;
  /// Code outside the kernels' reach uses it too, so its edits go into a twin.
  bool isShared = false;
  bool keepsSignature = false;
};

class Editability {
public:
  explicit Editability(const SourceUnit &unit);

  const Inventory &getInventory() const { return inventory; }
  const TextConstraints &getConstraints() const { return constraints; }

  /// The functions that kernels reach, in the order of the file.
  const llvm::MapVector<const clang::FunctionDecl *, FunctionStatus> &
  getFunctions() const {
    return functions;
  }

private:
  // Functions: in SharedFunctions.cpp.
  llvm::StringRef findObstacle(const clang::FunctionDecl *function) const;
  void findSharedFunctions();
  bool isInSkippedText(const clang::FunctionDecl *function) const;
  bool canHaveTwin(const clang::FunctionDecl *function) const;
  bool canEditCall(const clang::FunctionDecl *caller,
                   const Reference &reference) const;
  bool canChangeSignature(const clang::FunctionDecl *function) const;
  void checkCalls();

  // Sites: in Editability.cpp.
  void addVariables(const clang::FunctionDecl *function,
                    const Contents &contents);
  bool canRetype(const clang::VarDecl *variable,
                 const clang::FunctionDecl *function) const;
  llvm::StringRef tieResults(const clang::CallExpr *call,
                             llvm::StringRef obstacle);
  void addExpression(const clang::Expr *expression);
  llvm::StringRef findObstacle(const clang::Expr *expression) const;

  const SourceUnit &unit;
  MainFile file;
  Inventory inventory;
  llvm::MapVector<const clang::FunctionDecl *, FunctionStatus> functions;
  TextConstraints constraints;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_EDITABILITY_H
