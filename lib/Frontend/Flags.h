//===- Flags.h - The user's compiler flags ----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_FRONTEND_FLAGS_H
#define GPU_REWRITE_FRONTEND_FLAGS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace gpurw {

/// Refuses flags that Clang would take for something else.
llvm::Error checkFlags(llvm::ArrayRef<std::string> flags);

/// Whether `flags` make a compiler use intrinsics for float functions.
bool asksForIntrinsics(llvm::ArrayRef<std::string> flags);

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_FLAGS_H
