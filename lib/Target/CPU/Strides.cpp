//===- Strides.cpp - Accesses whose stride is data ------------------------===//
//
// Other strides go through a buffer in a short loop. A gather is no faster, and
// without AVX-512 it becomes a branch for each lane.
//
//===----------------------------------------------------------------------===//

#include "Strides.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace gpurw {

static BasicBlock *addBlock(IRBuilderBase &builder) {
  return BasicBlock::Create(builder.getContext(), "",
                            builder.GetInsertBlock()->getParent());
}

Value *addBuffer(IRBuilderBase &builder, Type *vector) {
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(vector);
}

void emitForEachSetLane(IRBuilderBase &builder, Value *mask,
                        function_ref<void(Value *)> body) {
  unsigned lanes = cast<FixedVectorType>(mask->getType())->getNumElements();
  Value *allBits =
      builder.CreateZExt(builder.CreateBitCast(mask, builder.getIntNTy(lanes)),
                         builder.getInt64Ty());
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *inside = addBlock(builder);
  BasicBlock *after = addBlock(builder);
  builder.CreateBr(inside);
  builder.SetInsertPoint(inside);

  PHINode *bits = builder.CreatePHI(allBits->getType(), 2);
  body(builder.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder.getTrue()));
  Value *rest =
      builder.CreateAnd(bits, builder.CreateSub(bits, builder.getInt64(1)));
  bits->addIncoming(allBits, before);
  bits->addIncoming(rest, builder.GetInsertBlock());
  Instruction *repeat =
      builder.CreateCondBr(builder.CreateIsNotNull(rest), inside, after);
  // With all lanes known to be set, LLVM would unroll the loop whole.
  LLVMContext &context = builder.getContext();
  MDNode *loop = MDNode::getDistinct(
      context,
      {nullptr,
       MDNode::get(context,
                   MDString::get(context, "llvm.loop.unroll.disable"))});
  loop->replaceOperandWith(0, loop);
  repeat->setMetadata(LLVMContext::MD_loop, loop);
  builder.SetInsertPoint(after);
}

/// Emits both ways, and returns what they return, if anything.
static Value *emitChoice(IRBuilderBase &builder, Value *stride, uint64_t likely,
                         function_ref<Value *()> ifEqual,
                         function_ref<Value *()> otherwise) {
  BasicBlock *starts[] = {addBlock(builder), addBlock(builder)};
  BasicBlock *after = addBlock(builder);
  builder.CreateCondBr(
      builder.CreateICmpEQ(stride, builder.getInt64(likely)), starts[0],
      starts[1], MDBuilder(builder.getContext()).createLikelyBranchWeights());
  SmallVector<std::pair<Value *, BasicBlock *>, 2> results;
  for (BasicBlock *start : starts) {
    builder.SetInsertPoint(start);
    Value *result = start == starts[0] ? ifEqual() : otherwise();
    results.emplace_back(result, builder.GetInsertBlock());
    builder.CreateBr(after);
  }
  builder.SetInsertPoint(after);
  if (!results.front().first)
    return nullptr;
  PHINode *merged = builder.CreatePHI(results.front().first->getType(), 2);
  for (auto [result, block] : results)
    merged->addIncoming(result, block);
  return merged;
}

static uint64_t getElementSize(IRBuilderBase &builder,
                               const StridedAccess &access) {
  return builder.GetInsertBlock()->getDataLayout().getTypeAllocSize(
      access.type->getElementType());
}

static void copyLanes(IRBuilderBase &builder, const StridedAccess &access,
                      Value *buffer, bool isStore) {
  Type *element = access.type->getElementType();
  emitForEachSetLane(builder, access.mask, [&](Value *lane) {
    Value *from = builder.CreatePtrAdd(access.first,
                                       builder.CreateMul(lane, access.stride));
    Value *to = builder.CreateGEP(element, buffer, lane);
    if (isStore)
      std::swap(from, to);
    builder.CreateAlignedStore(
        builder.CreateAlignedLoad(element, from, Align(1)), to, Align(1));
  });
}

Value *emitStridedLoad(IRBuilderBase &builder, const StridedAccess &access) {
  auto loadNeighbours = [&]() -> Value * {
    return builder.CreateMaskedLoad(access.type, access.first, access.alignment,
                                    access.mask);
  };
  auto loadOne = [&] {
    return builder.CreateVectorSplat(
        access.type->getNumElements(),
        builder.CreateAlignedLoad(access.type->getElementType(), access.first,
                                  access.alignment));
  };
  auto loadEach = [&]() -> Value * {
    Value *buffer = addBuffer(builder, access.type);
    copyLanes(builder, access, buffer, /*isStore=*/false);
    return builder.CreateLoad(access.type, buffer);
  };
  return emitChoice(
      builder, access.stride, getElementSize(builder, access), loadNeighbours,
      [&] { return emitChoice(builder, access.stride, 0, loadOne, loadEach); });
}

void emitStridedStore(IRBuilderBase &builder, const StridedAccess &access,
                      Value *stored) {
  emitChoice(
      builder, access.stride, getElementSize(builder, access),
      [&] {
        builder.CreateMaskedStore(stored, access.first, access.alignment,
                                  access.mask);
        return nullptr;
      },
      [&] {
        Value *buffer = addBuffer(builder, access.type);
        builder.CreateStore(stored, buffer);
        copyLanes(builder, access, buffer, /*isStore=*/true);
        return nullptr;
      });
}

} // namespace gpurw
