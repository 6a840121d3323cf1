//===- Program.cpp - The code that a plan covers --------------------------===//

#include "gpu-rewrite/Analysis/Program.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;

namespace gpurw {

static constexpr unsigned deepestWeightedLoop = 5;

Program::Program(ModuleOp module) : module(module), dominance(module) {
  SymbolTable symbols(module);
  for (auto function : module.getOps<Function>()) {
    if (function->hasAttr(kernelAttribute) && !function.isExternal()) {
      functions.push_back(function);
      details[function].kernel = function;
    }
  }
  kernelCount = functions.size();
  // The list grows as clones are met, so that callers come before callees.
  size_t next = 0;
  while (next < functions.size()) {
    Function function = functions[next++];
    Region &body = function.getBody();
    if (!body.hasOneBlock())
      details[function].loops =
          std::make_unique<CFGLoopInfo>(dominance.getDomTree(&body));
    for (Block *block :
         llvm::ReversePostOrderTraversal<Block *>(&body.front())) {
      details[function].blocks.push_back(block);
      if (auto exit = dyn_cast<LLVM::ReturnOp>(block->getTerminator()))
        details[function].returns.push_back(exit);
      for (auto call : block->getOps<LLVM::CallOp>()) {
        auto callee = symbols.lookup<Function>(getCalleeName(call));
        if (!callee || !callee->hasAttr(contextAttribute))
          continue;
        unsigned depth = getLoopDepth(block);
        Function kernel = getKernel(block);
        auto [entry, isNew] = details.try_emplace(callee);
        entry->second.kernel = kernel;
        entry->second.calls.push_back(call);
        entry->second.callDepth = std::max(entry->second.callDepth, depth);
        callees[call] = callee;
        if (isNew)
          functions.push_back(callee);
      }
    }
    numberBlocks(function);
  }
}

void Program::numberBlocks(Function function) {
  DenseMap<Block *, unsigned> sizes;
  for (Block *block : llvm::reverse(getBlocks(function))) {
    unsigned size = ++sizes[block];
    sizes[getImmediateDominator(block)] += size;
  }
  DenseMap<Block *, unsigned> nextBelow{{nullptr, dominated.size() + 1}};
  for (Block *block : getBlocks(function)) {
    unsigned &next = nextBelow[getImmediateDominator(block)];
    unsigned first = std::exchange(next, next + sizes[block]);
    dominated[block] = {first, next - 1};
    nextBelow[block] = first + 1;
  }
}

ArrayRef<Block *> Program::getBlocks(Function function) const {
  return getDetails(function).blocks;
}

void Program::forEachOperation(function_ref<void(Operation *)> visit) const {
  for (Function function : functions)
    for (Block *block : getBlocks(function))
      for (Operation &op : llvm::make_early_inc_range(*block))
        visit(&op);
}

ArrayRef<LLVM::CallOp> Program::getCalls(Function function) const {
  return getDetails(function).calls;
}

ArrayRef<LLVM::ReturnOp> Program::getReturns(Function function) const {
  return getDetails(function).returns;
}

bool Program::forEachSource(BlockArgument argument,
                            function_ref<void(Value)> visit) const {
  Block *block = argument.getOwner();
  if (!block->isEntryBlock()) {
    forEachIncoming(argument,
                    [&](Value value, Operation *, unsigned) { visit(value); });
    return true;
  }
  ArrayRef<LLVM::CallOp> calls = getDetails(block->getParentOp()).calls;
  for (LLVM::CallOp call : calls)
    visit(call.getArgOperands()[argument.getArgNumber()]);
  return !calls.empty();
}

CFGLoop *Program::getLoop(Block *block) const {
  const Details &function = getDetails(block->getParentOp());
  return function.loops ? function.loops->getLoopFor(block) : nullptr;
}

Block *Program::getImmediateDominator(Block *block) const {
  if (block->isEntryBlock())
    return nullptr;
  DominanceInfoNode *node =
      dominance.getDomTree(block->getParent()).getNode(block);
  return node ? node->getIDom()->getBlock() : nullptr;
}

unsigned Program::getLoopDepth(Block *block) const {
  CFGLoop *loop = getLoop(block);
  return getDetails(block->getParentOp()).callDepth +
         (loop ? loop->getLoopDepth() : 0);
}

int64_t Program::getFrequency(Block *block) const {
  auto calls =
      static_cast<int64_t>(getDetails(block->getParentOp()).calls.size());
  return std::clamp<int64_t>(calls, 1, 8)
         << (3 * std::min(getLoopDepth(block), deepestWeightedLoop));
}

} // namespace gpurw
