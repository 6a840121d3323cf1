//===- HeaderCache.h - Keeps precompiled headers on disk --------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_HEADERCACHE_H
#define GPU_REWRITE_LIB_FRONTEND_HEADERCACHE_H

#include "llvm/Support/VirtualFileSystem.h"

#include <map>

namespace gpurw {

/// What was found at each path that Clang looked at: a file's size and time,
/// or nothing.
using Lookups = std::map<std::string, std::string>;

/// Notes the lookups that pass through it.
class WatchingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &path) override;
  bool exists(const llvm::Twine &path) override { return bool(status(path)); }

  Lookups lookups;

private:
  void note(const llvm::Twine &path,
            const llvm::ErrorOr<llvm::vfs::Status> &found);
};

struct CachedHeaders {
  /// Empty if these headers cannot be precompiled.
  std::unique_ptr<llvm::MemoryBuffer> precompiled;
  Lookups lookups;
  /// The headers themselves.
  std::vector<std::string> inputs;
};

/// A folder that any number of processes share, and that the user may delete.
class HeaderCache {
public:
  /// Nothing if the user wants no cache, or it has no place.
  static std::optional<HeaderCache> open();

  /// Nothing if the entry is missing or damaged, or if one of its lookups would
  /// now find something else.
  std::optional<CachedHeaders> find(llvm::StringRef key) const;
  bool isWritable() const;
  /// A failure costs only time, and is not reported.
  void store(llvm::StringRef key, const CachedHeaders &headers) const;

private:
  explicit HeaderCache(std::string folder) : folder(std::move(folder)) {}
  std::string getPath(llvm::StringRef key) const;

  std::string folder;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_HEADERCACHE_H
