//===- Retyper.h - Changes types in place and mends the seams ---*- C++ -*-===//

#ifndef GPU_REWRITE_PASSES_RETYPER_H
#define GPU_REWRITE_PASSES_RETYPER_H

#include "gpu-rewrite/Analysis/Program.h"
#include "gpu-rewrite/Plan/Plan.h"

namespace gpurw {

/// What narrowing floats and narrowing integers share.
struct Retyper {
  Aspect aspect;
  /// The narrow form of a type, or the type itself if it has none.
  mlir::Type (*narrow)(mlir::Type);
  /// Makes `value` into the narrow form of its type, or back.
  llvm::function_ref<mlir::Value(mlir::OpBuilder &, mlir::Location,
                                 mlir::Value value, mlir::Type to)>
      convert;

  /// Narrows the operations and block arguments that `plan` names, converts
  /// every operand that no longer has the type its user wants, and returns the
  /// narrowed operations.
  llvm::SetVector<mlir::Operation *> apply(const Program &program,
                                           const Plan &plan) const;

  /// Erases the variable marks of this aspect, and unused arithmetic.
  void removeLeftovers(const Program &program) const;
};

} // namespace gpurw

#endif // GPU_REWRITE_PASSES_RETYPER_H
