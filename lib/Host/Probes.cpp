//===- Probes.cpp - Has the host's code call the probe --------------------===//
//
// runtime/probe/probe.h declares the functions.
//
//===----------------------------------------------------------------------===//

#include "Stubs.h"
#include "gpu-rewrite/Host/Host.h"
#include "gpu-rewrite/Plan/Guard.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace gpurw {

/// A build may run the program without the probe. Then the call does nothing.
static Value *callProbe(IRBuilderBase &builder, StringRef name,
                        ArrayRef<Value *> arguments) {
  Module &host = *builder.GetInsertBlock()->getModule();
  PointerType *pointer = builder.getPtrTy();
  Value *null = ConstantPointerNull::get(pointer);
  auto *type = FunctionType::get(
      pointer,
      map_to_vector(arguments, [](Value *each) { return each->getType(); }),
      /*isVarArg=*/false);
  Function *idle = host.getFunction((name + ".idle").str());
  if (!idle) {
    idle = Function::Create(type, GlobalValue::InternalLinkage, name + ".idle",
                            host);
    IRBuilder<>(BasicBlock::Create(host.getContext(), "", idle))
        .CreateRet(null);
  }
  Value *found = builder.CreateCall(
      host.getOrInsertFunction("dlsym", pointer, pointer, pointer),
      {null, builder.CreateGlobalString(name)});
  return builder.CreateCall(
      type, builder.CreateSelect(builder.CreateIsNull(found), idle, found),
      arguments);
}

static void showVariable(IRBuilderBase &builder, Value *handle, StringRef name,
                         Value *bytes, bool isOnDevice) {
  Module &host = *builder.GetInsertBlock()->getModule();
  PointerType *pointer = builder.getPtrTy();
  Value *locate = ConstantPointerNull::get(pointer);
  if (isOnDevice)
    locate = host.getOrInsertFunction("cudaGetSymbolAddress",
                                      builder.getInt32Ty(), pointer, pointer)
                 .getCallee();
  callProbe(builder, "gpurw_probe_variable",
            {handle, builder.CreateGlobalString(name),
             builder.CreateZExt(bytes, builder.getInt64Ty()), locate});
}

static void watchLaunch(CallBase &launch) {
  IRBuilder<> builder(&launch);
  StringRef name = launch.getCalledOperand()->getName();
  std::array<Value *, 3> arguments;
  if (isLaunch(launch)) {
    arguments = {launch.getArgOperand(LaunchedFunction),
                 launch.getArgOperand(LaunchArguments),
                 launch.getArgOperand(Stream)};
  } else {
    // Two `dim3` and a size come first in a `cudaLaunchConfig_t`.
    constexpr unsigned streamOffset = 32;
    arguments = {
        launch.getArgOperand(1), launch.getArgOperand(2),
        builder.CreateLoad(builder.getPtrTy(),
                           builder.CreateConstGEP1_32(builder.getInt8Ty(),
                                                      launch.getArgOperand(0),
                                                      streamOffset))};
  }
  // The driver's own name for the thread's default stream.
  constexpr uint64_t perThreadStream = 2;
  if (name.ends_with("_ptsz"))
    arguments[2] = builder.CreateSelect(
        builder.CreateIsNull(arguments[2]),
        builder.CreateIntToPtr(builder.getInt64(perThreadStream),
                               builder.getPtrTy()),
        arguments[2]);
  Value *watched = callProbe(builder, "gpurw_probe_begin_cuda", arguments);
  if (auto *invoke = dyn_cast<InvokeInst>(&launch))
    builder.SetInsertPoint(
        SplitEdge(invoke->getParent(), invoke->getNormalDest())
            ->getFirstInsertionPt());
  else
    builder.SetInsertPoint(launch.getNextNode());
  callProbe(builder, "gpurw_probe_end_cuda", watched);
}

static void registerTable(CallBase &sibling, const ProbedUnit &unit) {
  Module &host = *sibling.getModule();
  IRBuilder<> builder(&sibling);
  auto *handle = new GlobalVariable(host, builder.getInt8Ty(), false,
                                    GlobalValue::InternalLinkage,
                                    builder.getInt8(0), unit.table);
  Value *name = builder.CreateGlobalString(unit.table);
  Value *no = builder.getInt32(0);
  Value *bytes = builder.getInt64(unit.tableBytes);
  SmallVector<Value *> arguments{
      sibling.getArgOperand(0), handle, name, name, no, bytes, no, no};
  builder.CreateCall(
      host.getOrInsertFunction(
          "__cudaRegisterVar",
          FunctionType::get(
              builder.getVoidTy(),
              map_to_vector(arguments,
                            [](Value *each) { return each->getType(); }),
              /*isVarArg=*/false)),
      arguments);
  showVariable(builder, handle, unit.table, bytes, /*isOnDevice=*/true);
}

void addCudaProbes(Module &host, const ProbedUnit &unit) {
  constexpr unsigned sizeOperand = 5;
  for (const auto &[name, call] :
       findRegistrations(host, /*ofVariables=*/true)) {
    IRBuilder<> builder(call);
    showVariable(builder, getRegistered(call), name + "@" + unit.id,
                 call->getArgOperand(sizeOperand), /*isOnDevice=*/true);
  }
  auto kernels = findRegistrations(host, /*ofVariables=*/false);
  for (const auto &[kernel, description] : unit.descriptions) {
    for (const std::string &name : {kernel, Guard{kernel}.getTwinName()}) {
      if (!kernels.contains(name))
        continue;
      IRBuilder<> builder(kernels[name]);
      callProbe(builder, "gpurw_probe_kernel",
                {getRegistered(kernels[name]),
                 builder.CreateGlobalString(description)});
    }
  }
  if (!unit.table.empty() && !kernels.empty())
    registerTable(*kernels.begin()->second, unit);

  SmallVector<CallBase *> launches;
  for (Function &function : host)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call &&
          (isLaunch(*call) || call->getCalledOperand()->getName().starts_with(
                                  "cudaLaunchKernelExC")))
        launches.push_back(call);
  for (CallBase *launch : launches)
    watchLaunch(*launch);
}

void addArrayProbes(Module &host, const ProbedUnit &unit) {
  GlobalVariable *table = host.getNamedGlobal(unit.table);
  if (!table)
    return;
  LLVMContext &context = host.getContext();
  Function *start = Function::Create(
      FunctionType::get(Type::getVoidTy(context), /*isVarArg=*/false),
      GlobalValue::InternalLinkage, unit.table + ".show", host);
  IRBuilder<> builder(BasicBlock::Create(context, "", start));
  showVariable(builder, table, unit.table, builder.getInt64(unit.tableBytes),
               /*isOnDevice=*/false);
  builder.CreateRetVoid();
  appendToGlobalCtors(host, start, /*Priority=*/101);
}

} // namespace gpurw
