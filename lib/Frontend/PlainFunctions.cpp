//===- PlainFunctions.cpp - Lets kernels call functions by number ---------===//
//
// `map(f, a)` has one type for every `f` of a signature, so its kernel has a
// case for each function that the file hands to the library. A function that is
// missed here gets no number, and the library throws.
//
//===----------------------------------------------------------------------===//

#include "PlainFunctions.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace gpurw {

/// A function, and the variable that stands for its C++ type.
using Offer = std::pair<Function *, Value *>;

/// Follows an address forwards through values, calls and variables. A variable
/// stands for all that it holds or points to.
static void findOffers(Function &function, Function &offer,
                       SmallVectorImpl<Offer> &offers) {
  SetVector<Value *> holders;
  holders.insert(&function);
  auto addResultsOf = [&](Function &callee) {
    for (User *user : callee.users())
      if (isa<CallBase>(user))
        holders.insert(user);
  };
  for (size_t next = 0; next < holders.size(); ++next) {
    for (Use &use : holders[next]->uses()) {
      User *user = use.getUser();
      auto *call = dyn_cast<CallBase>(user);
      Function *callee = call ? call->getCalledFunction() : nullptr;
      if (callee == &offer)
        offers.emplace_back(&function, call->getArgOperand(1));
      else if (isa<StoreInst>(user) && use.getOperandNo() == 0)
        holders.insert(getUnderlyingObject(user->getOperand(1)));
      else if (isa<MemTransferInst>(user) && use.getOperandNo() == 1)
        holders.insert(getUnderlyingObject(user->getOperand(0)));
      else if (callee && call->isArgOperand(&use) &&
               use.getOperandNo() < callee->arg_size())
        holders.insert(callee->getArg(use.getOperandNo()));
      else if (auto *exit = dyn_cast<ReturnInst>(user))
        addResultsOf(*exit->getFunction());
      else if (isa<LoadInst, GetElementPtrInst, SelectInst, PHINode,
                   ConstantExpr, ConstantAggregate, GlobalVariable>(user))
        holders.insert(user);
    }
  }
}

static void callByNumber(CallBase &indirect, CallBase &marker,
                         ArrayRef<Offer> offers) {
  BasicBlock *before = indirect.getParent();
  BasicBlock *after = before->splitBasicBlock(&indirect);
  auto addBlock = [&] {
    return BasicBlock::Create(indirect.getContext(), "", before->getParent());
  };
  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(indirect.getDebugLoc());
  SwitchInst *choice =
      builder.CreateSwitch(marker.getArgOperand(0), addBlock());
  IRBuilder<>(choice->getDefaultDest()).CreateUnreachable();
  PHINode *result =
      indirect.getType()->isVoidTy()
          ? nullptr
          : PHINode::Create(indirect.getType(), 0, "", after->begin());
  for (auto [index, offer] : enumerate(offers)) {
    auto [function, type] = offer;
    if (type != marker.getArgOperand(1) ||
        function->getFunctionType() != indirect.getFunctionType())
      continue;
    builder.SetInsertPoint(addBlock());
    choice->addCase(builder.getInt32(index), builder.GetInsertBlock());
    auto *direct = builder.Insert(cast<CallBase>(indirect.clone()));
    direct->setCalledFunction(function);
    builder.CreateBr(after);
    if (result)
      result->addIncoming(direct, builder.GetInsertBlock());
  }
  if (result)
    indirect.replaceAllUsesWith(result);
  if (result && result->getNumIncomingValues() == 0) {
    result->replaceAllUsesWith(PoisonValue::get(result->getType()));
    result->eraseFromParent();
  }
  indirect.eraseFromParent();
}

void numberPlainFunctions(Module &host) {
  auto replaceCalls = [&](StringRef name, function_ref<void(CallBase &)> edit) {
    Function *marker = host.getFunction(name);
    while (marker && !marker->use_empty()) {
      auto *call = cast<CallBase>(marker->user_back());
      edit(*call);
      call->eraseFromParent();
    }
  };
  SmallVector<Offer> offers;
  if (Function *offer = host.getFunction("gpurw_offer_function"))
    for (Function &function : host)
      if (function.hasAddressTaken())
        findOffers(function, *offer, offers);
  // Another parse of the file must give the same numbers.
  sort(offers, [](const Offer &a, const Offer &b) {
    return std::pair(a.first->getName(), a.second->getName()) <
           std::pair(b.first->getName(), b.second->getName());
  });
  replaceCalls("gpurw_offer_function", [](CallBase &) {});

  replaceCalls("gpurw_function_number", [&](CallBase &call) {
    IRBuilder<> builder(&call);
    Value *number = builder.getInt32(-1);
    for (auto [index, offer] : enumerate(offers))
      if (offer.second == call.getArgOperand(1))
        number = builder.CreateSelect(
            builder.CreateICmpEQ(call.getArgOperand(0), offer.first),
            builder.getInt32(index), number);
    call.replaceAllUsesWith(number);
  });
  replaceCalls("gpurw_numbered_function", [&](CallBase &call) {
    auto *indirect = cast<CallBase>(call.user_back());
    if (auto *invoke = dyn_cast<InvokeInst>(indirect))
      indirect = changeToCall(invoke);
    callByNumber(*indirect, call, offers);
  });
}

} // namespace gpurw
