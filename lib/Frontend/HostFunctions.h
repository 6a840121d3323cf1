//===- HostFunctions.h - Compiles host functions for a device ---*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_HOSTFUNCTIONS_H
#define GPU_REWRITE_LIB_FRONTEND_HOSTFUNCTIONS_H

#include "gpu-rewrite/Plan/Facts.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Module.h"

namespace clang {
class ASTContext;
class CodeGenerator;
class CompilerInstance;
class FunctionDecl;
} // namespace clang

namespace gpurw {

/// Whether CUDA gives `function` to the host alone.
bool isHostOnly(const clang::FunctionDecl &function);

/// Visits the functions of all namespaces and classes, with their
/// instantiations.
void forEachFunction(clang::ASTContext &context,
                     llvm::function_ref<void(clang::FunctionDecl &)> visit);

/// While `generate` runs, the device's code generator emits each host function
/// that device code needs.
void withHostFunctions(clang::CompilerInstance &compiler,
                       llvm::function_ref<void()> generate);

/// Clang holds back an error for each `throw` in a function of both sides,
/// until the device needs it. This drops those.
void allowThrows(clang::CompilerInstance &compiler);

/// Puts a call of `longDoubleBitsMarker` into each function that uses a union's
/// `long double`, and so knows a layout that devices do not have.
void markLongDoubleUnions(llvm::Module &module,
                          clang::CodeGenerator &generator);

/// Gives what belongs to the host `hostAttribute`, and keeps it to the module.
void markHostCode(llvm::Module &device, clang::CodeGenerator &generator);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_HOSTFUNCTIONS_H
