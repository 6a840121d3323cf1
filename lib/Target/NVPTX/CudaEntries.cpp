//===- CudaEntries.cpp - Makes work-items into CUDA kernels ---------------===//

#include "../Optimizer.h"

#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Target/Callers.h"
#include "gpu-rewrite/Target/NVPTX.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace gpurw {

/// The runtime's limit. A kernel with groups must launch with any size.
static constexpr StringLiteral largestGroup = "1024";
static constexpr unsigned sharedSpace = 3;

static IRBuilder<> startDefinition(Function &function) {
  function.setLinkage(GlobalValue::InternalLinkage);
  function.setSubprogram(nullptr);
  return IRBuilder<>(BasicBlock::Create(function.getContext(), "", &function));
}

static GlobalVariable *addShared(Module &module, Type *type, bool isDynamic,
                                 StringRef name) {
  return new GlobalVariable(module, type, /*isConstant=*/false,
                            isDynamic ? GlobalValue::ExternalLinkage
                                      : GlobalValue::InternalLinkage,
                            isDynamic ? nullptr : PoisonValue::get(type), name,
                            nullptr, GlobalValue::NotThreadLocal, sharedSpace);
}

/// The thread leaves its message's address where the runtime looks, and exits.
/// Returns the variable in which each entry must note that place.
static GlobalVariable *defineFault(Function &fault) {
  IRBuilder<> builder = startDefinition(fault);
  GlobalVariable *place = addShared(*fault.getParent(), builder.getPtrTy(),
                                    /*isDynamic=*/false, "gpurw_fault_place");
  builder.CreateStore(fault.getArg(0),
                      builder.CreateLoad(builder.getPtrTy(), place),
                      /*isVolatile=*/true);
  builder.CreateIntrinsic(Intrinsic::nvvm_exit, {});
  builder.CreateUnreachable();
  return place;
}

static void defineGroups(Module &module) {
  keepBarriersTogether(module);
  if (Function *barrier = module.getFunction(barrierFunction)) {
    IRBuilder<> builder = startDefinition(*barrier);
    // Not the aligned form, since part of a warp may have returned.
    builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_all,
                            {builder.getInt32(0)});
    builder.CreateRetVoid();
  }
  if (Function *memory = module.getFunction(groupMemoryFunction)) {
    IRBuilder<> builder = startDefinition(*memory);
    GlobalVariable *bytes =
        addShared(module, ArrayType::get(builder.getInt8Ty(), 0),
                  /*isDynamic=*/true, "gpurw_shared");
    bytes->setAlignment(Align(64));
    builder.CreateRet(builder.CreateAddrSpaceCast(bytes, builder.getPtrTy()));
  }
}

/// A group is a block. Other items are dealt out to all threads, row by row.
static void emitItems(IRBuilderBase &builder, Function &item, Function &entry,
                      bool hasGroups) {
  auto read = [&](Intrinsic::ID special) {
    return builder.CreateZExt(builder.CreateIntrinsic(special, {}),
                              builder.getInt64Ty());
  };
  Value *thread = read(Intrinsic::nvvm_read_ptx_sreg_tid_x);
  Value *block = read(Intrinsic::nvvm_read_ptx_sreg_ctaid_x);
  if (hasGroups) {
    builder.CreateCall(&item, {entry.getArg(0), thread, block});
    return;
  }
  Value *columns = entry.getArg(1);
  Value *blockSize = read(Intrinsic::nvvm_read_ptx_sreg_ntid_x);
  Value *first = builder.CreateAdd(builder.CreateMul(block, blockSize), thread);
  Value *stride = builder.CreateMul(
      read(Intrinsic::nvvm_read_ptx_sreg_nctaid_x), blockSize);
  buildLoop(builder, first, builder.CreateMul(columns, entry.getArg(2)), stride,
            [&](Value *index) {
              // Most launches have one row, and need no division.
              BasicBlock *before = builder.GetInsertBlock();
              auto *divide = BasicBlock::Create(entry.getContext(), "", &entry);
              auto *after = BasicBlock::Create(entry.getContext(), "", &entry);
              builder.CreateCondBr(builder.CreateICmpULT(index, columns), after,
                                   divide);
              builder.SetInsertPoint(divide);
              Value *quotient = builder.CreateUDiv(index, columns);
              builder.CreateBr(after);
              builder.SetInsertPoint(after);
              PHINode *row = builder.CreatePHI(index->getType(), 2);
              row->addIncoming(builder.getInt64(0), before);
              row->addIncoming(quotient, divide);
              builder.CreateCall(
                  &item,
                  {entry.getArg(0),
                   builder.CreateSub(index, builder.CreateMul(row, columns)),
                   row});
            });
}

/// The entry takes the closure, the counts of columns and rows, and the place
/// for a fault. `faultPlace` is null if the kernel has no fault.
static void addEntry(Module &module, const ArrayKernel &kernel,
                     GlobalVariable *faultPlace) {
  Function *item = module.getFunction(kernel.item);
  item->setLinkage(GlobalValue::InternalLinkage);
  LLVMContext &context = module.getContext();
  SmallVector<Type *> parameters(item->getFunctionType()->params());
  parameters.push_back(PointerType::getUnqual(context));
  Function *entry = Function::Create(
      FunctionType::get(item->getReturnType(), parameters, /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, kernel.name, module);
  entry->setConvergent();
  entry->setCallingConv(CallingConv::PTX_Kernel);
  if (kernel.hasGroups)
    entry->addFnAttr("nvvm.maxntid", largestGroup);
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
  if (faultPlace)
    builder.CreateStore(entry->getArg(3), faultPlace);
  emitItems(builder, *item, *entry, kernel.hasGroups);
  builder.CreateRetVoid();
}

void addCudaEntries(Module &module, ArrayRef<ArrayKernel> kernels,
                    const PtxTarget &target) {
  // The two targets lay out every type that a kernel may use alike.
  module.setTargetTriple(Triple("nvptx64-nvidia-cuda"));
  module.setDataLayout(module.getTargetTriple().computeDataLayout());
  module.setModuleFlag(Module::Override, "nvvm-reflect-ftz",
                       target.flushesSubnormals);

  defineGroups(module);
  SetVector<Function *> faulting = findCallers(module, {kernelFaultFunction});
  Function *fault = module.getFunction(kernelFaultFunction);
  GlobalVariable *faultPlace = fault ? defineFault(*fault) : nullptr;
  for (const ArrayKernel &kernel : kernels)
    addEntry(module, kernel,
             faulting.contains(module.getFunction(kernel.item)) ? faultPlace
                                                                : nullptr);
  // The host's atomics span the system, and only the device shares an array.
  SyncScope::ID device = module.getContext().getOrInsertSyncScopeID("device");
  for (Function &function : module) {
    for (Instruction &instruction : instructions(function))
      if (instruction.isAtomic())
        setAtomicSyncScopeID(&instruction, device);
    if (!function.isDeclaration()) {
      function.setUWTableKind(UWTableKind::None);
      if (target.flushesSubnormals)
        function.addFnAttr("denormal-fp-math-f32",
                           "preserve-sign,preserve-sign");
    }
  }
}

} // namespace gpurw
