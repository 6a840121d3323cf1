//===- NvccDialect.cpp - Source as nvcc reads it --------------------------===//

#include "NvccDialect.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Regex.h"

using namespace clang;
namespace vfs = llvm::vfs;

namespace gpurw {

static constexpr StringRef nvccMacros[] = {"__NVCC__", "__CUDACC_VER_MAJOR__",
                                           "__CUDACC_VER_MINOR__",
                                           "__CUDACC_VER_BUILD__"};

namespace {

class JoiningFile : public vfs::File {
public:
  JoiningFile(std::unique_ptr<File> real, std::string path,
              JoiningFileSystem &owner)
      : real(std::move(real)), path(std::move(path)), owner(owner) {}

  llvm::ErrorOr<vfs::Status> status() override { return real->status(); }
  llvm::ErrorOr<std::string> getName() override { return real->getName(); }
  std::error_code close() override { return real->close(); }

  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  getBuffer(const Twine &name, int64_t size, bool needsNull,
            bool isVolatile) override {
    auto buffer = real->getBuffer(name, size, needsNull, isVolatile);
    std::optional<std::string> joined =
        buffer ? joinChevrons((*buffer)->getBuffer()) : std::nullopt;
    if (!joined)
      return buffer;
    owner.originals[getRealPath(path)] = (*buffer)->getBuffer();
    return llvm::MemoryBuffer::getMemBufferCopy(*joined, name);
  }

private:
  std::unique_ptr<File> real;
  std::string path;
  JoiningFileSystem &owner;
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

std::optional<std::string> joinChevrons(StringRef text) {
  static const llvm::Regex launch(
      "^(<<[ \t]*<)[^;]*(>>[ \t]*>)[[:space:]]*\\(");
  std::optional<std::string> joined;
  SmallVector<StringRef> match;
  for (size_t at = text.find("<<"); at != StringRef::npos;
       at = text.find("<<", at + 2)) {
    if (!text.drop_front(at + 2).ltrim(" \t").starts_with("<") ||
        text.take_front(at).rtrim().ends_with("operator") ||
        !launch.match(text.substr(at).split(';').first, &match))
      continue;
    for (StringRef chevrons : ArrayRef(match).drop_front()) {
      if (chevrons.size() == 3)
        continue;
      if (!joined)
        joined = text;
      joined->replace(chevrons.data() - text.data(), chevrons.size(),
                      std::string(3, chevrons.front()) +
                          std::string(chevrons.size() - 3, ' '));
    }
  }
  return joined;
}

llvm::ErrorOr<std::unique_ptr<vfs::File>>
JoiningFileSystem::openFileForRead(const Twine &path) {
  auto real = ProxyFileSystem::openFileForRead(path);
  if (!real)
    return real;
  return std::make_unique<JoiningFile>(std::move(*real), path.str(), *this);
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
