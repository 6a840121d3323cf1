//===- Paths.cpp - Paths as stored files spell them -----------------------===//

#include "gpu-rewrite/Plan/Paths.h"

#include <filesystem>

namespace gpurw {

std::string getAbsolutePath(llvm::StringRef path) {
  std::error_code ignored;
  return std::filesystem::absolute(path.empty() ? "." : path.str(), ignored)
      .lexically_normal();
}

std::string getPathFrom(llvm::StringRef folder, llvm::StringRef path) {
  return std::filesystem::path(getAbsolutePath(path))
      .lexically_relative(getAbsolutePath(folder));
}

} // namespace gpurw
