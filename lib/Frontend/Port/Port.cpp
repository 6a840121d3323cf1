//===- Port.cpp - Brings host code to a device ----------------------------===//

#include "Port.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace gpurw {

static Error port(Module &module, const PortJob &job) {
  // Nothing calls the hooks yet, so a list keeps them.
  SmallVector<Constant *> hooks;
  for (const std::string &symbol : listContextFunctions(job))
    if (Function *function = module.getFunction(symbol))
      hooks.push_back(function);
  Constant *list = ConstantStruct::getAnon(module.getContext(), hooks);
  auto *keeper =
      new GlobalVariable(module, list->getType(), true,
                         GlobalValue::ExternalLinkage, list, "gpurw.hooks");
  if (Error error = linkDefinitions(module, job))
    return error;
  for (Function &function : module)
    if (isHostCode(function))
      replaceSimd(function);
  keeper->eraseFromParent();
  for (Function &function : module)
    function.removeDeadConstantUsers();
  // A call through a pointer cannot tell which of two ABIs it would meet.
  bool hasHostAbi = any_of(module, [](const Function &function) {
    return function.getFnAttribute(hostAttribute).getValueAsString() == hostAbi;
  });
  if (!job.isForSource && (job.followsPointers || hasHostAbi))
    resolvePointers(module, /*keepsFallback=*/!hasHostAbi);
  if (Error error = applyContexts(module, job))
    return error;
  removeUnused(module);
  adaptHostMath(module);
  return Error::success();
}

Expected<std::unique_ptr<Module>> extractKernels(const Module &host,
                                                 const PortJob &job) {
  auto roots = map_to_vector(job.kernels, [&](StringRef name) {
    return static_cast<const GlobalValue *>(host.getFunction(name));
  });
  std::vector<std::string> hooks = listContextFunctions(job);
  for (const std::string &symbol : hooks)
    if (const Function *function = host.getFunction(symbol))
      roots.push_back(function);
  // Another file may call back into this one.
  PortJob own = job;
  own.findElsewhere = [&](StringRef symbol, bool) -> const GlobalValue * {
    const GlobalValue *global = host.getNamedValue(symbol);
    if (global && !global->isDeclaration() && !global->hasWeakAnyLinkage())
      return global->hasLocalLinkage() ? nullptr : global;
    return job.findElsewhere ? job.findElsewhere(symbol, false) : nullptr;
  };
  std::unique_ptr<Module> module = copyNeeded(roots, own.findElsewhere);
  for (const std::string &symbol : hooks) {
    const Function *original = host.getFunction(symbol);
    if (original && original->isDeclaration())
      module->getOrInsertFunction(symbol, original->getFunctionType(),
                                  original->getAttributes());
    else if (original && !is_contained(job.kernels, symbol))
      module->getFunction(symbol)->setLinkage(GlobalValue::InternalLinkage);
  }
  if (Error error = port(*module, own))
    return error;
  return module;
}

/// Clang gives the device a copy of a host function's static variables. That is
/// right only for those that never change.
static void settleStatics(Module &device, const FindDefinition &findElsewhere) {
  constexpr unsigned sharedSpace = 3;
  SmallPtrSet<const Value *, 32> seen;
  SmallVector<std::pair<GlobalVariable *, Constant *>> statics;
  // Some of the code that writes to it may be the host's alone.
  auto findValue = [&](const GlobalVariable &variable) {
    auto *onHost = dyn_cast_if_present<GlobalVariable>(
        findElsewhere(variable.getName(), /*forDevice=*/false));
    return onHost && !findConstantValue(*onHost, findElsewhere)
               ? nullptr
               : findConstantValue(variable, findElsewhere);
  };
  auto visit = [&](const GlobalValue *global) {
    auto *variable =
        dyn_cast<GlobalVariable>(const_cast<GlobalValue *>(global));
    if (variable && variable->hasInitializer() && !variable->isConstant() &&
        !variable->isExternallyInitialized() &&
        variable->getAddressSpace() != sharedSpace)
      statics.emplace_back(variable, findValue(*variable));
  };
  for (Function &function : device)
    if (isHostCode(function))
      for (Instruction &instruction : instructions(function))
        for (const Value *operand : instruction.operands())
          forEachGlobal(operand, seen, visit);
  for (auto [variable, value] : statics) {
    variable->setComdat(nullptr);
    variable->addAttribute(hostAttribute);
    if (value) {
      makeConstant(*variable, *value);
    } else {
      variable->addAttribute(mutableAttribute);
      variable->setInitializer(nullptr);
      variable->setLinkage(GlobalValue::ExternalLinkage);
    }
  }
}

Error portHostCode(Module &device, const PortJob &job) {
  PortJob own = job;
  if (!own.findElsewhere)
    own.findElsewhere = [](StringRef, bool) { return nullptr; };
  settleStatics(device, own.findElsewhere);
  return port(device, own);
}

} // namespace gpurw
