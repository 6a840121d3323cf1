//===- WideWork.h - The 64-bit work that is left ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_TARGET_WIDEWORK_H
#define GPU_REWRITE_TARGET_WIDEWORK_H

#include "gpu-rewrite/Plan/Facts.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace gpurw {

struct WideInstruction {
  enum class Kind : uint8_t { Double, Conversion, Integer };

  Kind kind;
  SiteId site = noSite;
  SourcePosition position;
  /// The symbol of a kernel that reaches it.
  std::string kernel;
};

/// Optimises `module`, and lists what the user's code in `kernels` still does
/// in FP64, and its 64-bit products and divisions. Leaves out what a compiler
/// folds, what only `printf` sees, and the insides of the math library.
llvm::Expected<std::vector<WideInstruction>>
findWideWork(llvm::Module &module, llvm::ArrayRef<std::string> kernels,
             const SourceFacts &facts);

} // namespace gpurw

#endif // GPU_REWRITE_TARGET_WIDEWORK_H
