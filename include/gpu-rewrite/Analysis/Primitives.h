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

/// The floating-point type that a math function computes in, or null.
mlir::Type getMathType(mlir::Operation *op);

bool isShuffle(mlir::Operation *op);

/// Whether `op` is an `arith` operation or comparison on two integers.
bool isIntegerArithmetic(mlir::Operation *op);

/// Whether `op` stands for a read or write of a source variable: a bitcast that
/// changes nothing, and whose site is the variable's declaration.
bool isVariableMark(mlir::Operation *op);

mlir::Value stripVariableMarks(mlir::Value value);

/// The pointer and the value of a store or an atomic update. Otherwise null.
std::pair<mlir::Value, mlir::Value> getWrite(mlir::Operation *op);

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
