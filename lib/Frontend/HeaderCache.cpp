//===- HeaderCache.cpp - Keeps precompiled headers on disk ----------------===//
//
// An entry is one file, which is renamed into place: Clang's bytes, a manifest
// in JSON, and a trailer. Its key names the gpu-rewrite that wrote it, so no
// other version ever reads it.
//
//===----------------------------------------------------------------------===//

#include "HeaderCache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace gpurw {

namespace {

struct Trailer {
  support::ulittle64_t precompiledSize;
  support::ulittle64_t precompiledHash;
  support::ulittle64_t manifestHash;
};

/// The start of another buffer.
class BufferFront : public MemoryBuffer {
public:
  BufferFront(std::unique_ptr<MemoryBuffer> owned, size_t size)
      : whole(std::move(owned)) {
    init(whole->getBufferStart(), whole->getBufferStart() + size,
         /*RequiresNullTerminator=*/false);
  }
  BufferKind getBufferKind() const override { return whole->getBufferKind(); }

private:
  std::unique_ptr<MemoryBuffer> whole;
};

} // namespace

static std::string describeLookup(const ErrorOr<vfs::Status> &found) {
  if (!found)
    return "";
  return formatv("{0} {1}", found->getSize(),
                 found->getLastModificationTime().time_since_epoch().count());
}

void WatchingFileSystem::note(const Twine &path,
                              const ErrorOr<vfs::Status> &found) {
  // A folder matters only through the files that are looked for in it.
  if (!found || !found->isDirectory())
    lookups.try_emplace(path.str(), describeLookup(found));
}

ErrorOr<vfs::Status> WatchingFileSystem::status(const Twine &path) {
  ErrorOr<vfs::Status> found = ProxyFileSystem::status(path);
  note(path, found);
  return found;
}

ErrorOr<std::unique_ptr<vfs::File>>
WatchingFileSystem::openFileForRead(const Twine &path) {
  auto file = ProxyFileSystem::openFileForRead(path);
  note(path, file ? (*file)->status() : file.getError());
  return file;
}

std::optional<HeaderCache> HeaderCache::open() {
  SmallString<128> folder(
      sys::Process::GetEnv("GPU_REWRITE_CACHE").value_or(""));
  if (folder == "off")
    return std::nullopt;
  if (folder.empty()) {
    if (!sys::path::cache_directory(folder))
      return std::nullopt;
    sys::path::append(folder, "gpu-rewrite");
  }
  if (sys::fs::create_directories(folder))
    return std::nullopt;
  return HeaderCache(folder.str().str());
}

bool HeaderCache::isWritable() const { return sys::fs::can_write(folder); }

std::string HeaderCache::getPath(StringRef key) const {
  std::string program = sys::fs::getMainExecutable(nullptr, nullptr);
  BLAKE3 hash;
  hash.update(describeLookup(vfs::getRealFileSystem()->status(program)));
  hash.update(key);
  // LLVM prunes only files with this prefix.
  return folder + "/llvmcache-" + toHex(hash.final<16>(), /*LowerCase=*/true);
}

std::optional<CachedHeaders> HeaderCache::find(StringRef key) const {
  auto file = MemoryBuffer::getFile(getPath(key), /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!file || (*file)->getBufferSize() < sizeof(Trailer))
    return std::nullopt;
  StringRef bytes = (*file)->getBuffer().drop_back(sizeof(Trailer));
  const auto &trailer = *reinterpret_cast<const Trailer *>(bytes.end());
  StringRef precompiled = bytes.take_front(trailer.precompiledSize);
  StringRef text = bytes.drop_front(precompiled.size());
  if (xxh3_64bits(text) != trailer.manifestHash ||
      xxh3_64bits(precompiled) != trailer.precompiledHash)
    return std::nullopt;

  CachedHeaders headers;
  json::Value manifest =
      expectedToOptional(json::parse(text)).value_or(nullptr);
  json::Path::Root root;
  json::ObjectMapper fields(manifest, root);
  if (!fields || !fields.map("lookups", headers.lookups) ||
      !fields.map("inputs", headers.inputs))
    return std::nullopt;
  for (const auto &[path, found] : headers.lookups)
    if (describeLookup(vfs::getRealFileSystem()->status(path)) != found)
      return std::nullopt;
  headers.precompiled =
      std::make_unique<BufferFront>(std::move(*file), precompiled.size());
  return headers;
}

void HeaderCache::store(StringRef key, const CachedHeaders &headers) const {
  json::Object lookups;
  for (const auto &[path, found] : headers.lookups) {
    if (!json::isUTF8(path))
      return;
    lookups[path] = found;
  }
  std::string manifest =
      formatv("{0}", json::Value(json::Object{{"lookups", std::move(lookups)},
                                              {"inputs", headers.inputs}}));
  StringRef precompiled = headers.precompiled->getBuffer();
  Trailer trailer{};
  trailer.precompiledSize = precompiled.size();
  trailer.precompiledHash = xxh3_64bits(precompiled);
  trailer.manifestHash = xxh3_64bits(manifest);
  consumeError(writeToOutput(getPath(key), [&](raw_ostream &os) {
    os << precompiled << manifest;
    os.write(reinterpret_cast<const char *>(&trailer), sizeof(trailer));
    // A stream that dies with an error would end the program.
    auto &file = static_cast<raw_fd_ostream &>(os);
    file.flush();
    std::error_code failure = file.error();
    file.clear_error();
    return errorCodeToError(failure);
  }));

  CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.Expiration = std::chrono::days(30);
  policy.MaxSizeBytes = uint64_t{1} << 30;
  pruneCache(folder, policy);
}

} // namespace gpurw
