//===- CloneGuarded.cpp - A second kernel for the launches that fit -------===//

#include "Cloning.h"
#include "PlanHolder.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Plan/Conventions.h"

using namespace mlir;

namespace gpurw {
#define GEN_PASS_DEF_CLONEGUARDEDPASS
#include "gpu-rewrite/Passes/Passes.h.inc"

static void addTwin(const Guard &guard, SymbolTable &symbols) {
  auto twin = cloneFunction(symbols.lookup<LLVM::LLVMFuncOp>(guard.kernel),
                            guard.getTwinName(), symbols);
  DenseMap<Operation *, LLVM::LLVMFuncOp> clones;
  SmallVector<LLVM::LLVMFuncOp> work{twin};
  while (!work.empty()) {
    LLVM::LLVMFuncOp function = work.pop_back_val();
    function->setAttr(guardedAttribute, UnitAttr::get(function.getContext()));
    function.walk([&](LLVM::CallOp call) {
      auto callee = symbols.lookup<LLVM::LLVMFuncOp>(getCalleeName(call));
      if (!callee || !callee->hasAttr(contextAttribute))
        return;
      LLVM::LLVMFuncOp &clone = clones[callee];
      if (!clone) {
        clone = cloneFunction(callee, callee.getSymName() + "__i32", symbols);
        clone->setAttr(contextAttribute, FlatSymbolRefAttr::get(twin));
        work.push_back(clone);
      }
      call.setCallee(clone.getSymName());
    });
  }
}

namespace {

struct CloneGuardedPass : impl::CloneGuardedPassBase<CloneGuardedPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (const Guard &guard : getAnalysis<PlanHolder>().get().guards)
      addTwin(guard, symbols);
    markAnalysesPreserved<PlanHolder>();
  }
};

} // namespace
} // namespace gpurw
