//===- Cloning.h - Copies of functions --------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_PASSES_CLONING_H
#define GPU_REWRITE_PASSES_CLONING_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace gpurw {

/// Adds a copy of `original` after it, under `name` or a name made from it.
mlir::LLVM::LLVMFuncOp cloneFunction(mlir::LLVM::LLVMFuncOp original,
                                     const llvm::Twine &name,
                                     mlir::SymbolTable &symbols);

} // namespace gpurw

#endif // GPU_REWRITE_PASSES_CLONING_H
