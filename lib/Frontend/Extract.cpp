//===- Extract.cpp - Lifts kernels out of a host module -------------------===//

#include "Globals.h"
#include "HostBuiltins.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace gpurw {

void forEachGlobal(const Value *value, SmallPtrSetImpl<const Value *> &seen,
                   function_ref<void(const GlobalValue *)> visit) {
  auto *constant = dyn_cast<Constant>(value);
  if (!constant || !seen.insert(constant).second)
    return;
  if (auto *global = dyn_cast<GlobalValue>(constant))
    visit(global);
  auto *variable = dyn_cast<GlobalVariable>(constant);
  if (!isa<Function>(constant) && (!variable || variable->isConstant()))
    for (const Value *part : constant->operands())
      forEachGlobal(part, seen, visit);
}

/// Finds what has a definition that a device could use.
static SetVector<const GlobalValue *>
findNeededGlobals(const Module &host, ArrayRef<std::string> kernels) {
  SetVector<const GlobalValue *> needed;
  for (const std::string &kernel : kernels)
    needed.insert(host.getFunction(kernel));
  SmallPtrSet<const Value *, 32> seen;
  for (size_t next = 0; next < needed.size(); ++next)
    if (auto *function = dyn_cast<Function>(needed[next]))
      for (const Instruction &instruction : instructions(function))
        for (const Value *operand : instruction.operands())
          forEachGlobal(operand, seen, [&](const GlobalValue *global) {
            auto *variable = dyn_cast<GlobalVariable>(global);
            if (!variable || variable->isConstant())
              needed.insert(global);
          });
  return needed;
}

/// The first string that `block` passes on: a message, or what was asserted.
static std::string findFaultText(const BasicBlock &block) {
  for (const Instruction &instruction : block)
    if (auto *call = dyn_cast<CallBase>(&instruction))
      for (const Value *argument : call->args())
        if (StringRef text; isa<GlobalVariable>(argument) &&
                            getConstantStringInfo(argument, text) &&
                            !text.empty())
          return (": " + text).str();
  return "";
}

static std::string describeFault(const BasicBlock &block) {
  std::string what = "a kernel threw an exception or failed an assertion" +
                     findFaultText(block);
  for (const Instruction &instruction : block)
    if (const DILocation *at = instruction.getDebugLoc();
        at && at->getLine() != 0)
      return (at->getFilename() + ":" + Twine(at->getLine()) + ": " + what)
          .str();
  return what;
}

static df_iterator_default_set<BasicBlock *>
findReturningBlocks(Function &function) {
  df_iterator_default_set<BasicBlock *> returning;
  for (BasicBlock &block : function)
    if (isa<ReturnInst>(block.getTerminator()))
      for_each(inverse_depth_first_ext(&block, returning), [](BasicBlock *) {});
  return returning;
}

static void removeHandlers(Function &function) {
  df_iterator_default_set<BasicBlock *> returning =
      findReturningBlocks(function);
  for (BasicBlock &block : function) {
    auto *invoke = dyn_cast<InvokeInst>(block.getTerminator());
    if (!invoke)
      continue;
    // A handler that only cleans up, or throws again, never gets to a return.
    if (returning.contains(invoke->getUnwindDest())) {
      IRBuilder<> builder(&*function.front().getFirstInsertionPt());
      builder.SetCurrentDebugLocation(invoke->getDebugLoc());
      builder.CreateCall(function.getParent()->getOrInsertFunction(
          catchMarker, builder.getVoidTy()));
    }
    changeToCall(invoke);
  }
  function.setPersonalityFn(nullptr);
}

/// A device cannot unwind. Code from which no return can be reached is replaced
/// by a fault, which also drops the strings and streams that it would have
/// used.
static void replaceThrows(Function &function) {
  removeHandlers(function);
  df_iterator_default_set<BasicBlock *> returning =
      findReturningBlocks(function);
  for (BasicBlock &block : function) {
    bool isFirstDoomed = block.isEntryBlock() ||
                         any_of(predecessors(&block), [&](BasicBlock *before) {
                           return returning.contains(before);
                         });
    if (returning.contains(&block) || !isFirstDoomed ||
        isa<UnreachableInst>(block.getFirstNonPHIIt()))
      continue;
    IRBuilder<> builder(&*block.getFirstInsertionPt());
    Instruction *rest = &*builder.GetInsertPoint();
    FunctionCallee fault = function.getParent()->getOrInsertFunction(
        kernelFaultFunction, builder.getVoidTy(), builder.getPtrTy());
    builder.CreateCall(fault, builder.CreateGlobalString(describeFault(block)))
        ->setDoesNotReturn();
    changeToUnreachable(rest);
  }
  removeUnreachableBlocks(function);
}

Expected<std::unique_ptr<Module>>
extractKernels(const Module &host, ArrayRef<std::string> kernels,
               const Installation &installation) {
  SetVector<const GlobalValue *> needed = findNeededGlobals(host, kernels);
  ValueToValueMapTy clones;
  std::unique_ptr<Module> module =
      CloneModule(host, clones, [&](const GlobalValue *global) {
        return needed.contains(global);
      });
  module->setModuleInlineAsm("");
  for (GlobalAlias &alias : make_early_inc_range(module->aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (Function &function : *module)
    if (!function.isDeclaration())
      replaceThrows(function);

  SMDiagnostic problem;
  std::unique_ptr<Module> library =
      parseIRFile(installation.getResource("KernelLibrary.bc"), problem,
                  module->getContext());
  if (!library ||
      Linker::linkModules(*module, std::move(library), Linker::LinkOnlyNeeded))
    return internalError("cannot link KernelLibrary.bc: " +
                         problem.getMessage());

  for_each(*module, replaceHostBuiltins);

  for (GlobalObject &global : module->global_objects()) {
    global.setComdat(nullptr);
    if (!global.isDeclaration()) {
      global.setLinkage(GlobalValue::InternalLinkage);
      global.setVisibility(GlobalValue::DefaultVisibility);
    }
    if (auto *function = dyn_cast<Function>(&global))
      for (StringRef attribute : {"target-cpu", "target-features", "tune-cpu",
                                  "min-legal-vector-width"})
        function->removeFnAttr(attribute);
  }
  for (const std::string &kernel : kernels)
    module->getFunction(kernel)->setLinkage(GlobalValue::ExternalLinkage);
  // Only what was thrown, or what the host alone uses, is left without a user.
  for (bool erased = true; erased;) {
    erased = false;
    for (GlobalObject *global :
         to_vector(make_pointer_range(module->global_objects()))) {
      global->removeDeadConstantUsers();
      if (global->use_empty() &&
          (global->isDeclaration() || global->hasInternalLinkage())) {
        global->eraseFromParent();
        erased = true;
      }
    }
  }
  return module;
}

} // namespace gpurw
