//===- NvccFlags.h - From nvcc's command line to Clang's --------*- C++ -*-===//

#ifndef GPU_REWRITE_FRONTEND_NVCCFLAGS_H
#define GPU_REWRITE_FRONTEND_NVCCFLAGS_H

#include "gpu-rewrite/Frontend/NvccArguments.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace gpurw {

/// What an nvcc command line says about its sources, in Clang's spelling.
/// Paths stay as they were written.
struct NvccCommand {
  std::vector<std::string> inputs;
  /// What `-x` gives every input; empty if their extensions decide.
  std::string language;
  /// For the host compiler, unfiltered. nvcc puts these ahead of `flags`.
  std::vector<std::string> hostFlags;
  std::vector<std::string> flags;
  /// Those that only apply to CUDA sources.
  std::vector<std::string> cudaFlags;
  /// The virtual architectures, since they decide `__CUDA_ARCH__`:
  /// `arch=compute_80,code=sm_86` gives `sm_80`. There may be repeats.
  std::vector<std::string> archs;
};

/// Reads the words after `nvcc`, for a run in `directory`.
llvm::Expected<NvccCommand> readNvccCommand(llvm::ArrayRef<std::string> words,
                                            llvm::StringRef directory);

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_NVCCFLAGS_H
