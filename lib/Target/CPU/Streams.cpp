//===- Streams.cpp - Accesses that stream well ----------------------------===//

#include "Streams.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace gpurw {

static constexpr unsigned cacheLineBits = 512;
static constexpr unsigned prefetchBytes = 1024;

void orderAccesses(Function &entry, const CpuIsa &isa) {
  // The lanes of a step fill four registers with floats.
  unsigned registerBits = isa.lanes * 32 / 4;
  for (Instruction &access : make_early_inc_range(instructions(entry))) {
    Value *pointer = getLoadStorePointerOperand(&access);
    auto *type = pointer ? dyn_cast<FixedVectorType>(getLoadStoreType(&access))
                         : nullptr;
    if (!type || type->getPrimitiveSizeInBits() <= registerBits ||
        type->getPrimitiveSizeInBits() % registerBits != 0 ||
        isa_and_present<AllocaInst>(getUnderlyingObject(pointer)))
      continue;

    IRBuilder<> builder(&access);
    unsigned lanes = registerBits / type->getScalarSizeInBits();
    Align alignment =
        commonAlignment(getLoadStoreAlignment(&access), registerBits / 8);
    SmallVector<Value *> parts;
    for (unsigned first = 0; first < type->getNumElements(); first += lanes) {
      Value *place =
          builder.CreateConstGEP1_32(type->getElementType(), pointer, first);
      if (first * type->getScalarSizeInBits() % cacheLineBits == 0)
        builder.CreateIntrinsic(
            Intrinsic::prefetch, {pointer->getType()},
            {builder.CreateConstGEP1_32(builder.getInt8Ty(), place,
                                        prefetchBytes),
             /*forWriting=*/builder.getInt32(0),
             /*locality=*/builder.getInt32(3), /*isData=*/builder.getInt32(1)});
      if (auto *store = dyn_cast<StoreInst>(&access))
        builder.CreateAlignedStore(
            builder.CreateShuffleVector(store->getValueOperand(),
                                        createSequentialMask(first, lanes, 0)),
            place, alignment, /*isVolatile=*/true);
      else
        parts.push_back(builder.CreateAlignedLoad(
            FixedVectorType::get(type->getElementType(), lanes), place,
            alignment, /*isVolatile=*/true));
    }
    if (!parts.empty())
      access.replaceAllUsesWith(concatenateVectors(builder, parts));
    access.eraseFromParent();
  }
}

} // namespace gpurw
