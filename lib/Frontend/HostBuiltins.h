//===- HostBuiltins.h - Turns host-only intrinsics into calls ---*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_HOSTBUILTINS_H
#define GPU_REWRITE_LIB_FRONTEND_HOSTBUILTINS_H

namespace llvm {
class Function;
} // namespace llvm

namespace gpurw {

/// Clang emits some math functions with several results, or with integers, as
/// intrinsics that NVPTX cannot lower, such as `llvm.modf`. This makes them
/// calls of their C names, which libm and libdevice both have.
void replaceHostBuiltins(llvm::Function &function);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_HOSTBUILTINS_H
