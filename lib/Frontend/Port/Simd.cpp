//===- Simd.cpp - x86's vector intrinsics as plain operations -------------===//
//
// Most of SSE and AVX reaches IR as generic vector operations. These are the
// rest of what Eigen, GLM and their like use.
//
//===----------------------------------------------------------------------===//

#include "Port.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace gpurw {

static Value *shiftLanes(IRBuilderBase &builder, StringRef name, Value *lanes,
                         Value *count) {
  auto *type = cast<FixedVectorType>(lanes->getType());
  Value *last = builder.getInt32(type->getScalarSizeInBits() - 1);
  Value *amount = builder.CreateVectorSplat(
      type->getNumElements(),
      builder.CreateZExtOrTrunc(
          builder.CreateBinaryIntrinsic(Intrinsic::umin, count, last),
          type->getElementType()));
  if (name == "psrai")
    return builder.CreateAShr(lanes, amount);
  return builder.CreateSelect(
      builder.CreateICmpUGT(count, last), Constant::getNullValue(type),
      name == "pslli" ? builder.CreateShl(lanes, amount)
                      : builder.CreateLShr(lanes, amount));
}

/// Pads with zeros, or drops the last lanes.
static Value *resizeLanes(IRBuilderBase &builder, Value *lanes, Type *result) {
  unsigned given = cast<FixedVectorType>(lanes->getType())->getNumElements();
  SmallVector<int> mask;
  for (unsigned lane = 0;
       lane < cast<FixedVectorType>(result)->getNumElements(); ++lane)
    mask.push_back(static_cast<int>(std::min(lane, given)));
  return builder.CreateShuffleVector(
      lanes, Constant::getNullValue(lanes->getType()), mask);
}

/// Sums neighbours. Each 128 bits of the result have those of `a`, then of `b`.
static Value *addNeighbours(IRBuilderBase &builder, Value *a, Value *b) {
  int count =
      static_cast<int>(cast<FixedVectorType>(a->getType())->getNumElements());
  int group = 128 / static_cast<int>(a->getType()->getScalarSizeInBits());
  auto pick = [&](int parity) {
    SmallVector<int> mask;
    for (int lane = 0; lane < count; ++lane) {
      int place = 2 * (lane % group);
      mask.push_back((place / group * count) + (lane / group * group) +
                     (place % group) + parity);
    }
    return builder.CreateShuffleVector(a, b, mask);
  };
  return builder.CreateFAdd(pick(0), pick(1));
}

/// Gives `b` if either is NaN.
static Value *chooseExtremum(IRBuilderBase &builder, bool isMost, Value *a,
                             Value *b) {
  return builder.CreateSelect(
      isMost ? builder.CreateFCmpOGT(a, b) : builder.CreateFCmpOLT(a, b), a, b);
}

static Value *expandLanes(IRBuilderBase &builder, CallInst &call,
                          StringRef name) {
  Value *a = call.getArgOperand(0);
  Value *b = call.arg_size() > 1 ? call.getArgOperand(1) : nullptr;
  auto *type = cast<FixedVectorType>(a->getType());
  auto hasSign = [&](Value *lanes) {
    return builder.CreateIsNeg(
        builder.CreateBitCast(lanes, VectorType::getInteger(type)));
  };
  auto withLanesOf = [&](Type *element) {
    return VectorType::get(element, type);
  };
  if (name == "max" || name == "min")
    return chooseExtremum(builder, name == "max", a, b);
  if (name.starts_with("rcp") || name.starts_with("rsqrt"))
    return builder.CreateFDiv(
        ConstantFP::get(type, 1),
        name.starts_with("rcp")
            ? a
            : builder.CreateUnaryIntrinsic(Intrinsic::sqrt, a));
  if (name == "pslli" || name == "psrli" || name == "psrai")
    return shiftLanes(builder, name, a, b);
  if (name == "addsub") {
    SmallVector<int> mask;
    for (unsigned lane = 0; lane < type->getNumElements(); ++lane)
      mask.push_back(
          static_cast<int>(lane + (lane % 2 * type->getNumElements())));
    return builder.CreateShuffleVector(builder.CreateFSub(a, b),
                                       builder.CreateFAdd(a, b), mask);
  }
  if (name == "hadd")
    return addNeighbours(builder, a, b);
  if (name == "blendv" || name.starts_with("blendvp"))
    return builder.CreateSelect(hasSign(call.getArgOperand(2)), b, a);
  if (name == "movmsk")
    return builder.CreateZExt(
        builder.CreateBitCast(hasSign(a),
                              builder.getIntNTy(type->getNumElements())),
        call.getType());
  if ((name == "round" || name == "rndscale") && isa<ConstantInt>(b) &&
      cast<ConstantInt>(b)->getZExtValue() < 16) {
    constexpr Intrinsic::ID modes[] = {Intrinsic::rint, Intrinsic::floor,
                                       Intrinsic::ceil, Intrinsic::trunc};
    uint64_t mode = cast<ConstantInt>(b)->getZExtValue();
    return builder.CreateUnaryIntrinsic(modes[(mode & 4) ? 0 : mode & 3], a);
  }
  if (name.ends_with("pd2ps"))
    return resizeLanes(
        builder, builder.CreateFPTrunc(a, withLanesOf(builder.getFloatTy())),
        call.getType());
  if (!name.starts_with("cvt") || !name.ends_with("2dq"))
    return nullptr;
  if (!name.starts_with("cvtt"))
    a = builder.CreateUnaryIntrinsic(Intrinsic::rint, a);
  // What does not fit becomes the least integer.
  Type *integers = withLanesOf(builder.getInt32Ty());
  Value *fits =
      builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, a),
                            ConstantFP::get(type, 0x1p31));
  return resizeLanes(builder,
                     builder.CreateSelect(fits,
                                          builder.CreateFPToSI(a, integers),
                                          ConstantInt::get(integers, 1U << 31)),
                     call.getType());
}

/// The name is `llvm.x86.<extension>.<operation>.<lanes>[.<width>]`.
static Value *expandSimd(CallInst &call) {
  SmallVector<StringRef> words;
  call.getCalledOperand()->getName().split(words, '.');
  if (words.size() < 4 || words[0] != "llvm" || words[1] != "x86" ||
      call.arg_size() == 0 || !call.getArgOperand(0)->getType()->isVectorTy())
    return nullptr;
  // AVX-512 adds a mask of lanes and a rounding mode, which must choose
  // nothing.
  if (words[2] == "avx512") {
    bool hasMask = words[3] == "mask" || words[3].ends_with("14");
    if (words[3] == "mask")
      words.erase(words.begin() + 3);
    constexpr uint64_t currentRounding = 4;
    bool hasRounding = call.getType()->isVectorTy() &&
                       !words[3].starts_with("ps") && !words[3].ends_with("14");
    auto *rounding =
        dyn_cast<ConstantInt>(call.getArgOperand(call.arg_size() - 1));
    auto *mask = dyn_cast<ConstantInt>(
        call.getArgOperand(call.arg_size() - 1 - (hasRounding && hasMask)));
    if (words.back() != "512" || (hasMask && (!mask || !mask->isMinusOne())) ||
        (hasRounding && (!rounding || !rounding->equalsInt(currentRounding))))
      return nullptr;
  }
  std::string name = words[3].str();
  StringRef lanes = words.size() > 4 ? words[4] : "";
  if (name == "cvt" || name == "cvtt")
    name += lanes.str() + (lanes.ends_with("2") ? words[5].str() : "");
  IRBuilder<> builder(&call);
  Value *result = expandLanes(builder, call, name);
  if (!result || (lanes != "ss" && lanes != "sd"))
    return result;
  return builder.CreateInsertElement(
      call.getArgOperand(0), builder.CreateExtractElement(result, uint64_t(0)),
      uint64_t(0));
}

/// Eigen writes these in assembly, so that no compiler chooses another form.
static Value *expandAssembly(CallInst &call) {
  static const Regex extremum(
      R"(^(v(min|max)p[sd] \$1, \$2, \$0|(min|max)p[sd] \$1, \$0)$)");
  static const Regex fused(R"(^vfmadd231p[sd] \$1, \$2, \$0$)");
  StringRef text = cast<InlineAsm>(call.getCalledOperand())->getAsmString();
  IRBuilder<> builder(&call);
  if (!call.getType()->isFPOrFPVectorTy())
    return nullptr;
  if (call.arg_size() == 3 && fused.match(text))
    return builder.CreateFMA(call.getArgOperand(0), call.getArgOperand(1),
                             call.getArgOperand(2));
  return call.arg_size() == 2 && extremum.match(text)
             ? chooseExtremum(builder, text.contains("max"),
                              call.getArgOperand(1), call.getArgOperand(0))
             : nullptr;
}

/// A comment, or a barrier to the optimiser that hands its operand back.
static bool doesNothing(const CallInst &call) {
  auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  if (!assembly)
    return false;
  StringRef text = assembly->getAsmString().trim();
  return (text.empty() || (text.starts_with("#") && !text.contains('\n'))) &&
         (call.getType()->isVoidTy() ||
          (call.arg_size() == 1 &&
           call.getArgOperand(0)->getType() == call.getType()));
}

void replaceSimd(Function &function) {
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call)
      continue;
    // Libraries ask whether subnormals are flushed, and doubles never are.
    if (call->getIntrinsicID() == Intrinsic::x86_sse_stmxcsr) {
      constexpr uint32_t defaultModes = 0x1f80;
      IRBuilder<> builder(call);
      builder.CreateStore(builder.getInt32(defaultModes),
                          call->getArgOperand(0));
      call->eraseFromParent();
    } else if (doesNothing(*call) ||
               call->getIntrinsicID() == Intrinsic::prefetch) {
      if (!call->getType()->isVoidTy())
        call->replaceAllUsesWith(
            IRBuilder<>(call).CreateFreeze(call->getArgOperand(0)));
      call->eraseFromParent();
    } else if (Value *result = call->isInlineAsm() ? expandAssembly(*call)
                                                   : expandSimd(*call)) {
      call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
  }
}

} // namespace gpurw
