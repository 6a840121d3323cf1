//===- PrecompiledHeaders.h - Spares Clang the system's headers -*- C++ -*-===//
//
// The cache must change nothing but time. Wherever a run that used it might
// differ from a plain one, a plain one follows and takes its place.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_FRONTEND_PRECOMPILEDHEADERS_H
#define GPU_REWRITE_LIB_FRONTEND_PRECOMPILEDHEADERS_H

#include "gpu-rewrite/Frontend/Parse.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace gpurw {

/// Has `invocation` load the headers that come ahead of the user's code, which
/// are precompiled now if the cache lacks them. Returns `files` with their file
/// added, or as they are if there is none. Adds the headers to `inputs`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> usePrecompiledHeaders(
    const ParseJob &job, clang::CompilerInvocation &invocation,
    llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files, InputFiles &inputs);

/// Whether `usePrecompiledHeaders` had some for `invocation`.
bool loadsCachedHeaders(const clang::CompilerInvocation &invocation);

/// Whether `module` uses a function of those headers whose errors Clang held
/// back for its first use, and did not store.
bool usesWithheldErrors(const llvm::Module &module);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_PRECOMPILEDHEADERS_H
