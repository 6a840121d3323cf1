//===- NvccFlags.cpp - From nvcc's command line to Clang's ----------------===//

#include "NvccFlags.h"
#include "gpu-rewrite/Frontend/Parse.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace gpurw {

namespace {

enum class OptionKind : uint8_t {

  Switch,
  CudaSwitch,
  FastMath,

  Join,
  Defines,
  Paths,
  Host,
  Language,
  Arch,
  Gencode,
  Rdc,
  Ftz,
  Fmad,
  Stream
};

struct Option {
  StringRef name;
  OptionKind kind;
  StringRef clangFlag = "";
};

class Reader {
public:
  void read(const NvccArgument &argument);

  NvccCommand command;

private:
  void readOtherWord(StringRef word);
  void apply(const Option &option, StringRef value);
};

} // namespace

using enum OptionKind;

constexpr StringRef rdcMacro = "-D__CUDACC_RDC__";
constexpr StringRef lambdaMacro = "-D__CUDACC_EXTENDED_LAMBDA__";

constexpr Option options[] = {
    {"D", Defines, "-D"},
    {"U", Defines, "-U"},
    {"I", Paths, "-I"},
    {"isystem", Paths, "-isystem"},
    {"include", Paths, "-include"},
    {"Xcompiler", Host},

    {"x", Language},
    {"std", Join, "-std="},
    {"ftemplate-depth", Join, "-ftemplate-depth="},
    {"noeh", Switch, "-fno-exceptions"},
    {"arch", Arch},
    {"gencode", Gencode},
    {"rdc", Rdc},
    {"dc", CudaSwitch, rdcMacro},
    {"extended-lambda", CudaSwitch, lambdaMacro},
    {"expt-extended-lambda", CudaSwitch, lambdaMacro},
    {"expt-relaxed-constexpr", CudaSwitch, "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"use_fast_math", FastMath},
    {"ftz", Ftz},
    {"fmad", Fmad},
    {"default-stream", Stream}};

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
    for (const std::string &item : splitNvccList(value, option.kind == Defines))
      append_values(command.flags, option.clangFlag.str(), item);
    break;
  case Host:
    // nvcc pastes each item into a line for the shell.
    for (const std::string &item : splitNvccList(value, /*keepsQuotes=*/true))
      append_range(command.hostFlags, splitShellWords(item));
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

void Reader::read(const NvccArgument &argument) {
  if (argument.name.empty())
    readOtherWord(argument.words.front());
  for (const Option &option : options)
    if (option.name == argument.name)
      apply(option, argument.value);
}

Expected<NvccCommand> readNvccCommand(ArrayRef<std::string> words,
                                      StringRef directory) {
  Expected<std::vector<NvccArgument>> arguments =
      splitNvccCommand(words, directory);
  if (!arguments)
    return arguments.takeError();
  Reader reader;
  for (const NvccArgument &argument : *arguments)
    reader.read(argument);
  return std::move(reader.command);
}

} // namespace gpurw
