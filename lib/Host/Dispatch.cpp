//===- Dispatch.cpp - Choosing a kernel at the launch ---------------------===//

#include "Stubs.h"
#include "gpu-rewrite/Host/Host.h"
#include "gpu-rewrite/Target/Guards.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace gpurw {

/// A block gets more shared memory only if its kernel has asked beforehand.
static constexpr uint64_t sharedBytesWithoutAsking = 48 << 10;

static CallBase *findOwnLaunch(Function &stub) {
  for (Instruction &instruction : instructions(stub))
    if (auto *call = dyn_cast<CallBase>(&instruction);
        call && isLaunch(*call) &&
        call->getArgOperand(LaunchedFunction) == &stub)
      return call;
  return nullptr;
}

std::set<std::string> findOnlyLaunchedKernels(Module &host,
                                              bool expectsOtherFiles) {
  std::set<std::string> kernels;
  for (const auto &[name, registration] :
       findRegistrations(host, /*ofVariables=*/false)) {
    auto *stub = dyn_cast<Function>(getRegistered(registration));
    CallBase *launch = stub ? findOwnLaunch(*stub) : nullptr;
    if (!launch)
      continue;
    stub->removeDeadConstantUsers();
    unsigned calls = count_if(stub->uses(), [](Use &use) {
      auto *call = dyn_cast<CallBase>(use.getUser());
      return call && call->isCallee(&use);
    });
    // The other two uses are the registration and the stub's own launch.
    if ((calls > 0 || (expectsOtherFiles && !stub->isDiscardableIfUnused())) &&
        stub->getNumUses() == calls + 2)
      kernels.insert(name);
  }
  return kernels;
}

static Value *readAtLaunch(IRBuilderBase &builder, const CallBase &launch,
                           const GuardTerm &term) {
  if (term.kind == GuardTerm::Kind::LaunchSize) {
    unsigned first = term.value < 3 ? GridSize : BlockSize;
    int64_t axis = term.value % 3;
    if (axis == 2)
      return launch.getArgOperand(first + 1);
    return builder.CreateTrunc(
        builder.CreateLShr(launch.getArgOperand(first), 32 * axis),
        builder.getInt32Ty());
  }
  Value *argument =
      builder.CreateLoad(builder.getPtrTy(),
                         builder.CreateConstGEP1_32(
                             builder.getPtrTy(),
                             launch.getArgOperand(LaunchArguments), term.left));
  return builder.CreateAlignedLoad(
      builder.getIntNTy(term.right),
      builder.CreateConstGEP1_64(builder.getInt8Ty(), argument, term.value),
      Align());
}

/// Registers the twin, and returns the address by which the runtime knows it.
static Constant *registerTwin(CallBase &registration, const std::string &name) {
  IRBuilder<> builder(&registration);
  auto *handle = new GlobalVariable(
      *registration.getModule(), builder.getInt8Ty(), /*isConstant=*/false,
      GlobalValue::InternalLinkage, builder.getInt8(0), name + ".handle");
  auto *second = cast<CallBase>(builder.Insert(registration.clone()));
  Value *text = builder.CreateGlobalString(name);
  second->setArgOperand(1, handle);
  second->setArgOperand(2, text);
  second->setArgOperand(3, text);
  return handle;
}

/// Whether the launch goes into a graph, whose arguments can be changed later.
static Value *isBeingCaptured(IRBuilderBase &builder, CallBase &launch) {
  bool isPerThread = launch.getCalledOperand()->getName().ends_with("_ptsz");
  Value *status = IRBuilder<>(&launch.getFunction()->front().front())
                      .CreateAlloca(builder.getInt32Ty());
  // An error leaves the status as it is.
  builder.CreateStore(builder.getInt32(1), status);
  builder.CreateCall(
      launch.getModule()->getOrInsertFunction(
          isPerThread ? "cudaStreamIsCapturing_ptsz" : "cudaStreamIsCapturing",
          builder.getInt32Ty(), builder.getPtrTy(), builder.getPtrTy()),
      {launch.getArgOperand(Stream), status});
  return builder.CreateIsNotNull(
      builder.CreateLoad(builder.getInt32Ty(), status));
}

void dispatchOnHost(Module &host, ArrayRef<Guard> guards,
                    uint64_t sharedBytes) {
  CallBase *registration =
      findRegistrations(host, /*ofVariables=*/false)[guards.front().kernel];
  auto *stub = cast<Function>(getRegistered(registration));
  CallBase *launch = findOwnLaunch(*stub);

  // Another file may have asked for more shared memory, for the original only.
  IRBuilder<> builder(launch);
  Value *holds = builder.CreateICmpULE(
      launch->getArgOperand(SharedBytes),
      builder.getInt64(sharedBytesWithoutAsking -
                       std::min(sharedBytes, sharedBytesWithoutAsking)));
  holds = builder.CreateAnd(
      holds, builder.CreateNot(isBeingCaptured(builder, *launch)));
  for (const Guard &guard : guards)
    holds = builder.CreateAnd(
        holds, emitGuard(builder, guard, [&](const GuardTerm &term) {
          return readAtLaunch(builder, *launch, term);
        }));
  launch->setArgOperand(
      LaunchedFunction,
      builder.CreateSelect(
          holds, registerTwin(*registration, guards.front().getTwinName()),
          stub));
}

} // namespace gpurw
