//===- ExitTests.cpp - The tests that end a loop on the host --------------===//

#include "ExitTests.h"
#include "gpu-rewrite/Numerics/Tolerances.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"

#include <cmath>

using namespace llvm;

namespace gpurw {

/// A result that is checked to this tolerance passes in float too.
static constexpr double looseCheck = 1e-4;

/// If `value` is a sum, the term that may be the total so far.
static const Value *getAugend(const Value *value) {
  auto *fused = dyn_cast<IntrinsicInst>(value);
  if (fused && fused->getIntrinsicID() == Intrinsic::fmuladd)
    return fused->getArgOperand(2);
  auto *sum = dyn_cast<BinaryOperator>(value);
  if (!sum || (sum->getOpcode() != Instruction::FAdd &&
               sum->getOpcode() != Instruction::FSub))
    return nullptr;
  return sum->getOperand(sum->getOpcode() == Instruction::FAdd &&
                         isa<PHINode>(sum->getOperand(1)) &&
                         !isa<PHINode>(sum->getOperand(0)));
}

/// Whether `value` only ever has steps added to it, as a simulation's time has.
static bool isClock(const Value *value, const Loop &loop, HostMemory &memory) {
  if (isa<FPExtInst, FPTruncInst>(value))
    value = cast<User>(value)->getOperand(0);
  if (const Value *before = getAugend(value))
    value = before;
  if (auto *carried = dyn_cast<PHINode>(value))
    return carried->getParent() == loop.getHeader() &&
           all_of(carried->incoming_values(), [&](const Use &next) {
             return !loop.contains(carried->getIncomingBlock(next)) ||
                    getAugend(next) == carried;
           });
  auto *load = dyn_cast<LoadInst>(value);
  if (!load)
    return false;
  bool advances = false;
  for (const HostAddress &address : memory.resolve(load->getPointerOperand())) {
    for (const HostMemory::Write &write : memory.getWrites(address.object)) {
      if (!write.target.mayMeet(address) || !loop.contains(write.instruction))
        continue;
      if (!write.value || !getAugend(write.value))
        return false;
      auto *before = dyn_cast<LoadInst>(getAugend(write.value));
      advances |=
          before && before->getPointerOperand() == load->getPointerOperand();
    }
  }
  return advances;
}

/// Whether a limit on `subject` says nothing of the tolerance, as in
/// `residual / tolerance < 1` and `log10(residual) < -12`.
static bool isRescaled(const Value *subject) {
  if (auto *call = dyn_cast<CallBase>(subject))
    return call->getCalledOperand()->getName().contains("log");
  auto *operation = dyn_cast<BinaryOperator>(subject);
  return operation && is_contained({Instruction::FMul, Instruction::FDiv},
                                   operation->getOpcode());
}

/// Whether `loop` is left when the left side of `compare` is too large, as it
/// is by a check of results and never by a test for convergence.
static bool leavesOnExcess(const FCmpInst &compare, const Loop &loop) {
  FCmpInst::Predicate predicate = compare.getOrderedPredicate();
  bool isAbove =
      predicate == FCmpInst::FCMP_OGT || predicate == FCmpInst::FCMP_OGE;
  auto *branch =
      compare.hasOneUse() ? dyn_cast<BranchInst>(compare.user_back()) : nullptr;
  return branch && loop.contains(branch) &&
         !loop.contains(branch->getSuccessor(isAbove ? 0 : 1));
}

bool mayNeedDigits(const FCmpInst &compare, const Loop &loop,
                   HostMemory &memory) {
  const Value *subject = compare.getOperand(0);
  const Value *limit = compare.getOperand(1);
  if (subject == limit ||
      is_contained({FCmpInst::FCMP_ORD, FCmpInst::FCMP_UNO},
                   compare.getPredicate()) ||
      isClock(subject, loop, memory) || isClock(limit, loop, memory))
    return false;
  bool isCheck = isa<ConstantFP>(limit) && leavesOnExcess(compare, loop);
  if (isa<ConstantFP>(subject))
    std::swap(subject, limit);
  auto *constant = dyn_cast<ConstantFP>(limit);
  if (!constant ||
      !(limit->getType()->isDoubleTy() || limit->getType()->isFloatTy()))
    return true;
  double threshold = std::abs(constant->getValueAPF().convertToDouble());
  if (std::isinf(threshold) ||
      (isCheck && !compare.isEquality() && threshold >= looseCheck))
    return false;
  return compare.isEquality() || threshold < coarseThreshold ||
         isRescaled(subject);
}

static const Value *getCondition(const BasicBlock *block) {
  const Instruction *last = block->getTerminator();
  auto *branch = dyn_cast<BranchInst>(last);
  return isa<SwitchInst>(last) || (branch && branch->isConditional())
             ? last->getOperand(0)
             : nullptr;
}

SmallVector<const Value *> getConditionsBefore(const BasicBlock *block) {
  SmallVector<const Value *> conditions;
  for (const BasicBlock *way : predecessors(block)) {
    conditions.push_back(getCondition(way));
    if (const BasicBlock *before = way->getSinglePredecessor())
      conditions.push_back(getCondition(before));
  }
  erase(conditions, nullptr);
  return conditions;
}

static bool aborts(const BasicBlock &block) {
  return isa<UnreachableInst>(block.getTerminator()) &&
         none_of(block, [](const Instruction &instruction) {
           auto *call = dyn_cast<CallBase>(&instruction);
           auto *status = call && call->getCalledOperand()->getName() == "exit"
                              ? dyn_cast<ConstantInt>(call->getArgOperand(0))
                              : nullptr;
           return status && status->isZero();
         });
}

SmallVector<const Instruction *> findExitTests(const Loop &loop) {
  SetVector<const Value *> conditions;
  SmallVector<Loop::Edge> exits;
  loop.getExitEdges(exits);
  for (auto [from, to] : exits)
    if (!aborts(*to))
      conditions.insert(getCondition(from));

  SmallVector<const Instruction *> tests;
  for (size_t next = 0; next < conditions.size() && next < longestTrace;
       ++next) {
    auto *step = dyn_cast_if_present<Instruction>(conditions[next]);
    // A search such as `std::all_of` answers with a pointer.
    if (!step || !step->getType()->isIntOrPtrTy() ||
        (step->getType()->isPointerTy() && isa<LoadInst>(step)) ||
        (step->getFunction() == loop.getHeader()->getParent() &&
         !loop.contains(step)))
      continue;
    if (isa<FCmpInst, LoadInst>(step)) {
      tests.push_back(step);
      continue;
    }
    conditions.insert_range(getAlternatives(step));
    auto *call = dyn_cast<CallBase>(step);
    if (!call)
      conditions.insert_range(step->operand_values());
    else if (call->getCalledFunction() && call->getType()->isPointerTy())
      for (const BasicBlock &block : *call->getCalledFunction())
        conditions.insert(getCondition(&block));
    // A flag is set on one way into the block, and not on another.
    if (isa<PHINode>(step) && step->getParent() != loop.getHeader())
      conditions.insert_range(getConditionsBefore(step->getParent()));
  }
  return tests;
}

} // namespace gpurw
