//===- Export.cpp - From MLIR back to LLVM IR -----------------------------===//

#include "gpu-rewrite/Target/Export.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Plan/Error.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"

using namespace mlir;

namespace gpurw {

static void restoreAssembly(llvm::CallBase &call, DictionaryAttr table) {
  auto *text = cast<llvm::InlineAsm>(call.getCalledOperand());
  auto traits = table.getAs<DenseI32ArrayAttr>(
      getInlineAsmKey(text->getAsmString(), text->getConstraintString()));
  if (!traits)
    return;
  call.setCalledOperand(llvm::InlineAsm::get(
      text->getFunctionType(), text->getAsmString(),
      text->getConstraintString(), /*hasSideEffects=*/traits[0],
      text->isAlignStack(), text->getDialect()));
  call.setDoesNotThrow();
  if (traits[1])
    call.setConvergent();
  if (auto memory = llvm::MemoryEffects::createFromIntValue(traits[2]);
      memory != llvm::MemoryEffects::unknown())
    call.setMemoryEffects(memory);
}

static void restoreLosses(ModuleOp from, llvm::Module &to) {
  if (auto layout = from->getAttrOfType<StringAttr>(dataLayoutAttribute))
    to.setDataLayout(layout.getValue());
  for (auto function : from.getOps<LLVM::LLVMFuncOp>())
    if (auto parameters =
            function->getAttrOfType<DenseI32ArrayAttr>(gridConstantAttribute))
      for (int32_t index : parameters.asArrayRef())
        to.getFunction(function.getName())
            ->addParamAttr(index, llvm::Attribute::get(to.getContext(),
                                                       "nvvm.grid_constant"));
  if (auto table = from->getAttrOfType<DictionaryAttr>(inlineAsmAttribute))
    for (llvm::Function &function : to)
      for (llvm::Instruction &instruction : llvm::instructions(function))
        if (auto *call = dyn_cast<llvm::CallBase>(&instruction);
            call && call->isInlineAsm())
          restoreAssembly(*call, table);
}

llvm::Expected<std::unique_ptr<llvm::Module>>
exportModule(ModuleOp module, llvm::LLVMContext &context) {
  std::string problems;
  llvm::raw_string_ostream log(problems);
  ScopedDiagnosticHandler handler(
      module.getContext(),
      [&](Diagnostic &problem) { log << problem << "\n"; });
  std::unique_ptr<llvm::Module> exported = translateModuleToLLVMIR(
      module, context, "kernels", /*disableVerification=*/true);
  if (exported)
    restoreLosses(module, *exported);
  if (!exported || llvm::verifyModule(*exported, &log))
    return internalError("MLIR cannot export the kernels: " + problems);
  return exported;
}

} // namespace gpurw
