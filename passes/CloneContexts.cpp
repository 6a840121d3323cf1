//===- CloneContexts.cpp - Give each kernel its own call graph ------------===//

#include "Cloning.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Passes/Passes.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace gpurw {

#define GEN_PASS_DEF_CLONECONTEXTSPASS
#include "gpu-rewrite/Passes/Passes.h.inc"

static LLVM::LLVMFuncOp createClone(LLVM::LLVMFuncOp original,
                                    LLVM::LLVMFuncOp kernel,
                                    SymbolTable &symbols) {
  LLVM::LLVMFuncOp clone = cloneFunction(
      original, original.getSymName() + "_in_" + kernel.getSymName(), symbols);
  clone.setLinkage(LLVM::Linkage::Internal);
  clone.setVisibility_(LLVM::Visibility::Default);

  clone->removeAttr(kernelAttribute);
  clone->setAttr(contextAttribute, FlatSymbolRefAttr::get(kernel));

  return clone;
}

namespace {

struct CloneContextsPass : impl::CloneContextsPassBase<CloneContextsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    // Calls are redirected last, so that every clone is made of an original
    // even where one kernel calls another.
    SmallVector<std::pair<LLVM::CallOp, LLVM::LLVMFuncOp>> redirections;
    for (auto kernel :
         llvm::to_vector(getOperation().getOps<LLVM::LLVMFuncOp>())) {
      if (!kernel->hasAttr(kernelAttribute))
        continue;
      DenseMap<Operation *, LLVM::LLVMFuncOp> clones;
      SmallVector<LLVM::LLVMFuncOp> work{kernel};
      while (!work.empty()) {
        work.pop_back_val().walk([&](LLVM::CallOp call) {
          auto callee = symbols.lookup<LLVM::LLVMFuncOp>(getCalleeName(call));
          if (!callee || callee.isExternal() || callee.isVarArg() ||
              callee->hasAttr(contextAttribute))
            return;
          LLVM::LLVMFuncOp &clone = clones[callee];
          if (!clone) {
            clone = createClone(callee, kernel, symbols);
            work.push_back(clone);
          }
          redirections.emplace_back(call, clone);
        });
      }
    }
    for (auto [call, clone] : redirections)
      call.setCallee(clone.getSymName());
  }
};

} // namespace
} // namespace gpurw
