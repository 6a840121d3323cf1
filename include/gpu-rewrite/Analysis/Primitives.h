//===- Primitives.h - Operations known by name ------------------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_PRIMITIVES_H
#define GPU_REWRITE_ANALYSIS_PRIMITIVES_H

#include "gpu-rewrite/Numerics/MathTable.h"
#include "mlir/IR/Operation.h"

namespace gpurw {

/// The name that `op` calls directly, or an empty string.
llvm::StringRef getCalleeName(mlir::Operation *op);

/// The table's row for a scalar `math` operation or a call of libdevice.
const MathFunction *getMathFunction(mlir::Operation *op);

bool isShuffle(mlir::Operation *op);

/// Whether `op` stands for a read or write of a source variable: a bitcast that
/// changes nothing, and whose site is the variable's declaration.
bool isVariableMark(mlir::Operation *op);

mlir::Value stripVariableMarks(mlir::Value value);

/// Follows address arithmetic back to the pointer that it starts from.
mlir::Value getBasePointer(mlir::Value pointer);

/// `type` with each double in it, or in its members, made a float.
mlir::Type narrowDoubles(mlir::Type type);

/// Calls `visit` with each value that a branch passes to `argument`, the branch
/// and the number of the successor.
void forEachIncoming(
    mlir::BlockArgument argument,
    llvm::function_ref<void(mlir::Value, mlir::Operation *, unsigned)> visit);

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_PRIMITIVES_H
