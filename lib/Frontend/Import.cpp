//===- Import.cpp - From LLVM IR to MLIR ----------------------------------===//

#include "gpu-rewrite/Frontend/Import.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Plan/Error.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace mlir;

namespace gpurw {
namespace {

/// What the stock import drops without a warning, each of which would change
/// what a program computes or how fast.
class Losses {
public:
  Losses(llvm::Module &module, MLIRContext &context)
      : builder(&context), dataLayout(module.getDataLayoutStr()) {
    for (llvm::GlobalVariable &global : module.globals())
      if (global.isExternallyInitialized())
        externallyInitialized.push_back(global.getName().str());
    for (llvm::Function &function : module) {
      for (llvm::Argument &argument : function.args())
        if (function.getAttributes().hasParamAttr(argument.getArgNo(),
                                                  "nvvm.grid_constant"))
          gridConstants[function.getName()].push_back(
              static_cast<int32_t>(argument.getArgNo()));
      for (llvm::Instruction &instruction : llvm::instructions(function))
        if (auto *call = dyn_cast<llvm::CallBase>(&instruction);
            call && call->isInlineAsm())
          noteAssembly(*call);
    }
  }

  void mend(ModuleOp module) {
    SymbolTable symbols(module);
    // Without this, reads of __constant__ data fold to its initial zeros.
    for (const std::string &name : externallyInitialized)
      symbols.lookup<LLVM::GlobalOp>(name).setExternallyInitialized(true);
    for (const auto &[name, parameters] : gridConstants)
      symbols.lookup(name)->setAttr(gridConstantAttribute,
                                    builder.getDenseI32ArrayAttr(parameters));
    module->setAttr(dataLayoutAttribute, builder.getStringAttr(dataLayout));

    NamedAttrList table;
    for (const auto &[key, traits] : assembly)
      table.append(key,
                   builder.getDenseI32ArrayAttr(
                       {traits.isVolatile, traits.isConvergent,
                        static_cast<int32_t>(traits.memory.toIntValue())}));
    if (!table.empty())
      module->setAttr(inlineAsmAttribute,
                      table.getDictionary(builder.getContext()));
    // MLIR takes all other assembly to be pure, and would merge or drop it.
    module.walk([](LLVM::InlineAsmOp op) {
      if (op.getConstraints().contains("~{memory}"))
        op.setHasSideEffects(true);
    });
  }

private:
  struct AssemblyTraits {
    bool isVolatile = false;
    bool isConvergent = false;
    llvm::MemoryEffects memory = llvm::MemoryEffects::none();
  };

  /// Uses of one text with different traits all get the most careful of them.
  void noteAssembly(const llvm::CallBase &call) {
    auto *text = cast<llvm::InlineAsm>(call.getCalledOperand());
    AssemblyTraits &traits = assembly[getInlineAsmKey(
        text->getAsmString(), text->getConstraintString())];
    traits.isVolatile |= text->hasSideEffects();
    traits.isConvergent |= call.isConvergent();
    traits.memory |= call.getMemoryEffects();
  }

  Builder builder;
  std::string dataLayout;
  std::vector<std::string> externallyInitialized;
  llvm::StringMap<SmallVector<int32_t>> gridConstants;
  llvm::StringMap<AssemblyTraits> assembly;
};

} // namespace

llvm::Expected<OwningOpRef<ModuleOp>>
importModule(std::unique_ptr<llvm::Module> module,
             ArrayRef<std::string> kernels, MLIRContext &context) {
  Losses losses(*module, context);
  // The import's warnings are about what `Losses` mends, or are false.
  std::string errors;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &problem) {
    if (problem.getSeverity() == DiagnosticSeverity::Error)
      llvm::raw_string_ostream(errors) << problem << "\n";
  });
  OwningOpRef<ModuleOp> imported = translateLLVMIRToModule(
      std::move(module), &context, /*emitExpensiveWarnings=*/false);
  if (!imported)
    return internalError("MLIR cannot import Clang's output: " + errors);
  losses.mend(*imported);
  SymbolTable symbols(*imported);
  for (const std::string &kernel : kernels)
    symbols.lookup(kernel)->setAttr(kernelAttribute, UnitAttr::get(&context));
  return imported;
}

} // namespace gpurw
