//===- InputLimits.cpp - How large and deep input may be ------------------===//

#include "gpu-rewrite/Plan/InputLimits.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace gpurw {

Expected<std::string> readSettingsFile(const std::string &path) {
  auto refuse = [&](const Twine &cause) {
    return inputError("cannot read '" + path + "': " + cause);
  };
  Expected<sys::fs::file_t> file = sys::fs::openNativeFileForRead(path);
  if (!file)
    return refuse(toString(file.takeError()));
  scope_exit close([&] { std::ignore = sys::fs::closeFile(*file); });
  std::string text;
  for (char part[16384]; text.size() <= mostSettingsBytes;) {
    Expected<size_t> count = sys::fs::readNativeFile(*file, part);
    if (!count)
      return refuse(toString(count.takeError()));
    if (*count == 0)
      return text;
    text.append(part, *count);
  }
  return refuse("it is larger than the limit of " +
                Twine(mostSettingsBytes >> 20) + " MiB");
}

Expected<json::Value> parseJson(StringRef text) {
  int depth = 0;
  bool isQuoted = false;
  for (size_t at = 0; at < text.size() && depth >= 0; ++at) {
    char next = text[at];
    isQuoted ^= next == '"';
    if (isQuoted)
      at += next == '\\';
    else
      depth += (next == '[' || next == '{') - (next == ']' || next == '}');
    if (depth > static_cast<int>(deepestData))
      return inputError("line " + Twine(1 + text.take_front(at).count('\n')) +
                        " is nested deeper than the limit of " +
                        Twine(deepestData) + " levels");
  }
  return json::parse(text);
}

} // namespace gpurw
