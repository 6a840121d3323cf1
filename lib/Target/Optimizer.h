//===- Optimizer.h - LLVM's passes, set up for a target ---------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TARGET_OPTIMIZER_H
#define GPU_REWRITE_LIB_TARGET_OPTIMIZER_H

#include "gpu-rewrite/Target/Pipeline.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace gpurw {

class Optimizer {
public:
  Optimizer(const llvm::Triple &triple, llvm::StringRef cpu,
            llvm::StringRef features);

  /// Runs a pipeline in the notation of LLVM's `opt`.
  llvm::Error run(llvm::Module &module, llvm::StringRef pipeline,
                  bool vectorizes) const;

  llvm::TargetMachine &getMachine() const { return *machine; }

private:
  std::unique_ptr<llvm::TargetMachine> machine;
};

bool isBarrier(const llvm::Instruction &instruction);

/// Stops the optimiser from giving the items of a group different copies of a
/// barrier.
void keepBarriersTogether(llvm::Module &module);

/// Builds `for (i = begin; i < end; i += step) body(i)`, and leaves `builder`
/// after the loop. Returns the `i` that ended it.
llvm::Value *buildLoop(llvm::IRBuilderBase &builder, llvm::Value *begin,
                       llvm::Value *end, llvm::Value *step,
                       llvm::function_ref<void(llvm::Value *)> body);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TARGET_OPTIMIZER_H
