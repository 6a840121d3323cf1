//===- Scope.h - Which files may be edited ----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_SCOPE_H
#define GPU_REWRITE_SOURCE_SCOPE_H

#include "llvm/ADT/StringRef.h"

#include <functional>
#include <string>

namespace gpurw {

/// All paths are absolute, with symbolic links resolved.
struct EditScope {
  /// Says why a file is somebody else's, or nothing if it is the user's.
  std::function<std::string(llvm::StringRef)> findOwner;
  /// If set, the output has room for this file alone.
  std::string onlyFile;

  bool isLibrary(llvm::StringRef path) const {
    return !findOwner(path).empty();
  }

  /// Empty if `path` may be edited.
  std::string findObstacle(llvm::StringRef path) const {
    std::string owner = findOwner(path);
    if (owner.empty() && !onlyFile.empty() && path != onlyFile)
      return "it is in another file, which --diff, -i and --out-dir would edit "
             "too";
    return owner;
  }
};

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_SCOPE_H
