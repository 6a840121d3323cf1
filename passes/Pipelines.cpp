//===- Pipelines.cpp - The passes in their order --------------------------===//

#include "PlanHolder.h"
#include "Plugins.h"
#include "gpu-rewrite/Analysis/Places.h"
#include "gpu-rewrite/Plan/Error.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/LLVMIRToNVVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

using namespace mlir;

namespace gpurw {

#define GEN_PASS_REGISTRATION
#include "gpu-rewrite/Passes/Passes.h.inc"

void registerPasses() { registerRewritePasses(); }

void registerDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, DLTIDialect, gpu::GPUDialect,
                  LLVM::LLVMDialect, math::MathDialect, NVVM::NVVMDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectImport(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectImport(registry);
  registerNVVMDialectTranslation(registry);
}

/// The manager verifies after each pass, which matters all the more because
/// distributions build MLIR without assertions.
static llvm::Error run(PassManager &passes, ModuleOp module) {
  std::string messages;
  ScopedDiagnosticHandler handler(
      module.getContext(), [&](Diagnostic &problem) {
        llvm::raw_string_ostream(messages)
            << problem.getLocation() << ": " << problem << "\n";
      });
  if (failed(passes.run(module)))
    return internalError("a pass failed: " + messages);
  return llvm::Error::success();
}

llvm::Expected<Plan> planModule(ModuleOp module, const PlanRequest &request,
                                ArrayRef<std::string> pluginPasses) {
  PassManager passes(module.getContext());
  passes.addPass(createRaisePass());
  passes.addPass(createCloneContextsPass());
  if (llvm::Error error = run(passes, module))
    return error;
  for (const std::string &name : pluginPasses) {
    PassManager own(module.getContext(), ModuleOp::getOperationName(),
                    PassManager::Nesting::Implicit);
    if (failed(addPluginPass(name, own)))
      return inputError("the plugin's pass '" + name +
                        "' cannot be set up without options");
    // What it adds may be in the llvm dialect, or call functions of its own.
    own.addPass(createRaisePass());
    own.addPass(createCloneContextsPass());
    if (llvm::Error error = run(own, module))
      return inputError("in the plugin's '" + name + "', " +
                        StringRef(toString(std::move(error))).rtrim());
  }
  numberPlaces(module);
  return makePlan(module, request);
}

llvm::Error narrowModule(ModuleOp module, const Plan &plan) {
  PassManager passes(module.getContext());
  passes.addPass(createUsePlanPass(plan));
  passes.addPass(createNarrowFloatsPass());
  passes.addPass(createCompensateSumsPass());
  passes.addPass(createCloneGuardedPass());
  passes.addPass(createNarrowIntegersPass());
  return run(passes, module);
}

llvm::Error lowerModule(ModuleOp module, const Plan &plan, bool forCpu) {
  PassManager passes(module.getContext());
  passes.addPass(createUsePlanPass(plan));
  passes.addPass(createLowerMathPass({forCpu}));
  passes.addPass(createLowerToLLVMPass());
  return run(passes, module);
}

} // namespace gpurw
