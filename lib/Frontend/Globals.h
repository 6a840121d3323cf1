//===- Globals.h - What extraction and its check share ----------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_GLOBALS_H
#define GPU_REWRITE_LIB_FRONTEND_GLOBALS_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/GlobalValue.h"

namespace gpurw {

/// Extraction leaves a call of this where a kernel would have caught something.
inline constexpr llvm::StringLiteral catchMarker = "gpurw.catch";

/// Calls `visit` with each global that the constant `value` mentions and that
/// is not yet in `seen`.
void forEachGlobal(const llvm::Value *value,
                   llvm::SmallPtrSetImpl<const llvm::Value *> &seen,
                   llvm::function_ref<void(const llvm::GlobalValue *)> visit);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_GLOBALS_H
