//===- NvccFlags.cpp - From nvcc's command line to Clang's ----------------===//

#include "NvccFlags.h"
#include "gpu-rewrite/Frontend/Parse.h"
#include "gpu-rewrite/Plan/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace gpurw {

namespace {

enum class OptionKind : uint8_t {
  // These take no value.
  Switch,
  CudaSwitch,
  FastMath,
  // These take one.
  Drop,
  Join,
  Defines,
  Paths,
  Host,
  OptionsFile,
  Language,
  Arch,
  Gencode,
  Rdc,
  Ftz,
  Fmad,
  Stream
};

struct Option {
  StringRef longName;
  StringRef shortName;
  OptionKind kind;
  StringRef clangFlag = "";
};

class Reader {
public:
  explicit Reader(StringRef directory) : directory(directory) {}
  Error read(ArrayRef<std::string> words);
  NvccCommand command;

private:
  Error readOptionsFile(StringRef name);
  void readOtherWord(StringRef word);
  void apply(const Option &option, StringRef value);

  StringRef directory;
  std::vector<sys::fs::UniqueID> openFiles;
};

} // namespace

using enum OptionKind;

constexpr StringRef rdcMacro = "-D__CUDACC_RDC__";
constexpr StringRef lambdaMacro = "-D__CUDACC_EXTENDED_LAMBDA__";

constexpr Option options[] = {
    {"define-macro", "D", Defines, "-D"},
    {"undefine-macro", "U", Defines, "-U"},
    {"include-path", "I", Paths, "-I"},
    {"system-include", "isystem", Paths, "-isystem"},
    {"pre-include", "include", Paths, "-include"},
    {"compiler-options", "Xcompiler", Host},
    {"options-file", "optf", OptionsFile},
    {"x", "x", Language},
    {"std", "std", Join, "-std="},
    {"ftemplate-depth", "ftemplate-depth", Join, "-ftemplate-depth="},
    {"no-exceptions", "noeh", Switch, "-fno-exceptions"},
    {"gpu-architecture", "arch", Arch},
    {"generate-code", "gencode", Gencode},
    {"relocatable-device-code", "rdc", Rdc},
    {"device-c", "dc", CudaSwitch, rdcMacro},
    {"extended-lambda", "extended-lambda", CudaSwitch, lambdaMacro},
    {"expt-extended-lambda", "expt-extended-lambda", CudaSwitch, lambdaMacro},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", CudaSwitch,
     "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"use_fast_math", "use_fast_math", FastMath},
    {"ftz", "ftz", Ftz},
    {"fmad", "fmad", Fmad},
    {"default-stream", "default-stream", Stream}};

/// Their values must not be taken for inputs or for options.
constexpr StringRef droppedOptionsWithValue =
    "--output-file -o --dependency-output -MF --dependency-target-name -MT "
    "--library -l --library-path -L --output-directory -odir --compiler-bindir "
    "-ccbin --archiver-binary -arbin --cudart -cudart --cudadevrt -cudadevrt "
    "--libdevice-directory -ldir --target-directory -target-dir "
    "--optimization-info -opt-info --optimize -O --Ofast-compile -Ofc --dopt "
    "-dopt --ftemplate-backtrace-limit -ftemplate-backtrace-limit --machine -m "
    "--linker-options -Xlinker --archive-options -Xarchive --ptxas-options "
    "-Xptxas --nvlink-options -Xnvlink -Xcudafe -Xcicc -Xfatbin "
    "--static-global-template-stub -static-global-template-stub "
    "--device-entity-has-hidden-visibility "
    "-device-entity-has-hidden-visibility --threads -t --split-compile "
    "-split-compile --split-compile-extended -split-compile-extended "
    "--fdevice-time-trace -fdevice-time-trace --keep-dir -keep-dir --time "
    "-time --run-args -run-args --input-drive-prefix -idp "
    "--dependency-drive-prefix -ddp --drive-prefix -dp --gpu-code -code "
    "--entries -e --maxrregcount -maxrregcount --prec-div -prec-div "
    "--prec-sqrt -prec-sqrt --Werror -Werror --diag-error -diag-error "
    "--diag-suppress -diag-suppress --diag-warn -diag-warn "
    "--host-linker-script -hls --brief-diagnostics -brief-diag "
    "--jump-table-density -jtd --device-stack-protector "
    "-device-stack-protector --compress-mode -compress-mode --frandom-seed "
    "-frandom-seed --sanitize -sanitize";

std::string resolvePath(StringRef path, StringRef directory) {
  SmallString<128> resolved(sys::path::is_absolute(path) ? "" : directory);
  sys::path::append(resolved, path);
  sys::path::remove_dots(resolved, /*remove_dot_dot=*/true);
  return std::string(resolved);
}

/// Sets `value` if the word holds one too.
static std::optional<Option> findOption(StringRef word,
                                        std::optional<StringRef> &value) {
  auto [name, rest] = word.split('=');
  if (name != word)
    value = rest;
  for (const Option &option : options)
    if (name == "--" + option.longName.str() ||
        name == "-" + option.shortName.str())
      return option;
  if (is_contained(split(droppedOptionsWithValue, ' '), name))
    return Option{"", "", Drop};
  for (const Option &option : options)
    if (is_contained({"D", "U", "I", "isystem"}, option.shortName) &&
        word.consume_front("-" + option.shortName.str())) {
      value = word;
      return option;
    }
  return std::nullopt;
}

/// A comma separates unless it is escaped or within double quotes.
static std::vector<std::string> splitList(StringRef list, bool keepsQuotes) {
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

static std::vector<std::string> splitWords(StringRef text) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

static void addArch(StringRef name, std::vector<std::string> &archs) {
  name = name.trim('"');
  if (name.consume_front("sm_") || name.consume_front("compute_") ||
      name.consume_front("lto_"))
    archs.push_back("sm_" + name.str());
}

void Reader::apply(const Option &option, StringRef value) {
  std::vector<std::string> &cudaFlags = command.cudaFlags;
  auto setCudaFlag = [&](StringRef flag, bool isSet) {
    llvm::erase(cudaFlags, flag);
    if (isSet)
      cudaFlags.emplace_back(flag);
  };
  switch (option.kind) {
  case Switch:
  case Join:
    command.flags.push_back((option.clangFlag + value).str());
    break;
  case CudaSwitch:
    setCudaFlag(option.clangFlag, true);
    break;
  case FastMath:
    // An explicit -ftz wins wherever it stands.
    for (const std::string &flag : translateFlags({"--use_fast_math"}))
      cudaFlags.insert(cudaFlags.begin(), flag);
    break;
  case Defines:
  case Paths:
    for (const std::string &item : splitList(value, option.kind == Defines))
      append_values(command.flags, option.clangFlag.str(), item);
    break;
  case Host:
    // nvcc pastes each item into a line for the shell.
    for (const std::string &item : splitList(value, /*keepsQuotes=*/true))
      append_range(command.hostFlags, splitWords(item));
    break;
  case Language:
    command.language = value == "cu" ? "cuda" : value;
    break;
  case Arch:
    addArch(value, command.archs);
    break;
  case Gencode:
    addArch(value.split("arch=").second.split(',').first, command.archs);
    break;
  case Rdc:
    setCudaFlag(rdcMacro, value == "true");
    break;
  case Ftz:
    append_range(cudaFlags, translateFlags({value == "true" ? "--ftz=true"
                                                            : "--ftz=false"}));
    break;
  case Fmad:
    setCudaFlag("-ffp-contract=off", value == "false");
    break;
  case Stream:
    if (value == "per-thread")
      command.flags.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
    break;
  case Drop:
  case OptionsFile:
    break;
  }
}

void Reader::readOtherWord(StringRef word) {
  // Not every unknown option is forwarded: Clang has other meanings for some
  // of nvcc's switches, such as -G.
  constexpr StringRef forwarded[] = {"-f",        "-m",       "-Wp,",
                                     "-pthread",  "-stdlib=", "--sysroot=",
                                     "-nostdinc", "-iquote",  "-idirafter"};
  if (!word.starts_with("-"))
    command.inputs.emplace_back(word);
  else if (any_of(forwarded,
                  [&](StringRef prefix) { return word.starts_with(prefix); }))
    command.hostFlags.emplace_back(word);
}

Error Reader::readOptionsFile(StringRef name) {
  std::string path = resolvePath(name, directory);
  auto text = MemoryBuffer::getFile(path);
  sys::fs::UniqueID id;
  if (std::error_code error =
          text ? sys::fs::getUniqueID(path, id) : text.getError())
    return inputError("cannot read the options file '" + path +
                      "': " + error.message());
  if (is_contained(openFiles, id))
    return inputError("the options file '" + path + "' includes itself");
  openFiles.push_back(id);
  Error error = read(splitWords((*text)->getBuffer()));
  openFiles.pop_back();
  return error;
}

Error Reader::read(ArrayRef<std::string> words) {
  while (!words.empty()) {
    StringRef word = words.consume_front();
    std::optional<StringRef> value;
    std::optional<Option> option = findOption(word, value);
    if (word.starts_with("@")) {
      option = {"", "", OptionsFile};
      value = word.drop_front();
    }
    if (!option) {
      readOtherWord(word);
      continue;
    }
    if (option->kind >= Drop && !value) {
      if (words.empty())
        return inputError("'" + word + "' needs a value");
      value = words.consume_front();
    }
    apply(*option, value.value_or(""));
    if (option->kind == OptionsFile)
      for (const std::string &name : splitList(*value, /*keepsQuotes=*/false))
        if (Error error = readOptionsFile(name))
          return error;
  }
  return Error::success();
}

Expected<NvccCommand> readNvccCommand(ArrayRef<std::string> words,
                                      StringRef directory) {
  Reader reader(directory);
  if (Error error = reader.read(words))
    return error;
  return std::move(reader.command);
}

} // namespace gpurw
