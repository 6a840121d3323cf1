//===- Pointers.cpp - Calls through pointers ------------------------------===//
//
// A pointer that a kernel makes can only hold a function whose address the
// module takes. Direct calls of those can be inlined, narrowed and vectorised.
//
//===----------------------------------------------------------------------===//

#include "Port.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;

namespace gpurw {

/// CUDA can call through a pointer, and many tests would be slower than that.
static constexpr size_t mostCudaCandidates = 16;

/// For a virtual call, the offset of its slot in the table.
static std::optional<int64_t> findVirtualSlot(const CallBase &call) {
  auto *entry = dyn_cast<LoadInst>(call.getCalledOperand());
  if (!entry)
    return std::nullopt;
  APInt offset(64, 0);
  auto *table = dyn_cast<LoadInst>(
      entry->getPointerOperand()->stripAndAccumulateConstantOffsets(
          call.getDataLayout(), offset, /*AllowNonInbounds=*/true));
  return table && is_contained(call.args(), table->getPointerOperand())
             ? std::optional(offset.getSExtValue())
             : std::nullopt;
}

/// Whether a call with `slot` may get `function` from one of its uses.
static bool mayHold(const Function &function, std::optional<int64_t> slot) {
  return any_of(function.uses(), [&](const Use &use) {
    auto *call = dyn_cast<CallBase>(use.getUser());
    if (call && call->isCallee(&use))
      return false;
    auto *entries = dyn_cast<ConstantArray>(use.getUser());
    bool isInVirtualTable =
        entries && any_of(entries->users(), [](const User *group) {
          return any_of(group->users(), [](const User *table) {
            return table->getName().starts_with("_ZTV");
          });
        });
    if (!isInVirtualTable || !slot)
      return true;
    // An object points past the table's offsets and its type.
    size_t start = 2;
    while (start < entries->getNumOperands() &&
           !isa<Function>(entries->getOperand(start)))
      ++start;
    return 8 * static_cast<int64_t>(use.getOperandNo() - start) == *slot;
  });
}

/// No call goes through a pointer any more, so an address only has to tell one
/// function from another. Those that nothing calls can then go.
static void replaceAddresses(Module &module) {
  uint64_t number = 0;
  auto getToken = [&](GlobalValue &global) {
    return ConstantExpr::getIntToPtr(
        ConstantInt::get(Type::getInt64Ty(module.getContext()), 16 * ++number),
        global.getType());
  };
  for (Function &function : module)
    if (!isForGpu(module))
      function.replaceUsesWithIf(getToken(function), [](Use &use) {
        auto *call = dyn_cast<CallBase>(use.getUser());
        return !call || !call->isCallee(&use);
      });
  for (GlobalVariable &variable : module.globals())
    if (variable.isDeclaration() && (variable.getName().starts_with("_ZTI") ||
                                     variable.getName().contains("__cxxabiv1")))
      variable.replaceAllUsesWith(getToken(variable));
}

void resolvePointers(Module &module, bool keepsFallback) {
  SmallVector<std::pair<CallBase *, SmallVector<Function *>>> calls;
  for (Function &caller : module) {
    for (Instruction &instruction : instructions(caller)) {
      auto *call = dyn_cast<CallBase>(&instruction);
      if (!call || !call->isIndirectCall())
        continue;
      SmallVector<Function *> &candidates = calls.emplace_back().second;
      calls.back().first = call;
      for (Function &function : module)
        if (function.getFunctionType() == call->getFunctionType() &&
            function.getCallingConv() == call->getCallingConv() &&
            function.getName() != "__cxa_pure_virtual" &&
            mayHold(function, findVirtualSlot(*call)))
          candidates.push_back(&function);
    }
  }
  for (auto &[call, candidates] : calls) {
    if (keepsFallback && candidates.size() > mostCudaCandidates)
      continue;
    for (Function *function : candidates)
      promoteCallWithIfThenElse(*call, function);
    if (!keepsFallback && (isForGpu(module) || !candidates.empty()))
      insertFault(*call, "a kernel called through a pointer that holds none of "
                         "the functions that it names; one from the host must "
                         "be passed to the library by itself");
  }
  if (!keepsFallback)
    replaceAddresses(module);
}

} // namespace gpurw
