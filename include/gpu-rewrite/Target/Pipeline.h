//===- Pipeline.h - LLVM's passes by name -----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_TARGET_PIPELINE_H
#define GPU_REWRITE_TARGET_PIPELINE_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace gpurw {

/// Call this ahead of any thread that runs Clang, which crashes on a target
/// that is half registered.
void initializeTargets();

/// Runs a pipeline in the notation of LLVM's `opt`, for the module's target.
llvm::Error runPipeline(llvm::Module &module, llvm::StringRef pipeline);

/// Links in from the bitcode file `path` the functions that `module` calls,
/// with internal linkage. `prepare` sees the library first.
llvm::Error linkLibrary(llvm::Module &module, llvm::StringRef path,
                        llvm::function_ref<void(llvm::Module &)> prepare);

} // namespace gpurw

#endif // GPU_REWRITE_TARGET_PIPELINE_H
