//===- Plugins.h - Passes that users load -----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_PASSES_PLUGINS_H
#define GPU_REWRITE_PASSES_PLUGINS_H

#include "gpu-rewrite/Passes/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace gpurw {

/// `name` is one that `loadPassPlugin` has returned.
mlir::LogicalResult addPluginPass(llvm::StringRef name,
                                  mlir::OpPassManager &passes);

} // namespace gpurw

#endif // GPU_REWRITE_PASSES_PLUGINS_H
