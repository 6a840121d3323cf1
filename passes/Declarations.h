//===- Declarations.h - Calls of functions that a pass declares -*- C++ -*-===//

#ifndef GPU_REWRITE_PASSES_DECLARATIONS_H
#define GPU_REWRITE_PASSES_DECLARATIONS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace gpurw {

class Declarations {
public:
  explicit Declarations(mlir::ModuleOp module) : symbols(module) {}

  /// Declares `name` with the types of `arguments` and `result` unless the
  /// module has it. A math function without pointers is declared free of side
  /// effects.
  mlir::LLVM::LLVMFuncOp get(llvm::StringRef name, mlir::ValueRange arguments,
                             mlir::Type result);

  mlir::Value call(mlir::OpBuilder &builder, mlir::Location location,
                   llvm::StringRef name, mlir::ValueRange arguments,
                   mlir::Type result);

  mlir::LLVM::LLVMFuncOp find(llvm::StringRef name) const {
    return symbols.lookup<mlir::LLVM::LLVMFuncOp>(name);
  }

private:
  mlir::SymbolTable symbols;
};

} // namespace gpurw

#endif // GPU_REWRITE_PASSES_DECLARATIONS_H
