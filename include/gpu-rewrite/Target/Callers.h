//===- Callers.h - The functions that lead to others ------------*- C++ -*-===//

#ifndef GPU_REWRITE_TARGET_CALLERS_H
#define GPU_REWRITE_TARGET_CALLERS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace gpurw {

/// The functions that mention one of `names`, or another function that does.
llvm::SetVector<llvm::Function *>
findCallers(llvm::Module &module, llvm::ArrayRef<llvm::StringRef> names);

} // namespace gpurw

#endif // GPU_REWRITE_TARGET_CALLERS_H
