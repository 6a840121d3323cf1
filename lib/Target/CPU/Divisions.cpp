//===- Divisions.cpp - Vector forms that spare the divider ----------------===//

#include "Divisions.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gpurw {

/// The quotient of smaller integers is never rounded across a whole number.
static constexpr uint64_t exactLimit = uint64_t{1} << 50;
/// An integer that is added to the bits of this is added to its value too.
static constexpr double carrier = 0x1.8p52;

/// Replaces `slow` by `fast`, and runs it only for the lanes of `fails`.
static void keepAsFallback(Instruction &slow, Value *fast, Value *fails) {
  IRBuilder<> builder(&slow);
  BasicBlock *usual = slow.getParent();
  fails = builder.CreateFreeze(fails);
  Instruction *rare = SplitBlockAndInsertIfThen(
      builder.CreateOrReduce(fails), slow.getIterator(), /*Unreachable=*/false,
      MDBuilder(slow.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(&slow);
  PHINode *result = builder.CreatePHI(slow.getType(), 2);
  slow.replaceAllUsesWith(result);
  slow.moveBefore(rare->getIterator());
  builder.SetInsertPoint(rare);
  result->addIncoming(fast, usual);
  result->addIncoming(builder.CreateSelect(fails, &slow, fast),
                      rare->getParent());
}

static void divideAsDoubles(Instruction &division) {
  IRBuilder<> builder(&division);
  Type *type = division.getType();
  Type *doubles = type->getWithNewType(builder.getDoubleTy());
  unsigned opcode = division.getOpcode();
  bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  bool isLong = type->getScalarSizeInBits() == 64;
  // AVX2 has no conversions for 64-bit integers.
  Value *offset = ConstantFP::get(doubles, carrier);
  auto toDouble = [&](Value *integer) {
    if (!isLong)
      return isSigned ? builder.CreateSIToFP(integer, doubles)
                      : builder.CreateUIToFP(integer, doubles);
    Value *sum =
        builder.CreateAdd(integer, builder.CreateBitCast(offset, type));
    return builder.CreateFSub(builder.CreateBitCast(sum, doubles), offset);
  };
  Value *a = toDouble(division.getOperand(0));
  Value *b = toDouble(division.getOperand(1));
  Value *result =
      builder.CreateUnaryIntrinsic(Intrinsic::trunc, builder.CreateFDiv(a, b));
  if (opcode == Instruction::SRem || opcode == Instruction::URem)
    result = builder.CreateFMA(builder.CreateFNeg(result), b, a);
  if (!isLong) {
    division.replaceAllUsesWith(isSigned ? builder.CreateFPToSI(result, type)
                                         : builder.CreateFPToUI(result, type));
    division.eraseFromParent();
    return;
  }

  result = builder.CreateSub(
      builder.CreateBitCast(builder.CreateFAdd(result, offset), type),
      builder.CreateBitCast(offset, type));
  uint64_t shift = isSigned ? exactLimit : 0;
  auto getShifted = [&](unsigned operand) {
    return builder.CreateAdd(division.getOperand(operand),
                             ConstantInt::get(type, shift));
  };
  Value *dividend = getShifted(0);
  keepAsFallback(
      division, result,
      builder.CreateICmpUGE(builder.CreateOr(dividend, getShifted(1)),
                            ConstantInt::get(type, shift + exactLimit)));
}

/// 1 / sqrt(x), to 14 bits with AVX-512 and to 11 without.
static Value *estimateRoot(IRBuilderBase &builder, Value *x, unsigned width) {
  SmallVector<Value *> parts;
  unsigned lanes = cast<FixedVectorType>(x->getType())->getNumElements();
  for (unsigned first = 0; first < lanes; first += width) {
    Value *part =
        builder.CreateShuffleVector(x, createSequentialMask(first, width, 0));
    parts.push_back(
        width == 16
            ? builder.CreateIntrinsic(Intrinsic::x86_avx512_rsqrt14_ps_512,
                                      {part, part, builder.getInt16(0xffff)})
            : builder.CreateIntrinsic(Intrinsic::x86_avx_rsqrt_ps_256, {part}));
  }
  return parts.size() == 1 ? parts.front() : concatenateVectors(builder, parts);
}

static void multiplyByRoot(Instruction &division, IntrinsicInst &root,
                           unsigned width) {
  IRBuilder<> builder(&division);
  auto constant = [&](double value) {
    return ConstantFP::get(division.getType(), value);
  };
  Value *x = root.getArgOperand(0);
  Value *rough = estimateRoot(builder, x, width);
  Value *error = builder.CreateFMA(
      builder.CreateFNeg(builder.CreateFMul(x, rough)), rough, constant(1));
  auto refine = [&](Value *error, Value *slope) {
    return builder.CreateFMul(
        division.getOperand(0),
        builder.CreateFMA(builder.CreateFMul(rough, error), slope, rough));
  };
  // 1 / sqrt(1 - e) = 1 + e / 2 + 3 e^2 / 8 + ...
  if (width == 16) {
    // At zero and infinity the estimate is right, and the error is NaN.
    Value *bounded = builder.CreateSelect(
        builder.CreateFCmpOLT(error, constant(1)), error, constant(1));
    division.replaceAllUsesWith(refine(bounded, constant(0.5)));
    division.eraseFromParent();
    return;
  }
  // This estimate also fails for subnormals.
  Value *refined =
      refine(error, builder.CreateFMA(error, constant(0.375), constant(0.5)));
  keepAsFallback(division, refined, builder.CreateFCmpULT(error, constant(-1)));
  if (root.hasOneUse())
    root.moveBefore(division.getIterator());
}

void speedUpDivisions(Function &function, const CpuIsa &cpu) {
  for (Instruction *division :
       to_vector(make_pointer_range(instructions(function)))) {
    auto *type = dyn_cast<FixedVectorType>(division->getType());
    if (!type)
      continue;
    unsigned bits = type->getScalarSizeInBits();
    // LLVM multiplies where the divisor is a constant.
    if (division->isIntDivRem() && !isa<Constant>(division->getOperand(1)) &&
        (bits <= 32 || bits == 64))
      divideAsDoubles(*division);
    else if (match(division, m_FDiv(m_Value(), m_Sqrt(m_Value()))) &&
             division->hasApproxFunc() && type->getElementType()->isFloatTy() &&
             type->getNumElements() % cpu.floatsInRegister == 0)
      multiplyByRoot(*division, *cast<IntrinsicInst>(division->getOperand(1)),
                     cpu.floatsInRegister);
  }
}

} // namespace gpurw
