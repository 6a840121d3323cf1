//===- Streams.cpp - Accesses that stream well ----------------------------===//

#include "Streams.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace gpurw {

static constexpr unsigned cacheLineBits = 512;

/// Replaces `access` by one for each register.
static void split(Instruction &access, const CpuIsa &cpu, bool streams) {
  unsigned registerBits = cpu.floatsInRegister * 32;
  unsigned prefetchBytes = streams ? 0 : cpu.prefetchBytes;
  Value *pointer = getLoadStorePointerOperand(&access);
  auto *type = cast<FixedVectorType>(getLoadStoreType(&access));
  IRBuilder<> builder(&access);
  unsigned lanes = registerBits / type->getScalarSizeInBits();
  Align alignment = streams ? Align(registerBits / 8)
                            : commonAlignment(getLoadStoreAlignment(&access),
                                              registerBits / 8);
  SmallVector<Value *> parts;
  for (unsigned first = 0; first < type->getNumElements(); first += lanes) {
    Value *place =
        builder.CreateConstGEP1_32(type->getElementType(), pointer, first);
    if (prefetchBytes != 0 &&
        first * type->getScalarSizeInBits() % cacheLineBits == 0)
      builder.CreateIntrinsic(Intrinsic::prefetch, {pointer->getType()},
                              {builder.CreateConstGEP1_32(builder.getInt8Ty(),
                                                          place, prefetchBytes),
                               /*forWriting=*/builder.getInt32(0),
                               /*locality=*/builder.getInt32(3),
                               /*isData=*/builder.getInt32(1)});
    if (isa<LoadInst>(access)) {
      parts.push_back(builder.CreateAlignedLoad(
          FixedVectorType::get(type->getElementType(), lanes), place, alignment,
          /*isVolatile=*/true));
      continue;
    }
    StoreInst *store = builder.CreateAlignedStore(
        builder.CreateShuffleVector(access.getOperand(0),
                                    createSequentialMask(first, lanes, 0)),
        place, alignment, /*isVolatile=*/true);
    if (streams)
      store->setMetadata(
          LLVMContext::MD_nontemporal,
          MDNode::get(access.getContext(),
                      ConstantAsMetadata::get(builder.getInt32(1))));
  }
  if (!parts.empty())
    access.replaceAllUsesWith(concatenateVectors(builder, parts));
  access.eraseFromParent();
}

/// Leaves `store` for when the runtime does not ask for streaming, or the
/// address starts no line. Returns its copy for the other case.
static Instruction &addStreamingCopy(StoreInst &store, Value *isAsked) {
  IRBuilder<> builder(&store);
  Value *offset = builder.CreateAnd(
      builder.CreatePtrToInt(store.getPointerOperand(), builder.getInt64Ty()),
      (cacheLineBits / 8) - 1);
  Instruction *streaming = nullptr;
  Instruction *ordinary = nullptr;
  SplitBlockAndInsertIfThenElse(
      builder.CreateAnd(isAsked, builder.CreateIsNull(offset)),
      store.getIterator(), &streaming, &ordinary);
  store.moveBefore(ordinary->getIterator());
  return *IRBuilder<>(streaming).Insert(store.clone());
}

void orderAccesses(Function &entry, const CpuIsa &isa) {
  unsigned registerBits = isa.floatsInRegister * 32;
  for (Instruction *access :
       to_vector(make_pointer_range(instructions(entry)))) {
    Value *pointer = getLoadStorePointerOperand(access);
    auto *type =
        pointer ? dyn_cast<FixedVectorType>(getLoadStoreType(access)) : nullptr;
    if (!type || type->getPrimitiveSizeInBits() <= registerBits ||
        type->getPrimitiveSizeInBits() % registerBits != 0 ||
        isa_and_present<AllocaInst>(getUnderlyingObject(pointer)))
      continue;
    if (auto *store = dyn_cast<StoreInst>(access))
      split(addStreamingCopy(*store, entry.getArg(4)), isa,
            /*streams=*/true);
    split(*access, isa, /*streams=*/false);
  }
}

} // namespace gpurw
