//===- NvccArguments.cpp - The parts of nvcc's command line ---------------===//

#include "gpu-rewrite/Frontend/NvccArguments.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/InputLimits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gpurw {

// Each is `long:short`, or one name for both. Any other word that begins with a
// dash is a switch that only nvcc needs to know.
constexpr StringRef switches =
    "cuda cubin fatbin ptx optix-ir ltoir preprocess:E generate-dependencies:M "
    "generate-nonsystem-dependencies:MM generate-dependencies-with-compile:MD "
    "generate-nonsystem-dependencies-with-compile:MMD "
    "generate-dependency-targets:MP compile:c device-c:dc device-w:dw "
    "device-link:dlink link lib run no-exceptions:noeh expt-relaxed-constexpr "
    "extended-lambda expt-extended-lambda dryrun fdevice-syntax-only keep "
    "save-temps clean-targets:clean use_fast_math "
    "compile-as-tools-patch:astoolspatch list-gpu-code:code-ls "
    "list-gpu-arch:arch-ls help:h version:V";
constexpr StringRef optionsWithValue =
    "output-file:o dependency-output:MF pre-include:include library:l "
    "define-macro:D undefine-macro:U include-path:I system-include:isystem "
    "library-path:L output-directory:odir compiler-bindir:ccbin "
    "archiver-binary:arbin cudart cudadevrt libdevice-directory:ldir "
    "target-directory:target-dir optimization-info:opt-info optimize:O "
    "Ofast-compile:Ofc dopt ftemplate-backtrace-limit ftemplate-depth x std "
    "machine:m compiler-options:Xcompiler linker-options:Xlinker "
    "archive-options:Xarchive ptxas-options:Xptxas nvlink-options:Xnvlink "
    "static-global-template-stub device-entity-has-hidden-visibility threads:t "
    "split-compile split-compile-extended fdevice-time-trace keep-dir time "
    "run-args input-drive-prefix:idp dependency-drive-prefix:ddp "
    "drive-prefix:dp dependency-target-name:MT gpu-architecture:arch "
    "gpu-code:code generate-code:gencode relocatable-device-code:rdc entries:e "
    "maxrregcount ftz prec-div prec-sqrt fmad default-stream Werror diag-error "
    "diag-suppress diag-warn host-linker-script:hls "
    "brief-diagnostics:brief-diag jump-table-density:jtd "
    "device-stack-protector compress-mode frandom-seed sanitize "
    "options-file:optf cudafe-options:Xcudafe cicc-options:Xcicc "
    "fatbin-options:Xfatbin";

namespace {

class Splitter {
public:
  explicit Splitter(StringRef directory) : directory(directory) {}

  Error read(ArrayRef<std::string> words);

  std::vector<NvccArgument> arguments;

private:
  Error readOptionsFile(StringRef name);

  StringRef directory;
  std::vector<sys::fs::UniqueID> openFiles;
  unsigned filesRead = 0;
};

} // namespace

std::string resolvePath(StringRef path, StringRef directory) {
  SmallString<128> resolved(sys::path::is_absolute(path) ? "" : directory);
  sys::path::append(resolved, path);
  sys::path::remove_dots(resolved, /*remove_dot_dot=*/true);
  return std::string(resolved);
}

std::vector<std::string> splitNvccList(StringRef list, bool keepsQuotes) {
  std::vector<std::string> items(1);
  bool isQuoted = false;
  for (size_t index = 0; index < list.size(); ++index) {
    char next = list[index];
    isQuoted ^= next == '"';
    if (next == '\\' && index + 1 < list.size())
      items.back() += list[++index];
    else if (next == ',' && !isQuoted)
      items.emplace_back();
    else if (next != '"' || keepsQuotes)
      items.back() += next;
  }
  llvm::erase(items, "");
  return items;
}

std::vector<std::string> splitShellWords(StringRef text) {
  std::vector<std::string> words;
  bool isInWord = false;
  char quote = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    char next = text[index];
    if (quote == 0 && !isInWord && next == '>')
      break;
    if (quote == 0 && isSpace(next)) {
      isInWord = false;
      continue;
    }
    if (!std::exchange(isInWord, true))
      words.emplace_back();
    bool escapes =
        next == '\\' && index + 1 < text.size() &&
        (quote == 0 ||
         (quote == '"' && StringRef("$`\"\\").contains(text[index + 1])));
    if (escapes)
      words.back() += text[++index];
    else if (quote == 0 && (next == '"' || next == '\''))
      quote = next;
    else if (next == quote)
      quote = 0;
    else
      words.back() += next;
  }
  return words;
}

/// The short name of the option of `list` that is written as `spelling`.
static StringRef findName(StringRef list, StringRef spelling) {
  for (StringRef entry : split(list, ' ')) {
    StringRef longName = entry.split(':').first;
    StringRef shortName = entry.substr(entry.find(':') + 1);
    if (spelling == "--" + longName.str() || spelling == "-" + shortName.str())
      return shortName;
  }
  return "";
}

Error Splitter::readOptionsFile(StringRef name) {
  std::string path = resolvePath(name, directory);
  sys::fs::UniqueID id;
  if (std::error_code error = sys::fs::getUniqueID(path, id))
    return inputError("cannot read the options file '" + path +
                      "': " + error.message());
  if (is_contained(openFiles, id))
    return inputError("the options file '" + path + "' includes itself");
  if (++filesRead > mostOptionsFiles)
    return inputError("with '" + path + "' the command passes the limit of " +
                      Twine(mostOptionsFiles) + " options files");
  Expected<std::string> text = readSettingsFile(path);
  if (!text)
    return text.takeError();
  openFiles.push_back(id);
  Error error = read(splitShellWords(*text));
  openFiles.pop_back();
  return error;
}

Error Splitter::read(ArrayRef<std::string> words) {
  while (!words.empty()) {
    StringRef word = words.consume_front();
    auto [spelling, value] = word.split('=');
    NvccArgument argument{
        findName(optionsWithValue, spelling), value.str(), {word.str()}};
    if (word.starts_with("@")) {
      argument = {"optf", word.drop_front().str(), {}};
    } else if (argument.name.empty()) {
      argument = {findName(switches, word), "", {word.str()}};
      for (StringRef name : {"D", "U", "I", "isystem"})
        if (StringRef rest = word; rest.consume_front("-" + name.str()))
          argument = {name, rest.str(), {word.str()}};
    } else if (spelling == word) {
      if (words.empty())
        return inputError("'" + word + "' needs a value");
      argument.value = argument.words.emplace_back(words.consume_front());
    }
    if (argument.name != "optf") {
      arguments.push_back(std::move(argument));
      continue;
    }
    for (const std::string &name :
         splitNvccList(argument.value, /*keepsQuotes=*/false))
      if (Error error = readOptionsFile(name))
        return error;
  }
  return Error::success();
}

Expected<std::vector<NvccArgument>>
splitNvccCommand(ArrayRef<std::string> words, StringRef directory) {
  Splitter splitter(directory);
  if (Error error = splitter.read(words))
    return error;
  return std::move(splitter.arguments);
}

} // namespace gpurw
