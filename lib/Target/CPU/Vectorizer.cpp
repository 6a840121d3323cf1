//===- Vectorizer.cpp - Runs many work-items in step ----------------------===//
//
// LLVM's loop vectoriser gives up on a kernel with an inner loop, so this does
// what a GPU does. The blocks run one after another, each under a mask of the
// lanes that reached it, and a loop repeats while any lane wants it to. A
// branch adds lanes to its target's mask, and blends its values into the
// target's phis. Masks and phis live in stack slots, which LLVM turns back into
// registers. A branch that all lanes take alike leaves the mask alone and sets
// a flag, which LLVM turns back into a branch.
//
//===----------------------------------------------------------------------===//

#include "Vectorizer.h"
#include "Widener.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace gpurw {

/// A block longer than this is worth a test for whether any lane needs it.
static constexpr size_t longestUntestedBlock = 24;

namespace {

/// The lanes of `mask` if the flag is set, and otherwise none.
struct Lanes {
  Value *mask = nullptr;
  Value *isRunning = nullptr;
};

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
  Lanes readGathered(BasicBlock *block);
  Lanes takeLanes(BasicBlock *block);
  bool isRare(BasicBlock *block) const;
  void emitInstructions(BasicBlock *block, Lanes lanes);
  void emitBranch(BranchInst &branch, Lanes lanes);
  void emitEdge(BasicBlock *from, BasicBlock *to, Lanes lanes);
  void emitRepeat(const Loop *loop, Value *repeats);
  BasicBlock *addBlock() {
    return BasicBlock::Create(result.getContext(), "", &result);
  }
  Value *isAny(Lanes lanes) {
    return lanes.mask == result.getArg(3)
               ? lanes.isRunning
               : builder.CreateAnd(lanes.isRunning,
                                   builder.CreateOrReduce(lanes.mask));
  }
  Value *toMask(Lanes lanes) {
    return builder.CreateSelect(lanes.isRunning, lanes.mask,
                                Constant::getNullValue(maskType));
  }

  const Shapes &shapes;
  const LoopInfo &loops;
  Function &result;
  IRBuilder<> builder;
  Widener widener;
  Type *maskType;
  /// The mask or the flag that is gathering for a block, or the value for a
  /// phi.
  DenseMap<Value *, AllocaInst *> slots;
  DenseMap<BasicBlock *, Lanes> lanesOf;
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
    Type *type =
        shapes.findBlockWithAllLanes(block) ? builder.getInt1Ty() : maskType;
    slots[block] = builder.CreateAlloca(type);
    builder.CreateStore(Constant::getNullValue(type), slots[block]);
    for (PHINode &phi : block->phis())
      slots[&phi] = builder.CreateAlloca(widener.getType(&phi));
  }
}

Lanes Vectorizer::readGathered(BasicBlock *block) {
  AllocaInst *slot = slots[block];
  Value *gathered = builder.CreateLoad(slot->getAllocatedType(), slot);
  if (BasicBlock *source = shapes.findBlockWithAllLanes(block))
    return {lanesOf[source].mask, gathered};
  return {gathered, builder.getTrue()};
}

Lanes Vectorizer::takeLanes(BasicBlock *block) {
  if (block->isEntryBlock())
    return {result.getArg(3), builder.getTrue()};
  if (BasicBlock *same = shapes.findBlockWithSameLanes(block))
    return lanesOf[same];
  const Loop *loop = loops.getLoopFor(block);
  if (loops.isLoopHeader(block) && shapes.staysTogether(loop))
    return lanesOf[loop->getLoopPreheader()];
  Lanes lanes = readGathered(block);
  builder.CreateStore(Constant::getNullValue(slots[block]->getAllocatedType()),
                      slots[block]);
  return lanes;
}

void Vectorizer::emitBlock(BasicBlock *block) {
  if (loops.isLoopHeader(block)) {
    BasicBlock *start = loopStarts[loops.getLoopFor(block)] = addBlock();
    builder.CreateBr(start);
    builder.SetInsertPoint(start);
  }
  Lanes lanes = takeLanes(block);
  lanesOf[block] = lanes;
  for (PHINode &phi : block->phis()) {
    AllocaInst *slot = slots[&phi];
    widener.set(&phi, builder.CreateLoad(slot->getAllocatedType(), slot));
    // Or the value would be carried round an enclosing loop for nothing.
    builder.CreateStore(PoisonValue::get(slot->getAllocatedType()), slot);
  }
  emitInstructions(block, lanes);
  if (auto *branch = dyn_cast<BranchInst>(block->getTerminator()))
    emitBranch(*branch, lanes);
}

/// Whether all lanes are known to skip `block` together most of the time.
bool Vectorizer::isRare(BasicBlock *block) const {
  BasicBlock *fork = block->getSinglePredecessor();
  SmallVector<uint32_t> weights;
  return fork && shapes.findBlockWithAllLanes(block) &&
         extractBranchWeights(*fork->getTerminator(), weights) &&
         weights[GetSuccessorNumber(fork, block)] < *max_element(weights);
}

void Vectorizer::emitInstructions(BasicBlock *block, Lanes lanes) {
  auto body = make_filter_range(*block, [](Instruction &instruction) {
    return !isa<PHINode, AllocaInst>(instruction) &&
           !instruction.isTerminator();
  });
  bool needsTest = (lanes.mask != result.getArg(3) ||
                    lanes.isRunning != builder.getTrue()) &&
                   (block->size() > longestUntestedBlock || isRare(block) ||
                    !all_of(body, [&](Instruction &instruction) {
                      return widener.isSafeWithoutLanes(instruction);
                    }));
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *after = nullptr;
  if (needsTest) {
    BasicBlock *inside = addBlock();
    after = addBlock();
    builder.CreateCondBr(isAny(lanes), inside, after);
    builder.SetInsertPoint(inside);
  }
  for (Instruction &instruction : body)
    widener.emit(instruction, lanes.mask);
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

void Vectorizer::emitBranch(BranchInst &branch, Lanes lanes) {
  BasicBlock *block = branch.getParent();
  const Loop *loop = loops.getLoopFor(block);
  bool isLatch = loop && loop->getLoopLatch() == block;
  if (isLatch && shapes.staysTogether(loop)) {
    bool repeatsIfTrue = branch.getSuccessor(0) == loop->getHeader();
    Value *condition = widener.get(branch.getCondition());
    emitEdge(block, loop->getHeader(), lanes);
    emitRepeat(loop,
               builder.CreateLogicalAnd(
                   isAny(lanes),
                   repeatsIfTrue ? condition : builder.CreateNot(condition)));
    emitEdge(block, branch.getSuccessor(repeatsIfTrue ? 1 : 0), lanes);
    return;
  }
  if (branch.isUnconditional()) {
    emitEdge(block, branch.getSuccessor(0), lanes);
  } else {
    // An inactive lane's condition may be poison.
    Value *condition = builder.CreateFreeze(widener.get(branch.getCondition()));
    for (unsigned way : {0, 1}) {
      Lanes taking = lanes;
      Value *&part =
          condition->getType()->isVectorTy() ? taking.mask : taking.isRunning;
      part = builder.CreateAnd(part, way == 0 ? condition
                                              : builder.CreateNot(condition));
      emitEdge(block, branch.getSuccessor(way), taking);
    }
  }
  if (isLatch)
    emitRepeat(loop, isAny(readGathered(loop->getHeader())));
}

void Vectorizer::emitEdge(BasicBlock *from, BasicBlock *to, Lanes lanes) {
  AllocaInst *gathered = slots[to];
  bool isWhole = gathered->getAllocatedType() != maskType;
  Value *arriving = isWhole ? lanes.isRunning : toMask(lanes);
  builder.CreateStore(
      builder.CreateOr(builder.CreateLoad(arriving->getType(), gathered),
                       arriving),
      gathered);
  for (PHINode &phi : to->phis()) {
    AllocaInst *slot = slots[&phi];
    Value *value = widener.getLike(phi.getIncomingValueForBlock(from), &phi);
    // A header is entered by one edge at a time, and lanes that have left its
    // loop took their values with them.
    if (!loops.isLoopHeader(to))
      value = builder.CreateSelect(
          arriving, value, builder.CreateLoad(slot->getAllocatedType(), slot));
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
