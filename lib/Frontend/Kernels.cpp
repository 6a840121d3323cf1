//===- Kernels.cpp - Finds kernels ----------------------------------------===//

#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace gpurw {

std::vector<Function *> findCudaKernels(Module &module) {
  std::vector<Function *> kernels;
  for (Function &function : module)
    if (function.getCallingConv() == CallingConv::PTX_Kernel &&
        !function.isDeclaration())
      kernels.push_back(&function);
  return kernels;
}

void hideDeviceFunctions(Module &module, ArrayRef<std::string> exceptions) {
  for (Function &function : module) {
    if (function.getCallingConv() != CallingConv::PTX_Kernel &&
        !function.isDeclaration() &&
        !is_contained(exceptions, function.getName())) {
      function.setComdat(nullptr);
      function.setLinkage(GlobalValue::InternalLinkage);
    }
  }
}

std::vector<ArrayKernel> findArrayKernels(Module &module) {
  std::vector<ArrayKernel> kernels;
  SmallPtrSet<Value *, 8> seen;
  for (Function &function : module) {
    for (Instruction &instruction : instructions(function)) {
      auto *request = dyn_cast<CallBase>(&instruction);
      if (!request ||
          request->getCalledOperand()->getName() != kernelImageFunction)
        continue;
      auto getNumber = [&](unsigned index) {
        return cast<ConstantInt>(request->getArgOperand(index))->getZExtValue();
      };
      if (Value *item = request->getArgOperand(0); seen.insert(item).second)
        kernels.push_back({item->getName().str(),
                           "gpurw_kernel_" + std::to_string(kernels.size()),
                           getNumber(1), getNumber(2), getNumber(3) != 0});
    }
  }
  return kernels;
}

bool isNamed(const Function &function, StringRef name) {
  std::string symbol =
      function.getName().split(privateMark).first.split('.').first.str();
  if (symbol == name)
    return true;
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction())
    return false;
  auto take = [](char *text) {
    std::unique_ptr<char, decltype(&std::free)> owned(text, std::free);
    return std::string(text ? text : "");
  };
  std::string base = take(demangler.getFunctionBaseName(nullptr, nullptr));
  return name == base ||
         name == take(demangler.getFunctionName(nullptr, nullptr)) ||
         name == take(demangler.getFunctionDeclContextName(nullptr, nullptr)) +
                     "::" + base;
}

SetVector<Function *> findReachedFunctions(ArrayRef<Function *> kernels) {
  SetVector<Function *> finished;
  SmallPtrSet<Function *, 16> entered;
  // A function is on the stack once to be entered, and once to be finished.
  SmallVector<std::pair<Function *, bool>> stack;
  for (Function *kernel : reverse(kernels))
    stack.emplace_back(kernel, false);
  while (!stack.empty()) {
    auto [function, isDone] = stack.pop_back_val();
    if (isDone)
      finished.insert(function);
    if (isDone || !entered.insert(function).second)
      continue;
    stack.emplace_back(function, true);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        if (Function *callee = call->getCalledFunction();
            callee && !callee->isDeclaration())
          stack.emplace_back(callee, false);
  }
  return finished;
}

SourcePosition findUserPosition(const Function &kernel,
                                const SourceFacts &facts) {
  SourcePosition found;
  for (const Instruction &instruction : instructions(kernel)) {
    for (const DILocation *at = instruction.getDebugLoc(); at;
         at = at->getInlinedAt())
      if (facts.userFiles.contains(at->getFilename().str()))
        found = {at->getFilename().str(), at->getLine(), at->getColumn()};
    if (found.line != 0)
      break;
  }
  return found;
}

} // namespace gpurw
