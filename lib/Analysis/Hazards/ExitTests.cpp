//===- ExitTests.cpp - What decides whether a loop goes on ----------------===//

#include "ExitTests.h"
#include "gpu-rewrite/Analysis/Primitives.h"

using namespace mlir;

namespace gpurw {

static bool mayBeSameFlag(LLVM::LoadOp load, LLVM::StoreOp store) {
  if (load.getType() != store.getValue().getType())
    return false;
  Value a = getBasePointer(load.getAddr());
  Value b = getBasePointer(store.getAddr());
  auto globalA = a.getDefiningOp<LLVM::AddressOfOp>();
  auto globalB = b.getDefiningOp<LLVM::AddressOfOp>();
  if (globalA && globalB)
    return globalA.getGlobalName() == globalB.getGlobalName();
  // A local flag may be set through a reference parameter.
  return a == b ||
         (a.getDefiningOp<LLVM::AllocaOp>() && isa<BlockArgument>(b) &&
          load->getParentOp() != store->getParentOp());
}

ExitTests::ExitTests(const Program &program, const MemoryObjects &objects)
    : program(program) {
  // Callers come first, so a function called from a later one may recur.
  DenseSet<Operation *> earlier;
  for (Program::Function function : program.getFunctions()) {
    bool mayRecur =
        llvm::any_of(program.getCalls(function), [&](LLVM::CallOp call) {
          return !earlier.contains(call->getParentOp());
        });
    earlier.insert(function);
    for (Block *block : program.getBlocks(function)) {
      CFGLoop *loop = program.getLoop(block);
      if (mayRecur || (loop && loop->isLoopExiting(block)))
        addConditionOf(block);
      for (auto store : block->getOps<LLVM::StoreOp>())
        if (store.getValue().getType().isInteger())
          stores.push_back(store);
    }
  }
  // A flag or a count that the host reads.
  program.forEachOperation([&](Operation *op) {
    auto [pointer, value] = getWrite(op);
    const MemoryObject *object = pointer ? objects.get(pointer) : nullptr;
    if (object && object->testedAt && value.getType().isInteger()) {
      add(value);
      addChoicesLeadingTo(op->getBlock());
    }
  });
  while (!work.empty())
    addSources(work.pop_back_val());
}

void ExitTests::add(Value value) {
  if (value.getType().isIntOrIndex() && visited.insert(value).second)
    work.push_back(value);
}

void ExitTests::addConditionOf(Block *block) {
  if (isa<LLVM::CondBrOp, LLVM::SwitchOp>(block->getTerminator()))
    add(block->getTerminator()->getOperand(0));
}

/// Adds the conditions that choose between the ways into `block`.
void ExitTests::addChoicesLeadingTo(Block *block) {
  Block *top = program.getImmediateDominator(block);
  SmallPtrSet<Block *, 8> seen{block};
  SmallVector<Block *> pending{block};
  while (!pending.empty()) {
    for (Block *before : pending.pop_back_val()->getPredecessors()) {
      if (program.dominates(block, before) || !seen.insert(before).second)
        continue;
      addConditionOf(before);
      if (before != top)
        pending.push_back(before);
    }
  }
}

void ExitTests::addSources(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    program.forEachSource(argument, [&](Value from) { add(from); });
    addChoicesLeadingTo(argument.getOwner());
    return;
  }
  Operation *op = value.getDefiningOp();
  if (Program::Function callee = program.getCallee(op)) {
    for (LLVM::ReturnOp exit : program.getReturns(callee))
      add(exit.getArg());
  } else if (auto load = dyn_cast<LLVM::LoadOp>(op)) {
    for (LLVM::StoreOp store : stores) {
      if (mayBeSameFlag(load, store)) {
        add(store.getValue());
        addChoicesLeadingTo(store->getBlock());
      }
    }
  } else {
    for (Value operand : op->getOperands())
      add(operand);
  }
}

} // namespace gpurw
