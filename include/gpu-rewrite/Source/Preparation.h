//===- Preparation.h - Edits that come before narrowing ---------*- C++ -*-===//
//
// These make text of what `compile` does in IR: host functions become the
// device's too, and a context's replacements are called. They add no line.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_SOURCE_PREPARATION_H
#define GPU_REWRITE_SOURCE_PREPARATION_H

#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Facts.h"
#include "gpu-rewrite/Source/Edits.h"
#include "gpu-rewrite/Source/Scope.h"

namespace clang {
class ASTContext;
class FunctionDecl;
} // namespace clang

namespace gpurw {

/// Stands for both attributes in a header that plain C++ may read.
inline constexpr llvm::StringLiteral bothSidesMacro = "GPURW_HOST_DEVICE";
inline constexpr llvm::StringLiteral bothSidesHeader =
    "gpu-rewrite/host_device.h";

struct Preparation {
  /// By real path and offset.
  std::map<std::string, std::map<unsigned, Edit>> edits;
  /// What text cannot say.
  std::set<std::pair<SourcePosition, std::string>> warnings;

  void add(const Preparation &other);
};

/// Adds `__host__ __device__` to all declarations of `function`, which device
/// code calls.
void annotateFunction(const clang::FunctionDecl &function,
                      const EditScope &scope, Preparation &preparation);

/// Writes the replacements of `facts` where all uses of a call agree on one.
void replaceCalls(clang::ASTContext &context, const SourceFacts &facts,
                  const EditScope &scope, Preparation &preparation);

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_PREPARATION_H
