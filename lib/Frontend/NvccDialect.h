//===- NvccDialect.h - Source as nvcc reads it ------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_NVCCDIALECT_H
#define GPU_REWRITE_LIB_FRONTEND_NVCCDIALECT_H

#include "gpu-rewrite/Frontend/Toolchain.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <map>

namespace clang {
class Preprocessor;
} // namespace clang

namespace gpurw {

/// nvcc also takes `<< <` and `>> >` in a launch. Returns `text` with those
/// joined and every other byte in its place, or nothing if it has none.
std::optional<std::string> joinChevrons(llvm::StringRef text);

/// The real files, with their chevrons joined.
class JoiningFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  JoiningFileSystem() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &path) override;

  /// What the files that were changed hold, by their real paths.
  std::map<std::string, std::string> originals;
};

/// Flags that define the macros by which code knows nvcc and its version.
std::vector<std::string> defineNvccMacros(const CudaToolkit &toolkit);

/// Hides those macros from the files that know of Clang's CUDA, which would
/// take nvcc's extensions for granted.
void confineNvccMacros(clang::Preprocessor &preprocessor);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_NVCCDIALECT_H
