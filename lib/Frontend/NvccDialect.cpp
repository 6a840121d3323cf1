//===- NvccDialect.cpp - Source as nvcc reads it --------------------------===//

#include "NvccDialect.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
namespace vfs = llvm::vfs;

namespace gpurw {

static constexpr StringRef nvccMacros[] = {"__NVCC__", "__CUDACC_VER_MAJOR__",
                                           "__CUDACC_VER_MINOR__",
                                           "__CUDACC_VER_BUILD__"};

namespace {

class AdaptingFile : public vfs::File {
public:
  AdaptingFile(std::unique_ptr<File> real, std::string path,
               AdaptingFileSystem &owner)
      : real(std::move(real)), path(std::move(path)), owner(owner) {}

  llvm::ErrorOr<vfs::Status> status() override { return real->status(); }
  llvm::ErrorOr<std::string> getName() override { return real->getName(); }
  std::error_code close() override { return real->close(); }

  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  getBuffer(const Twine &name, int64_t size, bool needsNull,
            bool isVolatile) override {
    auto buffer = real->getBuffer(name, size, needsNull, isVolatile);
    if (!buffer)
      return buffer;
    std::optional<std::string> adapted =
        owner.adapt(path, (*buffer)->getBuffer());
    if (!adapted)
      return buffer;
    return llvm::MemoryBuffer::getMemBufferCopy(*adapted, name);
  }

private:
  std::unique_ptr<File> real;
  std::string path;
  AdaptingFileSystem &owner;
};

class MacroConfiner : public PPCallbacks {
public:
  explicit MacroConfiner(Preprocessor &preprocessor)
      : preprocessor(preprocessor) {}

  void FileChanged(SourceLocation location, FileChangeReason,
                   SrcMgr::CharacteristicKind kind, FileID) override {
    const SourceManager &sources = preprocessor.getSourceManager();
    FileID file = sources.getFileID(location);
    auto [entry, isNew] = knowsClang.try_emplace(file, true);
    if (isNew && !SrcMgr::isSystem(kind)) {
      // A project may have its own copy of Thrust and CUB.
      StringRef text = sources.getBufferData(file);
      entry->second = text.contains("__CUDA__") || text.contains("_CCCL_");
    }
    for (StringRef name : nvccMacros) {
      IdentifierInfo *macro = preprocessor.getIdentifierInfo(name);
      if (!macro->hadMacroDefinition())
        continue;
      macro->setHasMacroDefinition(true);
      MacroDirective *last = preprocessor.getLocalMacroDirectiveHistory(macro);
      macro->setHasMacroDefinition(!entry->second && last && last->isDefined());
    }
  }

private:
  Preprocessor &preprocessor;
  llvm::DenseMap<FileID, bool> knowsClang;
};

} // namespace

llvm::ErrorOr<std::unique_ptr<vfs::File>>
AdaptingFileSystem::openFileForRead(const Twine &path) {
  auto real = ProxyFileSystem::openFileForRead(path);
  if (!real)
    return real;
  return std::make_unique<AdaptingFile>(std::move(*real), path.str(), *this);
}

std::optional<std::string> AdaptingFileSystem::adapt(StringRef path,
                                                     StringRef text) {
  auto found = sharedObjects.empty()
                   ? sharedObjects.end()
                   : sharedObjects.find(gpurw::getRealPath(path));
  std::string adapted =
      adaptText(text, found == sharedObjects.end() ? std::set<unsigned>()
                                                   : found->second);
  if (adapted == text)
    return std::nullopt;
  originals[gpurw::getRealPath(path)] = text;
  return adapted;
}

std::vector<std::string> defineNvccMacros(const CudaToolkit &toolkit) {
  std::vector<std::string> flags;
  for (auto [name, value] :
       zip(nvccMacros, std::array{1U, toolkit.major, toolkit.minor, 0U}))
    flags.push_back(("-D" + name + "=" + Twine(value)).str());
  return flags;
}

void confineNvccMacros(Preprocessor &preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<MacroConfiner>(preprocessor));
}

} // namespace gpurw
