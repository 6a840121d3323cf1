//===- Images.cpp - Embeds kernels in a host module -----------------------===//

#include "gpu-rewrite/Target/Images.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Target/CPU.h"
#include "gpu-rewrite/Target/Callers.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;

namespace gpurw {

/// Tells the runtime not to choose a GPU by itself.
static constexpr StringLiteral lacksCudaSymbol = "gpurw_lacks_cuda_code";

static GlobalVariable *addConstant(Module &module, Constant *value,
                                   const Twine &name) {
  auto *global =
      new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                         GlobalValue::InternalLinkage, value, name);
  global->setAlignment(Align(16));
  return global;
}

void separateFromPlainBuilds(Module &host) {
  for (Function *function : findCallers(
           host, {kernelImageFunction, platformFunction, barrierFunction,
                  groupMemoryFunction, observedLaunchFunction})) {
    if (function->hasLinkOnceLinkage()) {
      function->setComdat(nullptr);
      function->setLinkage(GlobalValue::InternalLinkage);
    }
  }
}

void removeLibraryMarks(Module &host) {
  for (StringRef name : {expressionFunction, closureFunction})
    for (Function *marker = host.getFunction(name);
         marker && !marker->use_empty();)
      cast<Instruction>(marker->user_back())->eraseFromParent();
}

Error embedKernels(Module &host, ArrayRef<ArrayKernel> kernels,
                   KernelCode code) {
  if (NamedMDNode *flags = code.cpu->getModuleFlagsMetadata())
    flags->eraseFromParent();
  code.cpu->setDataLayout(host.getDataLayout());
  if (Linker::linkModules(host, std::move(code.cpu)))
    return internalError("cannot link the kernels into the host's code");

  LLVMContext &context = host.getContext();
  Type *byte = Type::getInt8Ty(context);
  Constant *fatbin = ConstantPointerNull::get(PointerType::getUnqual(context));
  if (code.fatbin.empty())
    addConstant(host, ConstantInt::get(byte, 1), lacksCudaSymbol)
        ->setLinkage(GlobalValue::WeakAnyLinkage);
  else
    fatbin = addConstant(
        host,
        ConstantDataArray::getString(context, code.fatbin, /*AddNull=*/false),
        "gpurw_fatbin");

  DenseMap<Value *, Constant *> imageOfItem;
  for (auto [index, kernel] : enumerate(kernels)) {
    // The fields of gpurw::kernel_image.
    SmallVector<Constant *> fields;
    for (const CpuIsa &isa : cpuIsas) {
      Function *entry = host.getFunction(getCpuEntryName(kernel, isa));
      entry->setLinkage(GlobalValue::InternalLinkage);
      fields.push_back(entry);
    }
    fields.push_back(fatbin);
    fields.push_back(
        addConstant(host, ConstantDataArray::getString(context, kernel.name),
                    kernel.name + "_name"));
    fields.push_back(ConstantInt::get(byte, code.flushesSubnormals[index]));
    fields.push_back(ConstantPointerNull::get(PointerType::getUnqual(context)));
    if (code.descriptions.contains(kernel.item))
      fields.back() = addConstant(
          host,
          ConstantDataArray::getString(context, code.descriptions[kernel.item]),
          kernel.name + "_outputs");
    imageOfItem[host.getFunction(kernel.item)] = addConstant(
        host, ConstantStruct::getAnon(fields), kernel.name + "_image");
  }
  for (User *user :
       make_early_inc_range(host.getFunction(kernelImageFunction)->users())) {
    auto *request = cast<CallInst>(user);
    request->replaceAllUsesWith(imageOfItem.at(request->getArgOperand(0)));
    request->eraseFromParent();
  }
  return Error::success();
}

} // namespace gpurw
