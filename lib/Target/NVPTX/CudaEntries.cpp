//===- CudaEntries.cpp - Makes work-items into CUDA kernels ---------------===//

#include "../Optimizer.h"

#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Target/NVPTX.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace gpurw {

/// The block size that the runtime launches with.
static constexpr StringLiteral threadsPerBlock = "256";

static void defineFault(Function &fault) {
  fault.setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<> builder(BasicBlock::Create(fault.getContext(), "", &fault));
  FunctionCallee print = fault.getParent()->getOrInsertFunction(
      "vprintf", builder.getInt32Ty(), builder.getPtrTy(), builder.getPtrTy());
  Value *arguments = builder.CreateAlloca(builder.getPtrTy());
  builder.CreateStore(fault.getArg(0), arguments);
  builder.CreateCall(print, {builder.CreateGlobalString("%s\n"), arguments});
  builder.CreateIntrinsic(Intrinsic::trap, {});
  builder.CreateUnreachable();
}

static void addEntry(Module &module, const ArrayKernel &kernel) {
  Function *item = module.getFunction(kernel.item);
  item->setLinkage(GlobalValue::InternalLinkage);
  LLVMContext &context = module.getContext();
  Function *entry =
      Function::Create(item->getFunctionType(), GlobalValue::ExternalLinkage,
                       kernel.name, module);
  entry->setCallingConv(CallingConv::PTX_Kernel);
  entry->addFnAttr("nvvm.maxntid", threadsPerBlock);
  entry->addParamAttrs(0, AttrBuilder(context)
                              .addByValAttr(ArrayType::get(
                                  Type::getInt8Ty(context), kernel.closureSize))
                              .addAlignmentAttr(kernel.closureAlignment)
                              .addAttribute("nvvm.grid_constant"));

  IRBuilder<> builder(BasicBlock::Create(context, "", entry));
  // Inlined code keeps its lines only in a function that has some.
  if (DISubprogram *source = item->getSubprogram()) {
    TempDISubprogram copy = source->clone();
    copy->replaceLinkageName(MDString::get(context, kernel.name));
    entry->setSubprogram(MDNode::replaceWithDistinct(std::move(copy)));
    builder.SetCurrentDebugLocation(
        DILocation::get(context, 0, 0, entry->getSubprogram()));
  }
  auto read = [&](Intrinsic::ID special) {
    return builder.CreateZExt(builder.CreateIntrinsic(special, {}),
                              builder.getInt64Ty());
  };
  Value *blockSize = read(Intrinsic::nvvm_read_ptx_sreg_ntid_x);
  Value *blockStart =
      builder.CreateMul(read(Intrinsic::nvvm_read_ptx_sreg_ctaid_x), blockSize);
  Value *first =
      builder.CreateAdd(blockStart, read(Intrinsic::nvvm_read_ptx_sreg_tid_x));
  Value *stride = builder.CreateMul(
      read(Intrinsic::nvvm_read_ptx_sreg_nctaid_x), blockSize);
  buildLoop(builder, first, entry->getArg(1), stride, [&](Value *index) {
    builder.CreateCall(item, {entry->getArg(0), index});
  });
  builder.CreateRetVoid();
}

void addCudaEntries(Module &module, ArrayRef<ArrayKernel> kernels,
                    const PtxTarget &target) {
  // The two targets lay out every type that a kernel may use alike.
  module.setTargetTriple(Triple("nvptx64-nvidia-cuda"));
  module.setDataLayout(module.getTargetTriple().computeDataLayout());
  module.setModuleFlag(Module::Override, "nvvm-reflect-ftz",
                       target.flushesSubnormals);

  if (Function *fault = module.getFunction(kernelFaultFunction))
    defineFault(*fault);
  for (const ArrayKernel &kernel : kernels)
    addEntry(module, kernel);
  for (Function &function : module) {
    if (!function.isDeclaration()) {
      function.setUWTableKind(UWTableKind::None);
      if (target.flushesSubnormals)
        function.addFnAttr("denormal-fp-math-f32",
                           "preserve-sign,preserve-sign");
    }
  }
}

} // namespace gpurw
