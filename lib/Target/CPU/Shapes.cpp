//===- Shapes.cpp - How values and control differ between lanes -----------===//

#include "Shapes.h"
#include "../Optimizer.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace gpurw {

static constexpr Shape uniform{0};
static constexpr Shape varying{};
static constexpr Shape affine{std::nullopt, true};
/// Each lane has its own copy of a local, and all copies are on one stack.
static constexpr int64_t mostBytesOfLocals = 16 << 10;

bool isHint(const Instruction &instruction) {
  auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic && intrinsic->isAssumeLikeIntrinsic() &&
         intrinsic->getType()->isVoidTy();
}

/// The shape of a value that is `a` in all lanes, or else `b` in all.
static Shape join(Shape a, Shape b) {
  if (a.isVarying() || b.isVarying())
    return varying;
  return a == b ? a : affine;
}

Shapes::Shapes(Function &item)
    : item(item), dominators(item), loops(dominators) {
  addInOrder(nullptr, to_vector(ReversePostOrderTraversal<Function *>(&item)));
  shapes[item.getArg(1)] = Shape{1};
  // Values start as regular as they could be, and only ever become less so.
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock *block : order) {
      for (Instruction &instruction : *block) {
        auto *phi = dyn_cast<PHINode>(&instruction);
        Shape shape = phi ? evaluate(*phi) : evaluate(instruction);
        auto [known, isNew] = shapes.try_emplace(&instruction, shape);
        shape = join(known->second, shape);
        changed |= std::exchange(known->second, shape) != shape || isNew;
      }
    }
  }
}

void Shapes::addInOrder(const Loop *loop, ArrayRef<BasicBlock *> all) {
  for (BasicBlock *block : all) {
    const Loop *innermost = loops.getLoopFor(block);
    if (innermost == loop) {
      position[block] = order.size();
      order.push_back(block);
    } else if (loops.isLoopHeader(block) &&
               innermost->getParentLoop() == loop) {
      addInOrder(innermost, all);
    }
  }
}

Shape Shapes::get(const Value *value) const {
  return shapes.lookup_or(value, uniform);
}

StringRef Shapes::findObstacle() const {
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (!loop->isLoopSimplifyForm())
      return "its control flow is too tangled";
  for (BasicBlock *block : order) {
    if (!isa<BranchInst, ReturnInst, UnreachableInst>(block->getTerminator()))
      return "its control flow is too tangled";
    for (BasicBlock *next : successors(block))
      if (position.at(next) <= position.at(block) &&
          !dominators.dominates(next, block))
        return "it jumps into the middle of a loop";
  }
  for (BasicBlock *block : order)
    if (any_of(*block, isBarrier) && delaysWrites(block))
      return "some of its items may write and return while others wait at a "
             "barrier";
  int64_t bytesOfLocals = 0;
  for (const Instruction &instruction : instructions(item)) {
    Type *type = instruction.getType();
    // Lanes that wait for each other in a loop would never get out.
    bool isPlainUpdate =
        isa<AtomicRMWInst>(instruction) &&
        (instruction.use_empty() || !loops.getLoopFor(instruction.getParent()));
    if ((instruction.isAtomic() && !isPlainUpdate) || instruction.isVolatile())
      return "it uses atomic or volatile memory";
    if (!type->isVoidTy() && !get(&instruction).isUniform() &&
        !VectorType::isValidElementType(type))
      return "it passes a struct to or from a function that was not inlined";
    auto *local = dyn_cast<AllocaInst>(&instruction);
    bytesOfLocals += local ? get(local).stride.value_or(0) : 0;
    if (local &&
        (!local->isStaticAlloca() || bytesOfLocals > mostBytesOfLocals))
      return "its local arrays are large or of variable length";
    if (auto *store = dyn_cast<StoreInst>(&instruction);
        store &&
        !VectorType::isValidElementType(store->getValueOperand()->getType()))
      return "it stores a struct or a vector in one piece";
  }
  return "";
}

/// Whether a branch that all lanes take alike chooses between the two.
bool Shapes::areExclusive(BasicBlock *a, BasicBlock *b) const {
  BasicBlock *fork = dominators.findNearestCommonDominator(a, b);
  auto isBehindOneWay = [&](BasicBlock *block) {
    return any_of(successors(fork), [&](BasicBlock *way) {
      return way->getSinglePredecessor() && dominators.dominates(way, block);
    });
  };
  return !diverges(fork) && isBehindOneWay(a) && isBehindOneWay(b);
}

/// Whether lanes may be held up on this edge while others are at `barrier`.
bool Shapes::leavesLanesAt(BasicBlock *barrier, BasicBlock *from,
                           BasicBlock *to) const {
  // The block that lanes must pass to get to the barrier from here.
  BasicBlock *gate = barrier;
  if (position.at(from) >= position.at(barrier)) {
    const Loop *loop = loops.getLoopFor(barrier);
    while (loop && !loop->contains(from))
      loop = loop->getParentLoop();
    if (!loop || loop->contains(to))
      return false;
    gate = loop->getLoopLatch();
  } else if (position.at(to) <= position.at(barrier)) {
    return false;
  }
  const Loop *around = loops.getLoopFor(from);
  bool takesAll = !diverges(from) && dominators.dominates(from, gate) &&
                  (!around || around->contains(barrier) ||
                   findBlockWithAllLanes(around->getHeader()));
  return !takesAll && !areExclusive(from, gate);
}

/// A vector waits at a barrier as a whole, so lanes that have gone another way
/// do the rest of their work too late.
bool Shapes::delaysWrites(BasicBlock *barrier) const {
  auto writes = [](BasicBlock *block) {
    return !isa<UnreachableInst>(block->getTerminator()) &&
           any_of(*block, [](Instruction &instruction) {
             return instruction.mayWriteToMemory() && !isHint(instruction) &&
                    !isBarrier(instruction);
           });
  };
  for (BasicBlock *from : order)
    for (BasicBlock *to : successors(from))
      if (leavesLanesAt(barrier, from, to) && any_of(depth_first(to), writes))
        return true;
  return false;
}

/// The blocks from the nearest dominator that is in no loop which `block` is
/// outside of, up to `block`. All choices between the ways in are made here.
ArrayRef<BasicBlock *> Shapes::getRegionBefore(BasicBlock *block) const {
  DomTreeNode *top = dominators.getNode(block)->getIDom();
  auto isInOtherLoop = [&](BasicBlock *candidate) {
    const Loop *loop = loops.getLoopFor(candidate);
    return loop && !loop->contains(block);
  };
  while (isInOtherLoop(top->getBlock()))
    top = top->getIDom();
  return ArrayRef(order)
      .take_front(position.at(block))
      .drop_front(position.at(top->getBlock()));
}

BasicBlock *Shapes::findBlockWithSameLanes(BasicBlock *block) const {
  if (block->isEntryBlock() || loops.isLoopHeader(block))
    return nullptr;
  ArrayRef<BasicBlock *> region = getRegionBefore(block);
  size_t first = position.at(region.front());
  // A fault within the region takes no lanes away, as it never comes back.
  auto letsLanesOut = [&](BasicBlock *inside) {
    return isa<ReturnInst>(inside->getTerminator()) ||
           any_of(successors(inside), [&](BasicBlock *next) {
             return position.at(next) <= first ||
                    position.at(next) > position.at(block);
           });
  };
  return any_of(region, letsLanesOut) ? nullptr : region.front();
}

BasicBlock *Shapes::findBlockWithAllLanes(BasicBlock *block) const {
  if (block->isEntryBlock())
    return nullptr;
  const Loop *loop =
      loops.isLoopHeader(block) ? loops.getLoopFor(block) : nullptr;
  ArrayRef<BasicBlock *> region =
      loop ? loop->getBlocks() : getRegionBefore(block);
  if (any_of(region, [&](BasicBlock *inside) { return diverges(inside); }))
    return nullptr;
  return loop ? loop->getLoopPreheader() : region.front();
}

bool Shapes::diverges(const BasicBlock *block) const {
  auto *branch = dyn_cast<BranchInst>(block->getTerminator());
  return branch && branch->isConditional() &&
         !get(branch->getCondition()).isUniform();
}

bool Shapes::staysTogether(const Loop *loop) const {
  return loop->getExitingBlock() == loop->getLoopLatch() &&
         !diverges(loop->getLoopLatch());
}

Shape Shapes::evaluate(PHINode &phi) const {
  // At a header, the lanes that are still in the loop all came the same way.
  if (!loops.isLoopHeader(phi.getParent()) &&
      any_of(getRegionBefore(phi.getParent()),
             [&](BasicBlock *block) { return diverges(block); }))
    return varying;
  std::optional<Shape> common;
  for (Value *incoming : phi.incoming_values()) {
    if (isa<Instruction>(incoming) && !shapes.contains(incoming))
      continue;
    common = join(common.value_or(get(incoming)), get(incoming));
  }
  return common.value_or(varying);
}

static Shape addScaled(Shape sum, Shape term, int64_t factor) {
  int64_t product = 0;
  int64_t total = 0;
  if (!sum.stride || !term.stride)
    return join(join(sum, term), affine);
  if (MulOverflow(*term.stride, factor, product) ||
      AddOverflow(*sum.stride, product, total))
    return varying;
  return {total};
}

Shape Shapes::evaluate(Instruction &instruction) const {
  using namespace PatternMatch;
  const DataLayout &layout = item.getDataLayout();
  if (auto *local = dyn_cast<AllocaInst>(&instruction)) {
    uint64_t size =
        local->getAllocationSize(layout).value_or(TypeSize::getZero());
    return {static_cast<int64_t>(
        alignTo(std::max<uint64_t>(size, 1), local->getAlign()))};
  }
  if (isBarrier(instruction))
    return uniform;
  if (isa<CallInst, AtomicRMWInst>(instruction) &&
      instruction.mayHaveSideEffects())
    return varying;
  if (all_of(instruction.operands(),
             [&](Value *operand) { return get(operand).isUniform(); }))
    return uniform;

  if (auto *address = dyn_cast<GetElementPtrInst>(&instruction)) {
    SmallMapVector<Value *, APInt, 4> scales;
    APInt offset(64, 0);
    if (!address->collectOffset(layout, 64, scales, offset))
      return varying;
    Shape shape = get(address->getPointerOperand());
    for (const auto &[index, scale] : scales)
      shape = addScaled(shape, get(index), scale.getSExtValue());
    return shape;
  }
  if (auto *choice = dyn_cast<SelectInst>(&instruction);
      choice && get(choice->getCondition()).isUniform())
    return join(get(choice->getTrueValue()), get(choice->getFalseValue()));
  // A narrower integer could wrap round between two lanes.
  if (!instruction.getType()->isIntegerTy(64))
    return varying;
  Value *a = nullptr;
  Value *b = nullptr;
  const APInt *constant = nullptr;
  if (match(&instruction, m_Add(m_Value(a), m_Value(b))))
    return addScaled(get(a), get(b), 1);
  if (match(&instruction, m_Sub(m_Value(a), m_Value(b))))
    return addScaled(get(a), get(b), -1);
  if (match(&instruction, m_Mul(m_Value(a), m_APInt(constant))))
    return addScaled(uniform, get(a), constant->getSExtValue());
  if (match(&instruction, m_Shl(m_Value(a), m_APInt(constant))) &&
      constant->ult(32))
    return addScaled(uniform, get(a), int64_t{1} << constant->getZExtValue());
  if (match(&instruction, m_Mul(m_Value(a), m_Value(b))) &&
      (get(a).isUniform() || get(b).isUniform()))
    return join(join(get(a), get(b)), affine);
  return varying;
}

} // namespace gpurw
