//===- NvccDialect.cpp - Source as nvcc reads it --------------------------===//

#include "NvccDialect.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;
namespace vfs = llvm::vfs;

namespace gpurw {

static constexpr StringRef nvccMacros[] = {"__NVCC__", "__CUDACC_VER_MAJOR__",
                                           "__CUDACC_VER_MINOR__",
                                           "__CUDACC_VER_BUILD__"};

StringRef getMacroName(StringRef definition) {
  return definition.take_front(definition.find_first_of("=("));
}

bool isUsersOwnMacro(StringRef definition) {
  constexpr StringRef forHeaders[] = {"_",     "CCCL",   "CU", "GPURW",
                                      "LIBCU", "NDEBUG", "NV", "THRUST"};
  return llvm::none_of(forHeaders, [&](StringRef start) {
    return definition.starts_with(start);
  });
}

namespace {

class AdaptingFile : public vfs::File {
public:
  AdaptingFile(std::unique_ptr<File> real, std::string path,
               AdaptingFileSystem &owner)
      : real(std::move(real)), path(std::move(path)), owner(owner) {}

  llvm::ErrorOr<vfs::Status> status() override {
    return owner.resize(real->status());
  }
  llvm::ErrorOr<std::string> getName() override { return real->getName(); }
  std::error_code close() override { return real->close(); }

  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  getBuffer(const Twine &name, int64_t size, bool needsNull,
            bool isVolatile) override {
    const std::string *given = owner.findText(real->status());
    auto buffer = given ? llvm::MemoryBuffer::getMemBufferCopy(*given, name)
                        : real->getBuffer(name, size, needsNull, isVolatile);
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
      : preprocessor(preprocessor) {
    for (StringRef text :
         llvm::make_first_range(preprocessor.getPreprocessorOpts().Macros))
      if (isUsersOwnMacro(text))
        usersOwn.push_back(getMacroName(text));
  }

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
    for (StringRef name : nvccMacros)
      show(name, !entry->second);
    // The headers ahead of the source are not nvcc's, and may use a name such
    // as N.
    bool isAhead = SrcMgr::isSystem(kind) &&
                   !preprocessor.isMacroDefined("GPURW_PRELUDE_HAS_ENDED");
    for (StringRef name : usersOwn)
      show(name, !isAhead);
  }

private:
  void show(StringRef name, bool isShown) {
    IdentifierInfo *macro = preprocessor.getIdentifierInfo(name);
    if (!macro->hadMacroDefinition())
      return;
    macro->setHasMacroDefinition(true);
    MacroDirective *last = preprocessor.getLocalMacroDirectiveHistory(macro);
    macro->setHasMacroDefinition(isShown && last && last->isDefined());
  }

  Preprocessor &preprocessor;
  std::vector<StringRef> usersOwn;
  llvm::DenseMap<FileID, bool> knowsClang;
};

} // namespace

AdaptingFileSystem::AdaptingFileSystem(
    SharedObjects sharedObjects,
    const std::map<std::string, std::string> &texts)
    : ProxyFileSystem(vfs::getRealFileSystem()),
      sharedObjects(std::move(sharedObjects)) {
  for (const auto &[path, text] : texts)
    if (llvm::sys::fs::UniqueID file; !llvm::sys::fs::getUniqueID(path, file))
      this->texts[file] = text;
}

const std::string *
AdaptingFileSystem::findText(const llvm::ErrorOr<vfs::Status> &file) const {
  auto found = file ? texts.find(file->getUniqueID()) : texts.end();
  return found == texts.end() ? nullptr : &found->second;
}

llvm::ErrorOr<vfs::Status>
AdaptingFileSystem::resize(llvm::ErrorOr<vfs::Status> file) const {
  const std::string *text = findText(file);
  return text ? vfs::Status::copyWithNewSize(*file, text->size()) : file;
}

llvm::ErrorOr<vfs::Status> AdaptingFileSystem::status(const Twine &path) {
  return resize(ProxyFileSystem::status(path));
}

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
