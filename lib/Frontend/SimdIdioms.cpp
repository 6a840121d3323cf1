//===- SimdIdioms.cpp - Undoes what libraries do for SSE's sake -----------===//

#include "SimdIdioms.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gpurw {

void foldAlignmentTests(Function &function) {
  SmallVector<WeakVH> masks;
  for (Instruction &instruction : instructions(function))
    if (match(&instruction, m_And(m_PtrToInt(m_Value()), m_ConstantInt())) ||
        match(&instruction, m_URem(m_PtrToInt(m_Value()), m_Power2())))
      masks.emplace_back(&instruction);
  for (Value *value : masks) {
    auto *mask = cast_if_present<Instruction>(value);
    if (!mask || !computeKnownBits(mask, function.getDataLayout()).isZero())
      continue;
    Value *address = mask->getOperand(0);
    replaceAndRecursivelySimplify(mask,
                                  Constant::getNullValue(mask->getType()));
    RecursivelyDeleteTriviallyDeadInstructions(address);
  }
}

void recognizeSignMasks(Function &function) {
  SmallVector<WeakTrackingVH> unused;
  for (Instruction &result : instructions(function)) {
    Value *real = nullptr;
    const APInt *mask = nullptr;
    auto bits = m_BitCast(m_Value(real));
    bool clears = match(&result, m_BitCast(m_c_And(bits, m_APInt(mask))));
    if ((!clears && !match(&result, m_BitCast(m_c_Xor(bits, m_APInt(mask))))) ||
        real->getType() != result.getType() ||
        !real->getType()->isFloatingPointTy())
      continue;
    IRBuilder<> builder(&result);
    if (clears && mask->isMaxSignedValue())
      real = builder.CreateUnaryIntrinsic(Intrinsic::fabs, real);
    else if (!clears && mask->isSignMask())
      real = builder.CreateFNeg(real);
    else if (clears || !mask->isZero())
      continue;
    result.replaceAllUsesWith(real);
    unused.emplace_back(&result);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

} // namespace gpurw
