//===- NvccDialect.h - Source as nvcc reads it ------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_NVCCDIALECT_H
#define GPU_REWRITE_LIB_FRONTEND_NVCCDIALECT_H

#include "gpu-rewrite/Frontend/StandIns.h"
#include "gpu-rewrite/Frontend/Toolchain.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <map>

namespace clang {
class Preprocessor;
} // namespace clang

namespace gpurw {

/// By the real path of a file, where it names the `__shared__` objects that
/// have a constructor.
using SharedObjects = std::map<std::string, std::set<unsigned>>;

/// The real files, as `adaptText` makes them.
class AdaptingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  /// `texts` stand in for the files that they name, under whatever name those
  /// are opened.
  AdaptingFileSystem(SharedObjects sharedObjects,
                     const std::map<std::string, std::string> &texts);

  /// Nothing if the text stays as it is.
  std::optional<std::string> adapt(llvm::StringRef path, llvm::StringRef text);

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &path) override;
  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;

  /// Null if the file holds its own text.
  const std::string *
  findText(const llvm::ErrorOr<llvm::vfs::Status> &file) const;
  llvm::ErrorOr<llvm::vfs::Status>
  resize(llvm::ErrorOr<llvm::vfs::Status> file) const;

  /// What the files that were changed hold, by their real paths.
  std::map<std::string, std::string> originals;

private:
  SharedObjects sharedObjects;
  std::map<llvm::sys::fs::UniqueID, std::string> texts;
};

/// Of what follows `-D`.
llvm::StringRef getMacroName(llvm::StringRef definition);
/// Whether it means nothing to the headers ahead of a CUDA source.
bool isUsersOwnMacro(llvm::StringRef definition);

/// Flags that define the macros by which code knows nvcc and its version.
std::vector<std::string> defineNvccMacros(const CudaToolkit &toolkit);

/// Hides those macros from the files that know of Clang's CUDA, which would
/// take nvcc's extensions for granted. Hides the user's own from the headers
/// that are included ahead of the source.
void confineNvccMacros(clang::Preprocessor &preprocessor);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_NVCCDIALECT_H
