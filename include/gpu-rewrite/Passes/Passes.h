//===- Passes.h - The passes and their pipelines ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_PASSES_PASSES_H
#define GPU_REWRITE_PASSES_PASSES_H

#include "gpu-rewrite/Analysis/Planner.h"
#include "mlir/Pass/Pass.h"
#include "llvm/Support/Error.h"

namespace gpurw {

#define GEN_PASS_DECL
#include "gpu-rewrite/Passes/Passes.h.inc"

/// Registers the dialects and translations that gpu-rewrite's IR uses.
void registerDialects(mlir::DialectRegistry &registry);
void registerPasses();

/// Returns the names of the plugin's pipelines, or if it has none, of its
/// passes.
llvm::Expected<std::vector<std::string>>
loadPassPlugin(const std::string &path);

/// Raises `module`, clones its contexts, runs `pluginPasses` and plans.
llvm::Expected<Plan> planModule(mlir::ModuleOp module,
                                const PlanRequest &request,
                                llvm::ArrayRef<std::string> pluginPasses = {});

/// Has the kernels compute, beside each value, what `plan` would make of it.
/// Leaves in `plan` only what those computations still need, and adds to
/// `sites`.
void addShadows(mlir::ModuleOp module, Plan &plan, const SourceFacts &facts,
                std::vector<ShadowSite> &sites);

/// Narrows the module that `plan` was made for, leaving it raised.
llvm::Error narrowModule(mlir::ModuleOp module, const Plan &plan);

/// Applies the rest of `plan`, and lowers to the llvm and nvvm dialects.
llvm::Error lowerModule(mlir::ModuleOp module, const Plan &plan, bool forCpu);

} // namespace gpurw

#endif // GPU_REWRITE_PASSES_PASSES_H
