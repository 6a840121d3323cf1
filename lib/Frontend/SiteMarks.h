//===- SiteMarks.h - Carries site ids through LLVM IR -----------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_SITEMARKS_H
#define GPU_REWRITE_LIB_FRONTEND_SITEMARKS_H

#include "gpu-rewrite/Source/Sites.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace gpurw {

/// Gives each instruction at a synthetic location its real one, with the site
/// as the discriminator of its scope, and tags variables and returned values.
void markSites(
    llvm::Module &module, const SiteTable &sites,
    llvm::function_ref<const clang::Decl *(llvm::StringRef)> findDefinition);

/// Replaces the tags, which keep variables in memory, by a bitcast at each read
/// and write. Runs after inlining, so that it sees accesses through references.
void turnTagsIntoMarks(llvm::Function &function);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_SITEMARKS_H
