//===- PartialSums.cpp - Adds a few terms in float ------------------------===//

#include "PartialSums.h"
#include "Shapes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gpurw {

static constexpr size_t mostTerms = 8;

/// The values that a total takes in one trip. The header's phi comes first.
using Steps = SmallSetVector<Instruction *, 8>;

/// The operand of an addition that is a float, or null.
static Use *findTerm(Instruction &step) {
  bool adds = step.getOpcode() == Instruction::FAdd;
  if ((!adds && step.getOpcode() != Instruction::FSub) || !step.hasApproxFunc())
    return nullptr;
  for (Use &operand : drop_begin(step.operands(), adds ? 0 : 1))
    if (Value *term = nullptr; match(operand.get(), m_FPExt(m_Value(term))) &&
                               term->getType()->isFloatTy())
      return &operand;
  return nullptr;
}

/// The phis by which the total leaves the loop.
static SmallSetVector<PHINode *, 2> findExits(const Steps &steps,
                                              const Loop &loop) {
  SmallSetVector<PHINode *, 2> exits;
  for (Instruction *step : steps)
    for (User *user : step->users())
      if (!loop.contains(cast<Instruction>(user)))
        exits.insert(cast<PHINode>(user));
  return exits;
}

/// Empty if the loop does anything else with the total.
static Steps findSteps(PHINode &total, const Loop &loop) {
  Steps steps;
  steps.insert(&total);
  for (size_t next = 0; next < steps.size(); ++next)
    for (User *user : steps[next]->users())
      if (loop.contains(cast<Instruction>(user)))
        steps.insert(cast<Instruction>(user));
  auto isStep = [&](Value *value) {
    return steps.contains(dyn_cast<Instruction>(value));
  };
  auto isFit = [&](Instruction *step) {
    if (isa<SelectInst>(step))
      return all_of(drop_begin(step->operands()), isStep);
    if (isa<PHINode>(step))
      return step->getParent() != loop.getHeader() &&
             all_of(step->operands(), isStep);
    return findTerm(*step) != nullptr;
  };
  bool isSum = isStep(total.getIncomingValueForBlock(loop.getLoopLatch())) &&
               all_of(drop_begin(steps), isFit) &&
               all_of(findExits(steps, loop), isFit);
  return isSum ? steps : Steps();
}

/// Returns the block that the loop now runs at the start of each `trips`th
/// trip. Its successor has the rest of the header.
static BasicBlock *addRareBlock(Loop &loop, unsigned trips, LoopInfo &loops) {
  IRBuilder<> builder(&*loop.getHeader()->getFirstNonPHIIt());
  PHINode *count = builder.CreatePHI(builder.getInt32Ty(), 2);
  Value *next = builder.CreateAdd(count, builder.getInt32(1));
  count->addIncoming(builder.getInt32(0), loop.getLoopPreheader());
  count->addIncoming(next, loop.getLoopLatch());
  Value *isDue =
      builder.CreateIsNull(builder.CreateURem(next, builder.getInt32(trips)));
  return SplitBlockAndInsertIfThen(
             isDue, builder.GetInsertPoint(), /*Unreachable=*/false,
             MDBuilder(builder.getContext()).createBranchWeights(1, trips),
             /*DTU=*/nullptr, &loops)
      ->getParent();
}

static void divideTotal(const Steps &steps, const Loop &loop,
                        BasicBlock *rare) {
  auto *total = cast<PHINode>(steps.front());
  IRBuilder<> builder(total);
  Type *narrow = builder.getFloatTy();
  Value *nothing = ConstantFP::getNegativeZero(narrow);
  auto addUp = [&](Value *whole, Value *part) {
    return builder.CreateFAdd(whole,
                              builder.CreateFPExt(part, whole->getType()));
  };
  auto join = [&](Value *ifRare, Value *otherwise) {
    builder.SetInsertPoint(rare->getSingleSuccessor()->begin());
    PHINode *joined = builder.CreatePHI(ifRare->getType(), 2);
    joined->addIncoming(ifRare, rare);
    joined->addIncoming(otherwise, loop.getHeader());
    return joined;
  };
  PHINode *wide = builder.CreatePHI(total->getType(), 2);
  PHINode *part = builder.CreatePHI(narrow, 2);
  builder.SetInsertPoint(rare->getTerminator());
  PHINode *settled = join(addUp(wide, part), wide);
  PHINode *restarted = join(nothing, part);
  wide->addIncoming(total->getIncomingValueForBlock(loop.getLoopPreheader()),
                    loop.getLoopPreheader());
  wide->addIncoming(settled, loop.getLoopLatch());
  part->addIncoming(nothing, loop.getLoopPreheader());

  ValueToValueMapTy copies;
  copies[total] = restarted;
  for (Instruction *step : drop_begin(steps)) {
    Instruction *copy = step->clone();
    copy->mutateType(narrow);
    if (Use *term = findTerm(*copy))
      term->set(cast<FPExtInst>(term->get())->getOperand(0));
    copy->insertBefore(step->getIterator());
    copies[step] = copy;
  }
  for (Instruction *step : drop_begin(steps))
    RemapInstruction(cast<Instruction>(copies[step]), copies,
                     RF_IgnoreMissingLocals);
  part->addIncoming(
      copies[total->getIncomingValueForBlock(loop.getLoopLatch())],
      loop.getLoopLatch());

  for (PHINode *exit : findExits(steps, loop)) {
    builder.SetInsertPoint(exit);
    PHINode *lastWhole = builder.CreatePHI(wide->getType(), 2);
    PHINode *lastPart = builder.CreatePHI(narrow, 2);
    for (auto [step, from] : zip(exit->incoming_values(), exit->blocks())) {
      lastWhole->addIncoming(settled, from);
      lastPart->addIncoming(copies[step], from);
    }
    builder.SetInsertPoint(exit->getParent()->getFirstNonPHIIt());
    exit->replaceAllUsesWith(addUp(lastWhole, lastPart));
    exit->eraseFromParent();
  }
  for (Instruction *step : steps)
    step->dropAllReferences();
  for (Instruction *step : steps)
    step->eraseFromParent();
}

void addPartialSums(Function &item) {
  // Where lanes leave one by one, each trip would have to save both parts.
  SmallVector<BasicBlock *> headers;
  Shapes shapes(item);
  for (const Loop *loop : shapes.getLoops().getLoopsInPreorder())
    if (loop->isInnermost() && loop->isLoopSimplifyForm() &&
        shapes.staysTogether(loop))
      headers.push_back(loop->getHeader());

  LoopInfo loops{DominatorTree(item)};
  for (BasicBlock *header : headers) {
    Loop *loop = loops.getLoopFor(header);
    SmallVector<Steps> totals;
    size_t termsATrip = 0;
    for (PHINode &phi : header->phis()) {
      Steps steps = findSteps(phi, *loop);
      size_t terms = count_if(steps, IsaPred<BinaryOperator>);
      if (terms == 0 || terms > mostTerms)
        continue;
      termsATrip = std::max(termsATrip, terms);
      totals.push_back(std::move(steps));
    }
    if (totals.empty())
      continue;
    BasicBlock *rare =
        addRareBlock(*loop, bit_floor(mostTerms / termsATrip), loops);
    for (const Steps &steps : totals)
      divideTotal(steps, *loop, rare);
  }
}

} // namespace gpurw
