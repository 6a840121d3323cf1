//===- Disk.cpp - Small things that trials do with files ------------------===//

#include "Disk.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

#include <filesystem>

using namespace llvm;

namespace gpurw {

std::string readOrEmpty(const std::string &path) {
  auto file = MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().str() : "";
}

Error writeWhole(const std::string &path, StringRef contents) {
  Error error = writeToOutput(path, [&](raw_ostream &os) {
    os << contents;
    return Error::success();
  });
  return error ? inputError("cannot write " + toString(std::move(error)))
               : Error::success();
}

Error makeEmptyFolder(const std::string &path) {
  removeTree(path);
  std::error_code problem;
  std::filesystem::create_directories(path, problem);
  return problem ? inputError("cannot make the folder '" + path +
                              "': " + problem.message())
                 : Error::success();
}

void removeTree(const std::string &path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

std::vector<std::string> listFolder(const std::string &path) {
  std::vector<std::string> paths;
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(path, ignored), end;
       entry != end; entry.increment(ignored))
    paths.push_back(entry->path());
  llvm::sort(paths);
  return paths;
}

std::string hashText(StringRef text) { return utohexstr(xxh3_64bits(text)); }

std::string replaceAll(StringRef text, StringRef from, StringRef to) {
  return from.empty() ? text.str() : join(split(text, from), to);
}

std::string quoteEnd(StringRef log) {
  constexpr size_t mostLines = 15;
  constexpr size_t mostBytes = 3000;
  SmallVector<StringRef> lines;
  log.take_back(mostBytes).split(lines, '\n', -1, /*KeepEmpty=*/false);
  std::string text;
  for (StringRef line : ArrayRef(lines).take_back(mostLines))
    text += "\n    " + line.str();
  return text;
}

} // namespace gpurw
