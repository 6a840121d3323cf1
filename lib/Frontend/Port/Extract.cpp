//===- Extract.cpp - Lifts functions out of a host module -----------------===//

#include "Port.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gpurw {

bool isHostCode(const GlobalValue &global) {
  if (!isForGpu(*global.getParent()))
    return true;
  if (auto *function = dyn_cast<Function>(&global))
    return function->hasFnAttribute(hostAttribute);
  auto *variable = dyn_cast<GlobalVariable>(&global);
  return variable && variable->hasAttribute(hostAttribute);
}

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

/// Adds what `globals` lead to. `getValue` gives the contents of a variable
/// that is not constant.
static void
addReached(SetVector<const GlobalValue *> &globals,
           function_ref<const Constant *(const GlobalVariable &)> getValue) {
  SmallPtrSet<const Value *, 32> seen;
  auto add = [&](const Value *value) {
    forEachGlobal(value, seen,
                  [&](const GlobalValue *global) { globals.insert(global); });
  };
  for (size_t next = 0; next < globals.size();) {
    const GlobalValue *global = globals[next++];
    add(global);
    if (auto *function = dyn_cast<Function>(global)) {
      for (const Instruction &instruction : instructions(function))
        for_each(instruction.operand_values(), add);
    } else if (auto *variable = dyn_cast<GlobalVariable>(global);
               variable && !variable->isConstant() &&
               variable->hasInitializer()) {
      if (const Constant *value = getValue(*variable))
        add(value);
    }
  }
}

bool isRoot(const GlobalValue &global) {
  auto *function = dyn_cast<Function>(&global);
  return !global.isDeclaration() &&
         (!global.hasLocalLinkage() ||
          (function && function->getCallingConv() == CallingConv::PTX_Kernel));
}

void removeUnused(Module &module) {
  SetVector<const GlobalValue *> used;
  for (const GlobalValue &global : module.global_values())
    if (isRoot(global))
      used.insert(&global);
  addReached(used, [](const GlobalVariable &variable) {
    return variable.getInitializer();
  });
  SmallVector<GlobalValue *> unused;
  for (GlobalValue &global : module.global_values())
    if (!used.contains(&global))
      unused.push_back(&global);
  for (GlobalValue *global : unused)
    if (auto *function = dyn_cast<Function>(global))
      function->dropAllReferences();
  for (GlobalValue *global : unused) {
    global->replaceAllUsesWith(PoisonValue::get(global->getType()));
    global->eraseFromParent();
  }
}

std::vector<const Function *>
findHostEntries(const Module &device,
                function_ref<bool(const Function &)> isUsers) {
  SetVector<const GlobalValue *> reached;
  for (const GlobalValue &global : device.global_values())
    if (isRoot(global))
      reached.insert(&global);
  addReached(reached, [](const GlobalVariable &) { return nullptr; });
  std::vector<const Function *> entries;
  for (const GlobalValue *global : reached)
    if (auto *function = dyn_cast<Function>(global);
        function && function->hasFnAttribute(hostAttribute) &&
        (isUsers(*function) || any_of(function->users(), [&](const User *user) {
           auto *call = dyn_cast<Instruction>(user);
           return call && isUsers(*call->getFunction());
         })))
      entries.push_back(function);
  return entries;
}

static void detach(GlobalObject &global, bool isHosts) {
  global.setComdat(nullptr);
  if (!global.isDeclaration()) {
    global.setLinkage(GlobalValue::InternalLinkage);
    global.setVisibility(GlobalValue::DefaultVisibility);
    global.setThreadLocal(false);
  }
  if (!isHosts)
    return;
  global.setSection("");
  if (auto *variable = dyn_cast<GlobalVariable>(&global))
    variable->addAttribute(hostAttribute);
  if (auto *function = dyn_cast<Function>(&global);
      function && !function->isIntrinsic()) {
    function->addFnAttr(hostAttribute, hostAbi);
    for (StringRef attribute : {"target-cpu", "target-features", "tune-cpu",
                                "min-legal-vector-width"})
      function->removeFnAttr(attribute);
    for (Attribute::AttrKind kind :
         {Attribute::StackProtect, Attribute::StackProtectStrong,
          Attribute::StackProtectReq})
      function->removeFnAttr(kind);
  }
}

std::unique_ptr<Module> copyNeeded(ArrayRef<const GlobalValue *> roots,
                                   const FindDefinition &findElsewhere) {
  const Module &source = *roots.front()->getParent();
  SetVector<const GlobalValue *> needed(from_range, roots);
  MapVector<const GlobalVariable *, Constant *> values;
  addReached(needed, [&](const GlobalVariable &variable) {
    return values[&variable] = isHostCode(variable)
                                   ? findConstantValue(variable, findElsewhere)
                                   : nullptr;
  });
  ValueToValueMapTy clones;
  std::unique_ptr<Module> module =
      CloneModule(source, clones, [&](const GlobalValue *global) {
        auto *variable = dyn_cast<GlobalVariable>(global);
        // The linker may prefer another file's definition to a weak one.
        return needed.contains(global) && !global->hasWeakAnyLinkage() &&
               (!variable || (variable->isConstant() &&
                              !variable->isExternallyInitialized()));
      });
  module->setModuleInlineAsm("");
  for (auto [variable, value] : values)
    if (auto *copy = cast<GlobalVariable>(clones[variable]); value)
      makeConstant(*copy, *MapValue(value, clones));
    else
      copy->addAttribute(mutableAttribute);
  for (GlobalAlias &alias : make_early_inc_range(module->aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (GlobalObject &global : module->global_objects())
    detach(global, !isForGpu(source));
  for (const GlobalValue *root : roots)
    cast<GlobalValue>(clones[root])->setLinkage(GlobalValue::ExternalLinkage);
  removeUnused(*module);
  return module;
}

static bool hasLongDouble(Type *type) {
  return type->isX86_FP80Ty() || any_of(type->subtypes(), hasLongDouble);
}

bool usesLongDouble(const Module &host, ArrayRef<std::string> kernels) {
  SetVector<const GlobalValue *> reached;
  for (const std::string &kernel : kernels)
    reached.insert(host.getFunction(kernel));
  addReached(reached, [](const GlobalVariable &) { return nullptr; });
  auto hasIt = [](const Instruction &instruction) {
    auto *address = dyn_cast<GetElementPtrInst>(&instruction);
    auto *local = dyn_cast<AllocaInst>(&instruction);
    return hasLongDouble(instruction.getType()) ||
           (address && hasLongDouble(address->getSourceElementType())) ||
           (local && hasLongDouble(local->getAllocatedType()));
  };
  return any_of(reached, [&](const GlobalValue *global) {
    auto *function = dyn_cast<Function>(global);
    return hasLongDouble(global->getValueType()) ||
           (function && any_of(instructions(function), hasIt));
  });
}

} // namespace gpurw
