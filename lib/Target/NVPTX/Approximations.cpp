//===- Approximations.cpp - The user's own fast math ----------------------===//

#include "gpu-rewrite/Target/NVPTX.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace gpurw {

using Division = Approximations::Division;

static bool isFloatRoot(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == "__nv_sqrtf";
}

static bool isFloatDivision(const Instruction &instruction) {
  return instruction.getOpcode() == Instruction::FDiv &&
         instruction.getType()->isFloatTy();
}

void markApproximations(Module &module, const Approximations &allowed) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if ((allowed.ofRoots && isFloatRoot(instruction)) ||
          (allowed.division != Division::Exact && isFloatDivision(instruction)))
        instruction.setHasApproxFunc(true);
}

/// NVPTX itself makes the fastest form of a division that is marked.
static Intrinsic::ID findInstruction(Instruction &marked,
                                     const Approximations &allowed) {
  bool flushes = marked.getFunction()
                     ->getDenormalMode(APFloat::IEEEsingle())
                     .outputsAreZero();
  if (allowed.ofRoots && isFloatRoot(marked))
    return flushes ? Intrinsic::nvvm_sqrt_approx_ftz_f
                   : Intrinsic::nvvm_sqrt_approx_f;
  if (allowed.division == Division::FullRange && isFloatDivision(marked) &&
      !PatternMatch::match(marked.getOperand(0), PatternMatch::m_FPOne()))
    return flushes ? Intrinsic::nvvm_div_full_ftz : Intrinsic::nvvm_div_full;
  return Intrinsic::not_intrinsic;
}

void applyApproximations(Module &module, const Approximations &allowed) {
  for (Function &function : module) {
    for (Instruction &marked : make_early_inc_range(instructions(function))) {
      if (!isa<FPMathOperator>(marked) || !marked.hasApproxFunc())
        continue;
      Intrinsic::ID id = findInstruction(marked, allowed);
      if (id == Intrinsic::not_intrinsic)
        continue;
      auto *call = dyn_cast<CallInst>(&marked);
      marked.replaceAllUsesWith(IRBuilder<>(&marked).CreateIntrinsic(
          id, SmallVector<Value *>(call ? call->args() : marked.operands())));
      marked.eraseFromParent();
    }
  }
}

} // namespace gpurw
