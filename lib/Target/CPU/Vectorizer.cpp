//===- Vectorizer.cpp - Runs many work-items in step ----------------------===//
//
// LLVM's loop vectoriser gives up on a kernel with an inner loop, so this does
// what a GPU does. The blocks run one after another, each under a mask of the
// lanes that reached it, and a loop repeats while any lane wants it to. A
// branch adds lanes to its target's mask, and blends its values into the
// target's phis. Masks and phis live in stack slots, which LLVM turns back into
// registers.
//
//===----------------------------------------------------------------------===//

#include "Vectorizer.h"
#include "Widener.h"

using namespace llvm;

namespace gpurw {

/// A block longer than this is worth a test for whether any lane needs it.
static constexpr size_t longestUntestedBlock = 24;

namespace {

class Vectorizer {
public:
  Vectorizer(const Shapes &shapes, unsigned lanes, Function &result)
      : shapes(shapes), loops(shapes.getLoops()), result(result),
        builder(BasicBlock::Create(result.getContext(), "", &result)),
        widener(shapes, lanes, builder), maskType(result.getArg(3)->getType()) {
  }

  void run(Function &item);

private:
  void createSlots();
  void emitBlock(BasicBlock *block);
  Value *takeMask(BasicBlock *block);
  void emitInstructions(BasicBlock *block, Value *mask);
  void emitBranch(BranchInst &branch, Value *mask);
  void emitEdge(BasicBlock *from, BasicBlock *to, Value *mask);
  void emitRepeat(const Loop *loop, Value *repeats);
  BasicBlock *addBlock() {
    return BasicBlock::Create(result.getContext(), "", &result);
  }
  Value *isAny(Value *mask) { return builder.CreateOrReduce(mask); }

  const Shapes &shapes;
  const LoopInfo &loops;
  Function &result;
  IRBuilder<> builder;
  Widener widener;
  Type *maskType;
  /// The mask that is gathering for a block, or the value for a phi.
  DenseMap<Value *, AllocaInst *> slots;
  DenseMap<BasicBlock *, Value *> masks;
  DenseMap<const Loop *, BasicBlock *> loopStarts;
};

} // namespace

void Vectorizer::run(Function &item) {
  for (Argument &parameter : item.args())
    widener.set(&parameter, result.getArg(parameter.getArgNo()));
  createSlots();
  for (Instruction &local : item.getEntryBlock())
    if (isa<AllocaInst>(local))
      widener.emit(local, result.getArg(3));
  for (BasicBlock *block : shapes.getOrder())
    emitBlock(block);
  builder.CreateRetVoid();
}

void Vectorizer::createSlots() {
  for (BasicBlock *block : shapes.getOrder()) {
    slots[block] = builder.CreateAlloca(maskType);
    builder.CreateStore(Constant::getNullValue(maskType), slots[block]);
    for (PHINode &phi : block->phis())
      slots[&phi] = builder.CreateAlloca(widener.getType(&phi));
  }
}

Value *Vectorizer::takeMask(BasicBlock *block) {
  if (block->isEntryBlock())
    return result.getArg(3);
  if (BasicBlock *same = shapes.findBlockWithSameLanes(block))
    return masks[same];
  const Loop *loop = loops.getLoopFor(block);
  if (loops.isLoopHeader(block) && shapes.staysTogether(loop))
    return masks[loop->getLoopPreheader()];
  Value *mask = builder.CreateLoad(maskType, slots[block]);
  builder.CreateStore(Constant::getNullValue(maskType), slots[block]);
  return mask;
}

void Vectorizer::emitBlock(BasicBlock *block) {
  if (loops.isLoopHeader(block)) {
    BasicBlock *start = loopStarts[loops.getLoopFor(block)] = addBlock();
    builder.CreateBr(start);
    builder.SetInsertPoint(start);
  }
  Value *mask = masks[block] = takeMask(block);
  for (PHINode &phi : block->phis()) {
    AllocaInst *slot = slots[&phi];
    widener.set(&phi, builder.CreateLoad(slot->getAllocatedType(), slot));
    // Or the value would be carried round an enclosing loop for nothing.
    builder.CreateStore(PoisonValue::get(slot->getAllocatedType()), slot);
  }
  emitInstructions(block, mask);
  if (auto *branch = dyn_cast<BranchInst>(block->getTerminator()))
    emitBranch(*branch, mask);
}

void Vectorizer::emitInstructions(BasicBlock *block, Value *mask) {
  auto body = make_filter_range(*block, [](Instruction &instruction) {
    return !isa<PHINode, AllocaInst>(instruction) &&
           !instruction.isTerminator();
  });
  bool needsTest = mask != result.getArg(3) &&
                   (block->size() > longestUntestedBlock ||
                    !all_of(body, [&](Instruction &instruction) {
                      return widener.isSafeWithoutLanes(instruction);
                    }));
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *after = nullptr;
  if (needsTest) {
    BasicBlock *inside = addBlock();
    after = addBlock();
    builder.CreateCondBr(isAny(mask), inside, after);
    builder.SetInsertPoint(inside);
  }
  for (Instruction &instruction : body)
    widener.emit(instruction, mask);
  if (!needsTest)
    return;

  BasicBlock *last = builder.GetInsertBlock();
  builder.CreateBr(after);
  builder.SetInsertPoint(after);
  for (Instruction &instruction : body) {
    if (instruction.use_empty())
      continue;
    PHINode *merged = builder.CreatePHI(widener.getType(&instruction), 2);
    merged->addIncoming(widener.get(&instruction), last);
    merged->addIncoming(PoisonValue::get(merged->getType()), before);
    widener.set(&instruction, merged);
  }
}

void Vectorizer::emitBranch(BranchInst &branch, Value *mask) {
  BasicBlock *block = branch.getParent();
  const Loop *loop = loops.getLoopFor(block);
  bool isLatch = loop && loop->getLoopLatch() == block;
  if (isLatch && shapes.staysTogether(loop)) {
    bool repeatsIfTrue = branch.getSuccessor(0) == loop->getHeader();
    Value *condition = widener.get(branch.getCondition());
    emitEdge(block, loop->getHeader(), mask);
    emitRepeat(loop,
               builder.CreateLogicalAnd(
                   isAny(mask),
                   repeatsIfTrue ? condition : builder.CreateNot(condition)));
    emitEdge(block, branch.getSuccessor(repeatsIfTrue ? 1 : 0), mask);
    return;
  }
  if (branch.isUnconditional()) {
    emitEdge(block, branch.getSuccessor(0), mask);
  } else {
    // An inactive lane's condition may be poison.
    Value *condition =
        builder.CreateFreeze(widener.getVector(branch.getCondition()));
    emitEdge(block, branch.getSuccessor(0), builder.CreateAnd(mask, condition));
    emitEdge(block, branch.getSuccessor(1),
             builder.CreateAnd(mask, builder.CreateNot(condition)));
  }
  if (isLatch)
    emitRepeat(loop,
               isAny(builder.CreateLoad(maskType, slots[loop->getHeader()])));
}

void Vectorizer::emitEdge(BasicBlock *from, BasicBlock *to, Value *mask) {
  AllocaInst *gathered = slots[to];
  builder.CreateStore(
      builder.CreateOr(builder.CreateLoad(maskType, gathered), mask), gathered);
  for (PHINode &phi : to->phis()) {
    AllocaInst *slot = slots[&phi];
    Value *incoming = phi.getIncomingValueForBlock(from);
    bool isVarying = shapes.get(&phi).isVarying();
    Value *value = widener.getLike(incoming, &phi);
    // A header is entered by one edge at a time, and lanes that have left its
    // loop took their values with them.
    if (!loops.isLoopHeader(to))
      value = builder.CreateSelect(
          isVarying ? mask : isAny(mask), value,
          builder.CreateLoad(slot->getAllocatedType(), slot));
    builder.CreateStore(value, slot);
  }
}

void Vectorizer::emitRepeat(const Loop *loop, Value *repeats) {
  BasicBlock *after = addBlock();
  builder.CreateCondBr(repeats, loopStarts[loop], after);
  builder.SetInsertPoint(after);
}

Function *vectorize(Function &item, const Shapes &shapes, unsigned lanes) {
  SmallVector<Type *> parameters(item.getFunctionType()->params());
  parameters.push_back(
      FixedVectorType::get(Type::getInt1Ty(item.getContext()), lanes));
  auto *type =
      FunctionType::get(item.getReturnType(), parameters, /*isVarArg=*/false);
  Function *result =
      Function::Create(type, GlobalValue::InternalLinkage,
                       item.getName() + ".lanes", item.getParent());
  Vectorizer(shapes, lanes, *result).run(item);
  return result;
}

} // namespace gpurw
