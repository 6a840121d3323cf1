//===- Symbols.cpp - An object that links with nvcc's ---------------------===//

#include "Stubs.h"
#include "gpu-rewrite/Host/Host.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace gpurw {

static SmallVector<std::pair<std::string, Function *>>
findInstantiatedStubs(Module &host) {
  SmallVector<std::pair<std::string, Function *>> stubs;
  for (const auto &[name, registration] :
       findRegistrations(host, /*ofVariables=*/false))
    if (auto *stub = dyn_cast<Function>(getRegistered(registration));
        stub && stub->hasLinkOnceLinkage())
      stubs.emplace_back(name, stub);
  return stubs;
}

std::set<std::string> findInstantiatedKernels(Module &host) {
  std::set<std::string> kernels;
  for (const auto &[name, stub] : findInstantiatedStubs(host))
    kernels.insert(name);
  return kernels;
}

void keepStubsToThemselves(Module &host,
                           function_ref<bool(const std::string &)> isChosen) {
  for (const auto &[name, stub] : findInstantiatedStubs(host)) {
    if (!isChosen(name))
      continue;
    stub->setComdat(nullptr);
    stub->setLinkage(GlobalValue::InternalLinkage);
  }
}

void renameKernels(Module &host,
                   const std::map<std::string, std::string> &symbols) {
  for (const auto &[name, registration] :
       findRegistrations(host, /*ofVariables=*/false)) {
    auto found = symbols.find(name);
    if (found == symbols.end())
      continue;
    Value *text = IRBuilder<>(registration).CreateGlobalString(found->second);
    registration->setArgOperand(2, text);
    registration->setArgOperand(3, text);
  }
}

/// Clang puts a prefix before a kernel's name, also where it is part of another
/// function's. A mangled name has its length in front.
static std::string removeStubPrefixes(std::string symbol) {
  constexpr StringLiteral prefix = "__device_stub__";
  for (size_t at = symbol.find(prefix); at != std::string::npos;
       at = symbol.find(prefix, at)) {
    symbol.erase(at, prefix.size());
    // The digits of a namespace's name may come before those of the length.
    for (size_t digits = 2; digits <= std::min<size_t>(at, 4); ++digits) {
      size_t length = 0;
      if (!to_integer(StringRef(symbol).substr(at - digits, digits), length,
                      10))
        break;
      if (length <= prefix.size())
        continue;
      std::string shorter = std::to_string(length - prefix.size());
      symbol.replace(at - digits, digits, shorter);
      at += shorter.size() - digits;
      break;
    }
  }
  return symbol;
}

void nameStubsAsNvcc(Module &host, bool bindsLocally) {
  for (Function &stub : host) {
    std::string symbol = removeStubPrefixes(stub.getName().str());
    if (symbol == stub.getName())
      continue;

    bool leadsItsGroup =
        stub.hasComdat() && stub.getComdat()->getName() == stub.getName();
    stub.setName(symbol);
    if (leadsItsGroup)
      for (GlobalObject *member : to_vector(stub.getComdat()->getUsers()))
        member->setComdat(host.getOrInsertComdat(stub.getName()));
    if (bindsLocally && stub.isStrongDefinitionForLinker() &&
        !stub.hasLocalLinkage() && stub.hasDefaultVisibility())
      stub.setVisibility(GlobalValue::ProtectedVisibility);
  }
}

void registerFirst(Module &host) {
  GlobalVariable *list = host.getNamedGlobal("llvm.global_ctors");
  auto *entries =
      list ? dyn_cast<ConstantArray>(list->getInitializer()) : nullptr;
  if (!entries)
    return;
  SmallVector<Constant *> sorted;
  for (Value *entry : entries->operands()) {
    bool registers =
        cast<Constant>(entry)->getOperand(1)->getName() == "__cuda_module_ctor";
    sorted.insert(registers ? sorted.begin() : sorted.end(),
                  cast<Constant>(entry));
  }
  list->setInitializer(ConstantArray::get(entries->getType(), sorted));
}

/// Clang's id comes from the file's path, which two objects may share.
static void replaceModuleId(GlobalVariable &holder, StringRef id) {
  Module &host = *holder.getParent();
  std::string old =
      cast<ConstantDataArray>(holder.getInitializer())->getAsCString().str();
  for (StringRef prefix : {"__fatbinwrap", "__cudaRegisterLinkedBinary"})
    host.getNamedValue(prefix.str() + old)->setName(prefix + id);
  holder.replaceInitializer(
      ConstantDataArray::getString(host.getContext(), id));
}

void replaceFatbin(Module &host, StringRef fatbin, StringRef moduleId) {
  for (GlobalVariable &global : host.globals()) {
    if (global.getSection() == ".nv_fatbin" ||
        global.getSection() == "__nv_relfatbin")
      global.replaceInitializer(ConstantDataArray::getString(
          host.getContext(), fatbin, /*AddNull=*/false));
    else if (global.getSection() == "__nv_module_id")
      replaceModuleId(global, moduleId);
  }
}

} // namespace gpurw
