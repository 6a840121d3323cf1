//===- Optimizer.cpp - LLVM's passes, set up for a target -----------------===//

#include "Optimizer.h"
#include "LongFunctions.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Target/Callers.h"
#include "gpu-rewrite/Target/Pipeline.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/IPO/Internalize.h"

#include <mutex>

using namespace llvm;

namespace gpurw {

void initializeTargets() {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    InitializeNativeTarget();
  });
}

Optimizer::Optimizer(const Triple &triple, StringRef cpu, StringRef features) {
  initializeTargets();
  TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  // ptxas knows no directories in `.file`.
  options.MCOptions.MCUseDwarfDirectory =
      MCTargetOptions::DisableDwarfDirectory;
  std::string unused;
  machine.reset(TargetRegistry::lookupTarget(triple, unused)
                    ->createTargetMachine(triple, cpu, features, options,
                                          std::nullopt, std::nullopt,
                                          CodeGenOptLevel::Aggressive));
}

Error Optimizer::run(Module &module, StringRef pipeline,
                     bool vectorizes) const {
  std::string problems;
  if (raw_string_ostream log(problems); verifyModule(module, &log))
    return internalError("broken IR ahead of '" + pipeline + "': " + problems);

  PipelineTuningOptions tuning;
  tuning.LoopVectorization = vectorizes;
  tuning.SLPVectorization = vectorizes;
  PassInstrumentationCallbacks callbacks;
  spareLongFunctions(callbacks);
  PassBuilder builder(machine.get(), tuning, std::nullopt, &callbacks);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, pipeline))
    return error;
  passes.run(module, modules);
  return Error::success();
}

Error runPipeline(Module &module, StringRef pipeline) {
  return Optimizer(module.getTargetTriple(), "", "")
      .run(module, pipeline, /*vectorizes=*/false);
}

Error linkLibrary(Module &module, StringRef path,
                  function_ref<void(Module &)> prepare) {
  SMDiagnostic problem;
  std::unique_ptr<Module> library =
      getLazyIRFileModule(path, problem, module.getContext());
  if (!library)
    return inputError("cannot read '" + path + "': " + problem.getMessage());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  prepare(*library);
  auto hide = [](Module &linked, const StringSet<> &added) {
    internalizeModule(linked, [&](const GlobalValue &global) {
      return !added.contains(global.getName());
    });
  };
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded,
                          hide))
    return internalError("cannot link '" + path + "'");
  return Error::success();
}

bool isBarrier(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == barrierFunction;
}

void keepBarriersTogether(Module &module) {
  if (Function *barrier = module.getFunction(barrierFunction))
    barrier->setConvergent();
  for (Function *caller : findCallers(module, {barrierFunction}))
    caller->setConvergent();
}

Value *buildLoop(IRBuilderBase &builder, Value *begin, Value *end, Value *step,
                 function_ref<void(Value *)> body) {
  BasicBlock *before = builder.GetInsertBlock();
  auto addBlock = [&] {
    return BasicBlock::Create(builder.getContext(), "", before->getParent());
  };
  BasicBlock *header = addBlock();
  BasicBlock *inside = addBlock();
  BasicBlock *after = addBlock();
  builder.CreateBr(header);

  builder.SetInsertPoint(header);
  PHINode *index = builder.CreatePHI(begin->getType(), 2);
  index->addIncoming(begin, before);
  builder.CreateCondBr(builder.CreateICmpULT(index, end), inside, after);

  builder.SetInsertPoint(inside);
  body(index);
  index->addIncoming(builder.CreateNUWAdd(index, step),
                     builder.GetInsertBlock());
  builder.CreateBr(header);
  builder.SetInsertPoint(after);
  return index;
}

} // namespace gpurw
