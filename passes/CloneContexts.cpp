//===- CloneContexts.cpp - Give each kernel its own call graph ------------===//

#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Passes/Passes.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace gpurw {

#define GEN_PASS_DEF_CLONECONTEXTSPASS
#include "gpu-rewrite/Passes/Passes.h.inc"

/// LLVM wants a subprogram of its own for each function.
static void renewDebugInfo(LLVM::LLVMFuncOp clone) {
  auto scoped =
      clone.getLoc()->findInstanceOf<FusedLocWith<LLVM::DISubprogramAttr>>();
  if (!scoped)
    return;
  MLIRContext *context = clone.getContext();
  LLVM::DISubprogramAttr old = scoped.getMetadata();
  auto fresh = LLVM::DISubprogramAttr::get(
      context, DistinctAttr::create(UnitAttr::get(context)),
      old.getCompileUnit(), old.getScope(), old.getName(),
      clone.getSymNameAttr(), old.getFile(), old.getLine(), old.getScopeLine(),
      old.getSubprogramFlags(), old.getType(),
      /*retainedNodes=*/{}, /*annotations=*/{});
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](LLVM::DISubprogramAttr scope) {
    return std::pair<Attribute, WalkResult>(scope == old ? fresh : scope,
                                            WalkResult::skip());
  });
  replacer.recursivelyReplaceElementsIn(clone, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/true);
}

static LLVM::LLVMFuncOp createClone(LLVM::LLVMFuncOp original,
                                    LLVM::LLVMFuncOp kernel,
                                    SymbolTable &symbols) {
  LLVM::LLVMFuncOp clone = original.clone();
  clone.setSymName(
      (original.getSymName() + "_in_" + kernel.getSymName()).str());
  clone.setLinkage(LLVM::Linkage::Internal);
  clone.setVisibility_(LLVM::Visibility::Default);
  clone.removeComdatAttr();
  clone->removeAttr(kernelAttribute);
  clone->setAttr(contextAttribute, FlatSymbolRefAttr::get(kernel));
  symbols.insert(clone, std::next(original->getIterator()));
  renewDebugInfo(clone);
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
