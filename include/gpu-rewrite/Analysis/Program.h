//===- Program.h - The code that a plan covers ------------------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_PROGRAM_H
#define GPU_REWRITE_ANALYSIS_PROGRAM_H

#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Dominance.h"

namespace gpurw {

/// The kernels of a module and the clones in their contexts, with their calls
/// and control flow.
class Program {
public:
  using Function = mlir::LLVM::LLVMFuncOp;

  explicit Program(mlir::ModuleOp module);

  mlir::ModuleOp getModule() const { return module; }
  llvm::ArrayRef<Function> getFunctions() const { return functions; }

  llvm::ArrayRef<Function> getKernels() const {
    return getFunctions().take_front(kernelCount);
  }
  /// The kernel in whose context `block` lies.
  Function getKernel(mlir::Block *block) const {
    return getDetails(block->getParentOp()).kernel;
  }
  /// The reachable blocks of `function`, in reverse post-order.
  llvm::ArrayRef<mlir::Block *> getBlocks(Function function) const;

  /// Visits the operations of all reachable blocks, definitions first.
  void
  forEachOperation(llvm::function_ref<void(mlir::Operation *)> visit) const;

  /// The clone that `op` calls, if it calls one.
  Function getCallee(mlir::Operation *op) const { return callees.lookup(op); }

  /// All calls of a clone. A kernel has none.
  llvm::ArrayRef<mlir::LLVM::CallOp> getCalls(Function function) const;

  llvm::ArrayRef<mlir::LLVM::ReturnOp> getReturns(Function function) const;

  /// Calls `visit` with all that flows into a block argument or a clone's
  /// parameter, and returns false for a kernel's parameter.
  bool forEachSource(mlir::BlockArgument argument,
                     llvm::function_ref<void(mlir::Value)> visit) const;

  mlir::CFGLoop *getLoop(mlir::Block *block) const;
  bool dominates(mlir::Block *a, mlir::Block *b) const {
    return dominance.dominates(a, b);
  }
  mlir::Block *getImmediateDominator(mlir::Block *block) const;

  struct BlockNumbers {
    unsigned first = 0;
    unsigned last = 0;
  };
  /// The reachable blocks are numbered from 1 so that those that `block`
  /// dominates form a range, which begins with its own number.
  BlockNumbers getDominated(mlir::Block *block) const {
    return dominated.lookup(block);
  }

  /// The loops around `block`, and around the calls that lead to it.
  unsigned getLoopDepth(mlir::Block *block) const;
  /// How often a thread runs `block`, taking each loop to run eight times.
  int64_t getFrequency(mlir::Block *block) const;

private:
  struct Details {
    llvm::SmallVector<mlir::Block *> blocks;
    llvm::SmallVector<mlir::LLVM::CallOp> calls;
    llvm::SmallVector<mlir::LLVM::ReturnOp, 1> returns;
    std::unique_ptr<mlir::CFGLoopInfo> loops;
    unsigned callDepth = 0;
    Function kernel;
  };

  void numberBlocks(Function function);
  const Details &getDetails(mlir::Operation *function) const {
    return details.find(function)->second;
  }

  mlir::ModuleOp module;
  mlir::DominanceInfo dominance;
  llvm::SmallVector<Function> functions;
  size_t kernelCount = 0;
  llvm::DenseMap<mlir::Operation *, Details> details;
  llvm::DenseMap<mlir::Operation *, Function> callees;
  llvm::DenseMap<mlir::Block *, BlockNumbers> dominated;
};

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_PROGRAM_H
