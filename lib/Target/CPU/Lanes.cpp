//===- Lanes.cpp - How many work-items run at a time ----------------------===//

#include "Lanes.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace gpurw {

/// In instructions. A long item has enough work in flight with one register for
/// each value, and would spill more.
static constexpr size_t longItem = 1200;
static constexpr size_t longestVectorItem = 5000;

/// Several registers' worth hide the latency of long chains of arithmetic.
static constexpr unsigned mostRegistersAValue = 4;

/// A call is made once for each lane.
static size_t measureItem(const Function &item) {
  size_t size = 0;
  for (const Instruction &instruction : instructions(item))
    size += isa<CallInst>(instruction) && (!isa<IntrinsicInst>(instruction) ||
                                           isa<MemIntrinsic>(instruction))
                ? 20
                : 1;
  return size;
}

bool isTooLongForVectors(const Function &item) {
  return measureItem(item) > longestVectorItem;
}

/// Whether gathers and idle lanes would cost more than vectors save. The costs
/// are rough cycles for an item, and a loop is taken to run eight times.
static bool isBoundByGathers(Function &item, const Shapes &shapes,
                             const CpuIsa &cpu) {
  double scalarCost = 0;
  double vectorCost = 0;
  for (Instruction &instruction : instructions(item)) {
    double trips = 1;
    double waste = 1;
    for (Loop *loop = shapes.getLoops().getLoopFor(instruction.getParent());
         loop; loop = loop->getParentLoop()) {
      trips *= 8;
      waste = shapes.staysTogether(loop) ? waste : 2;
    }
    Value *pointer = getLoadStorePointerOperand(&instruction);
    bool isGather = pointer && shapes.get(pointer).isVarying();
    bool isDivision = instruction.isIntDivRem() ||
                      instruction.getOpcode() == Instruction::FDiv ||
                      isa<CallInst>(instruction);
    double cost = isDivision ? 4 : 0.4;
    if (isa<PHINode, GetElementPtrInst>(instruction) || isHint(instruction))
      continue;
    scalarCost += trips * cost;
    vectorCost +=
        trips * waste * (isGather ? 2 : cost * 2 / cpu.floatsInRegister);
  }
  return vectorCost > scalarCost;
}

unsigned chooseLanes(Function &item, const Shapes &shapes, const CpuIsa &cpu) {
  if (isBoundByGathers(item, shapes, cpu))
    return 1;
  return cpu.floatsInRegister *
         (measureItem(item) > longItem ? 1 : mostRegistersAValue);
}

} // namespace gpurw
