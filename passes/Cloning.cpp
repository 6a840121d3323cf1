//===- Cloning.cpp - Copies of functions ----------------------------------===//

#include "Cloning.h"

using namespace mlir;

namespace gpurw {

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

LLVM::LLVMFuncOp cloneFunction(LLVM::LLVMFuncOp original, const Twine &name,
                               SymbolTable &symbols) {
  LLVM::LLVMFuncOp clone = original.clone();
  clone.setSymName(name.str());
  clone.removeComdatAttr();
  symbols.insert(clone, std::next(original->getIterator()));
  renewDebugInfo(clone);
  return clone;
}

} // namespace gpurw
