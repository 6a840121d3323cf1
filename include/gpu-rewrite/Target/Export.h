//===- Export.h - From MLIR back to LLVM IR ---------------------*- C++ -*-===//

#ifndef GPU_REWRITE_TARGET_EXPORT_H
#define GPU_REWRITE_TARGET_EXPORT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace gpurw {

/// Translates a lowered module, and puts back what `importModule` recorded.
llvm::Expected<std::unique_ptr<llvm::Module>>
exportModule(mlir::ModuleOp module, llvm::LLVMContext &context);

} // namespace gpurw

#endif // GPU_REWRITE_TARGET_EXPORT_H
