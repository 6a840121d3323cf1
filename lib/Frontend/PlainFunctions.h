//===- PlainFunctions.h - Lets kernels call functions by number -*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_PLAINFUNCTIONS_H
#define GPU_REWRITE_LIB_FRONTEND_PLAINFUNCTIONS_H

#include "llvm/IR/Module.h"

namespace gpurw {

/// Replaces the array library's three markers for plain functions. `host` is
/// not optimised yet.
void numberPlainFunctions(llvm::Module &host);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_PLAINFUNCTIONS_H
