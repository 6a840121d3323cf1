//===- Paths.cpp - Paths as stored files spell them -----------------------===//

#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include "llvm/ADT/StringExtras.h"
#include <filesystem>

using namespace llvm;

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

std::string getRealPath(llvm::StringRef path) {
  llvm::SmallString<128> real;
  return llvm::sys::fs::real_path(path, real) ? getAbsolutePath(path)
                                              : std::string(real);
}

bool isWithin(llvm::StringRef folder, llvm::StringRef path) {
  return path.consume_front(folder.rtrim('/')) &&
         (path.empty() || path.starts_with("/"));
}

std::string quoteForShell(StringRef word) {
  if (!word.empty() && all_of(word, [](char c) {
        return isAlnum(c) || StringRef("_-+=,./:@").contains(c);
      }))
    return word.str();
  return "'" + join(split(word, '\''), "'\\''") + "'";
}

} // namespace gpurw
