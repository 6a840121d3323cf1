//===- Import.h - From LLVM IR to MLIR --------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_FRONTEND_IMPORT_H
#define GPU_REWRITE_FRONTEND_IMPORT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace gpurw {

/// Imports `module`, marks the functions named `kernels`, and mends or records
/// what MLIR's import would silently lose.
llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>>
importModule(std::unique_ptr<llvm::Module> module,
             llvm::ArrayRef<std::string> kernels, mlir::MLIRContext &context);

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_IMPORT_H
