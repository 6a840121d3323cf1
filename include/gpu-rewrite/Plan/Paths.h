//===- Paths.h - Paths as stored files spell them ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_PATHS_H
#define GPU_REWRITE_PLAN_PATHS_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace gpurw {

/// Without dots. Symbolic links stay as they are.
std::string getAbsolutePath(llvm::StringRef path);

/// The way from `folder` to `path`, which may begin with `..`.
std::string getPathFrom(llvm::StringRef folder, llvm::StringRef path);

/// Absolute, with symbolic links resolved as far as the path exists.
std::string getRealPath(llvm::StringRef path);

/// Whether `path` is `folder` or lies in it. Both are absolute.
bool isWithin(llvm::StringRef folder, llvm::StringRef path);

std::string quoteForShell(llvm::StringRef word);

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_PATHS_H
