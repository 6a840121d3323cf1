//===- MathCalls.cpp - Fewer calls of libdevice ---------------------------===//

#include "gpu-rewrite/Numerics/MathTable.h"
#include "gpu-rewrite/Target/NVPTX.h"
#include "gpu-rewrite/Target/Pipeline.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace gpurw {

static void fuse(CallInst *sine, CallInst *cosine, StringRef name) {
  IRBuilder<> entry(&sine->getFunction()->front().front());
  IRBuilder<> builder(sine->comesBefore(cosine) ? sine : cosine);
  Type *type = sine->getType();
  Value *slots[] = {entry.CreateAlloca(type), entry.CreateAlloca(type)};
  builder.CreateCall(sine->getModule()->getOrInsertFunction(
                         name, builder.getVoidTy(), type, builder.getPtrTy(),
                         builder.getPtrTy()),
                     {sine->getArgOperand(0), slots[0], slots[1]});
  sine->replaceAllUsesWith(builder.CreateLoad(type, slots[0]));
  cosine->replaceAllUsesWith(builder.CreateLoad(type, slots[1]));
  sine->eraseFromParent();
  cosine->eraseFromParent();
}

/// Only calls in one block are joined, so that no path pays for a result that
/// it did not ask for.
static void fuseCalls(Function &sine, Function &cosine, StringRef name) {
  using Key = std::pair<BasicBlock *, Value *>;
  DenseMap<Key, CallInst *> cosines;
  for (User *user : cosine.users())
    if (auto *call = dyn_cast<CallInst>(user))
      cosines[{call->getParent(), call->getArgOperand(0)}] = call;
  for (User *user : to_vector(sine.users())) {
    auto *call = dyn_cast<CallInst>(user);
    auto found = call
                     ? cosines.find({call->getParent(), call->getArgOperand(0)})
                     : cosines.end();
    if (found == cosines.end())
      continue;
    fuse(call, found->second, name);
    cosines.erase(found);
  }
}

static void fuseSinesAndCosines(Module &module) {
  SmallVector<std::array<std::string, 3>> triples;
  for (const MathFunction &both : getMathFunctions()) {
    auto [sine, cosine] = both.getParts();
    if (!sine)
      continue;
    for (bool isFloat : {false, true})
      triples.push_back({sine->getLibdeviceName(isFloat),
                         cosine->getLibdeviceName(isFloat),
                         both.getLibdeviceName(isFloat)});
    if (both.getIntrinsic())
      triples.push_back({sine->getIntrinsic()->getCalleeName(),
                         cosine->getIntrinsic()->getCalleeName(),
                         both.getIntrinsic()->getCalleeName()});
  }
  for (const auto &[sine, cosine, both] : triples)
    if (module.getFunction(sine) && module.getFunction(cosine))
      fuseCalls(*module.getFunction(sine), *module.getFunction(cosine), both);
}

Error simplifyMathCalls(Module &module) {
  bool hasMath = false;
  for (Function &function : module) {
    if (!function.isDeclaration() || !function.doesNotAccessMemory() ||
        !function.getName().starts_with("__nv_"))
      continue;
    function.setNotConvergent();
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallBase>(user))
        call->setNotConvergent();
    hasMath = true;
  }
  if (!hasMath)
    return Error::success();
  if (Error error = runPipeline(module, "function(simplifycfg,early-cse<memssa>"
                                        ",loop-mssa(loop-rotate,licm))"))
    return error;
  fuseSinesAndCosines(module);
  return Error::success();
}

} // namespace gpurw
