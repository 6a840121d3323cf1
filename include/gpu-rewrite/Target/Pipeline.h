//===- Pipeline.h - LLVM's passes by name -----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_TARGET_PIPELINE_H
#define GPU_REWRITE_TARGET_PIPELINE_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace gpurw {

/// Runs a pipeline in the notation of LLVM's `opt`, for the module's target.
llvm::Error runPipeline(llvm::Module &module, llvm::StringRef pipeline);

} // namespace gpurw

#endif // GPU_REWRITE_TARGET_PIPELINE_H
