//===- Options.cpp - The command line, parsed and checked -----------------===//

#include "Options.h"
#include "gpu-rewrite/Frontend/Parse.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Plan/ReportFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cmath>

using namespace llvm;
using namespace llvm::opt;

namespace gpurw {
namespace {

// NOLINTBEGIN(readability-identifier-naming): TableGen chooses these names.
enum OptionId : uint8_t {
  OPT_INVALID = 0,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "gpu-rewrite/Driver/Options.inc"
#undef OPTION
};
// NOLINTEND(readability-identifier-naming)

#define OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#include "gpu-rewrite/Driver/Options.inc"
#undef OPTTABLE_PREFIXES_TABLE_CODE
#undef OPTTABLE_STR_TABLE_CODE

constexpr OptTable::Info optionInfos[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "gpu-rewrite/Driver/Options.inc"
#undef OPTION
};

struct Table : GenericOptTable {
  Table() : GenericOptTable(OptionStrTable, OptionPrefixesTable, optionInfos) {}
};

template <typename T>
using Choices = std::initializer_list<std::pair<StringRef, T>>;

} // namespace

static constexpr StringLiteral defaultArch = "sm_75";

static constexpr StringLiteral sourceExtensions[] = {
    ".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".C"};
static constexpr StringLiteral linkerExtensions[] = {".o", ".a", ".so"};

bool isLinkerInput(StringRef file) {
  return is_contained(linkerExtensions, sys::path::extension(file));
}

bool isSourceFile(StringRef file) {
  return is_contained(sourceExtensions, sys::path::extension(file));
}

std::string listExtensions(bool withLinkerInputs) {
  return join(ArrayRef(sourceExtensions), " ") +
         (withLinkerInputs ? " " + join(ArrayRef(linkerExtensions), " ") : "");
}

static const Choices<Command> commands{{"rewrite", Command::Rewrite},
                                       {"compile", Command::Compile},
                                       {"run", Command::Run},
                                       {"audit", Command::Audit},
                                       {"doctor", Command::Doctor}};

template <typename T>
static Error choose(const InputArgList &arguments, OptionId id,
                    Choices<T> choices, T &result) {
  const Arg *given = arguments.getLastArg(id);
  if (!given)
    return Error::success();
  for (const auto &[name, value] : choices) {
    if (name == given->getValue()) {
      result = value;
      return Error::success();
    }
  }
  return inputError("unknown value '" + Twine(given->getValue()) + "'; " +
                    given->getOption().getPrefixedName().rtrim('=') +
                    " takes " + join(make_first_range(choices), ", "));
}

static Error parseChoices(const InputArgList &arguments, Options &options) {
  Choices<Narrowing> narrowings{{"keep", Narrowing::Keep},
                                {"compute", Narrowing::Compute}};
  if (Error error = choose<Narrowing>(arguments, OPT_Float,
                                      {{"keep", Narrowing::Keep},
                                       {"promotions", Narrowing::Promotions},
                                       {"compute", Narrowing::Compute}},
                                      options.policy.floats))
    return error;
  if (Error error =
          choose(arguments, OPT_Int, narrowings, options.policy.integers))
    return error;
  if (Error error = choose<MathPolicy>(arguments, OPT_Math,
                                       {{"accurate", MathPolicy::Accurate},
                                        {"fast", MathPolicy::Fast},
                                        {"fastest", MathPolicy::Fastest}},
                                       options.policy.math))
    return error;
  if (Error error = choose<Device>(arguments, OPT_Device,
                                   {{"auto", Device::Auto},
                                    {"cuda", Device::Cuda},
                                    {"cpu", Device::Cpu},
                                    {"emulator", Device::Emulator}},
                                   options.device))
    return error;
  return choose<Emit>(arguments, OPT_Emit,
                      {{"exe", Emit::Exe},
                       {"obj", Emit::Obj},
                       {"ptx", Emit::Ptx},
                       {"cubin", Emit::Cubin},
                       {"fatbin", Emit::Fatbin},
                       {"mlir", Emit::Mlir},
                       {"llvm", Emit::Llvm}},
                      options.emit);
}

static Error parseGpus(const InputArgList &arguments, Options &options) {
  std::optional<DeviceCosts> slowest;
  for (const std::string &list : arguments.getAllArgValues(OPT_Arch)) {
    for (StringRef arch : split(list, ',')) {
      std::optional<DeviceCosts> costs = findGpuCosts(arch);
      if (!costs || !arch.starts_with("sm_"))
        return inputError("unknown architecture '" + arch +
                          "'; --arch takes names such as sm_80 and sm_90");
      if (!slowest || costs->doubleOperation > slowest->doubleOperation)
        slowest = costs;
      if (!is_contained(options.archs, arch))
        options.archs.push_back(arch.str());
    }
  }
  options.namesArchs = !options.archs.empty();
  if (!options.namesArchs)
    options.archs.push_back(defaultArch.str());
  if (const Arg *card = arguments.getLastArg(OPT_TargetGpu)) {
    slowest = findGpuCosts(card->getValue());
    if (!slowest)
      return inputError(
          "unknown card '" + Twine(card->getValue()) +
          "'; --target-gpu takes an architecture such as sm_90, or " +
          listGpuNames());
  }
  options.namesCard = slowest.has_value();
  options.gpuCosts = slowest.value_or(DeviceCosts{});
  return Error::success();
}

static Error parseRun(const InputArgList &arguments, Options &options) {
  options.programArguments = arguments.getAllArgValues(OPT_Arg);
  options.statisticsFile = arguments.getLastArgValue(OPT_Stats);
  if (const Arg *given = arguments.getLastArg(OPT_Timeout))
    if (!to_float(given->getValue(), options.timeout.emplace()) ||
        !std::isnormal(*options.timeout) || *options.timeout < 0)
      return inputError("--timeout takes a positive number of seconds, not '" +
                        Twine(given->getValue()) + "'");
  if (options.command != Command::Run || options.files.empty())
    return Error::success();
  const std::string &file = options.files.front();
  options.runsBuiltProgram =
      !isSourceFile(file) && !isLinkerInput(file) && sys::fs::can_execute(file);
  if (options.runsBuiltProgram &&
      (options.files.size() > 1 || !options.flags.empty() ||
       arguments.hasArg(OPT_Float, OPT_Int, OPT_Math, OPT_Force, OPT_NoRewrite,
                        OPT_TargetGpu, OPT_Kernel, OPT_Explain, OPT_Arch,
                        OPT_CudaPath, OPT_Config, OPT_Report)))
    return inputError("'" + file +
                      "' is already built, so it takes no other files and no "
                      "compiler options; "
                      "its own arguments follow --arg");
  return Error::success();
}

static Error checkSpelling(const Table &table, const InputArgList &arguments) {
  const Arg *unknown = arguments.getLastArg(OPT_UNKNOWN);
  if (!unknown)
    return Error::success();
  std::string written = unknown->getAsString(arguments);
  std::string nearest;
  bool isClose = StringRef(written).starts_with("--") &&
                 table.findNearest(written, nearest) <= 2;
  return inputError("unknown option '" + written + "'; " +
                    (isClose
                         ? "did you mean '" + nearest + "'?"
                         : "see --help, and put compiler flags after '--'"));
}

/// Refuses an option that the command would ignore.
static Error checkFit(const InputArgList &arguments, const Options &options) {
  static const std::pair<OptionId, Command> owners[] = {
      {OPT_OutDir, Command::Rewrite},      {OPT_Diff, Command::Rewrite},
      {OPT_InPlace, Command::Rewrite},     {OPT_Emit, Command::Compile},
      {OPT_Device, Command::Run},          {OPT_Arg, Command::Run},
      {OPT_Stats, Command::Run},           {OPT_Timeout, Command::Run},
      {OPT_Fix, Command::Audit},           {OPT_Baseline, Command::Audit},
      {OPT_UpdateBaseline, Command::Audit}};
  for (auto [id, owner] : owners)
    if (const Arg *given = arguments.getLastArg(id);
        given && owner != options.command)
      return inputError(
          "'" + given->getSpelling().rtrim('=') +
          "' is an option of 'gpu-rewrite " +
          find_if(commands,
                  [&](auto &command) { return command.second == owner; })
              ->first +
          "'");
  if (options.command == Command::Doctor)
    return Error::success();
  if (options.files.empty() && !arguments.hasArg(OPT_Database))
    return inputError("no input file; see --help");
  for (const Arg *given : arguments.filtered(
           OPT_Output, OPT_OutDir, OPT_Stats, OPT_Config, OPT_Report,
           OPT_Baseline, OPT_Database, OPT_Root, OPT_Exclude, OPT_ExportFixes))
    if (StringRef(given->getValue()).empty())
      return inputError("'" + given->getSpelling().rtrim('=') +
                        "' needs a value");
  if (options.emit == Emit::Cubin && options.output == "-" &&
      options.archs.size() > 1)
    return inputError(
        "several cubins cannot share standard output; use --emit=fatbin");
  if (options.command == Command::Run && arguments.hasArg(OPT_Output))
    return inputError(
        "'run' writes no file; use 'gpu-rewrite compile' with -o");
  if (options.command == Command::Compile && options.output.empty())
    return inputError("'compile' needs -o with the file to write");
  if (options.command == Command::Compile && options.emit != Emit::Exe &&
      options.files.size() > 1)
    return inputError(
        "only --emit=exe takes several files; compile them one at a time");
  if (options.command == Command::Audit)
    return Error::success();
  if (options.command != Command::Rewrite) {
    if (is_contained(options.flags, "-fgpu-rdc") ||
        is_contained(options.flags, "-fcuda-rdc"))
      return inputError(
          "gpu-rewrite does not link device code, so it cannot compile with "
          "-fgpu-rdc; "
          "use 'gpu-rewrite rewrite' and build the result as before");
    return Error::success();
  }

  int destinations = !options.output.empty() + !options.outputFolder.empty() +
                     options.printsDiff + options.editsInPlace;
  if (destinations > 1)
    return inputError("give only one of -o, --out-dir, --diff and -i");
  if (options.files.size() != 1 && options.printsOneFile())
    return inputError(
        "several files need --out-dir, --diff, -i or --export-fixes");
  return Error::success();
}

static std::string quoteForShell(StringRef word) {
  if (!word.empty() && all_of(word, [](char c) {
        return isAlnum(c) || StringRef("_-+=,./:@").contains(c);
      }))
    return word.str();
  return "'" + join(split(word, '\''), "'\\''") + "'";
}

std::string Options::spellWith(StringRef option) const {
  std::vector<std::string> all = words;
  all.insert(find(all, "--"), option.str());
  return join(map_range(all, quoteForShell), " ");
}

static Error parseProject(const InputArgList &arguments, Options &options) {
  options.database = arguments.getLastArgValue(OPT_Database);
  options.root = arguments.getLastArgValue(OPT_Root);
  options.exclusions = arguments.getAllArgValues(OPT_Exclude);
  options.fixesFile = arguments.getLastArgValue(OPT_ExportFixes);
  if (const Arg *given = arguments.getLastArg(OPT_Jobs);
      given && !to_integer(given->getValue(), options.jobs, 10))
    return inputError("-j takes a number of jobs, not '" +
                      Twine(given->getValue()) + "'");
  if (const Arg *given = arguments.getLastArg(
          OPT_Database, OPT_Root, OPT_Exclude, OPT_ExportFixes, OPT_Jobs);
      given && !options.onlyReadsSource())
    return inputError(
        "'" + given->getSpelling().rtrim('=') +
        "' is an option of 'gpu-rewrite rewrite' and 'gpu-rewrite audit'");
  return Error::success();
}

static Error parseReporting(const InputArgList &arguments, Options &options) {
  options.configFile = arguments.getLastArgValue(OPT_Config);
  options.reportFile = arguments.getLastArgValue(OPT_Report);
  options.baselineFile = arguments.getLastArgValue(OPT_Baseline);
  options.fixes = arguments.hasArg(OPT_Fix);
  options.updatesBaseline = arguments.hasArg(OPT_UpdateBaseline);
  if (!options.reportFile.empty() && !findReportFormat(options.reportFile))
    return inputError(
        "--report takes a file that ends in .json, .sarif or .html");
  for (const Arg *other : arguments.filtered(
           OPT_Baseline, OPT_Stats, OPT_Output, OPT_Config, OPT_ExportFixes))
    if (!options.reportFile.empty() && getAbsolutePath(other->getValue()) ==
                                           getAbsolutePath(options.reportFile))
      return inputError("--report and " + other->getSpelling().rtrim('=') +
                        " name the same file");
  if (options.command != Command::Audit)
    return Error::success();
  if (options.updatesBaseline && options.baselineFile.empty())
    return inputError(
        "--update-baseline needs --baseline with the file to write");
  if (const Arg *given = arguments.getLastArg(
          OPT_Float, OPT_Int, OPT_Math, OPT_Force, OPT_NoRewrite, OPT_Output))
    return inputError(
        "'audit' looks at the code as it is written, and takes no '" +
        given->getSpelling().rtrim('=') + "'");
  options.policy.floats = Narrowing::Promotions;
  return Error::success();
}

/// The command is the first word that is not an option, unless that is a file.
static Error takeCommand(Options &options) {
  if (options.files.empty())
    return Error::success();
  const std::string &first = options.files.front();
  for (const auto &[name, command] : commands) {
    if (name == first) {
      options.command = command;
      options.files.erase(options.files.begin());
      return Error::success();
    }
  }
  if (all_of(first, isAlpha) && !sys::fs::exists(first))
    return inputError("'" + first +
                      "' is neither a file nor a command; the commands are " +
                      join(make_first_range(commands), ", "));
  return Error::success();
}

Expected<Options> Options::parse(ArrayRef<const char *> all) {
  ArrayRef<const char *> own =
      all.take_until([](StringRef word) { return word == "--"; });
  ArrayRef<const char *> rest = all.drop_front(own.size());
  Table table;
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  InputArgList arguments =
      table.ParseArgs(own.drop_front(), missingIndex, missingCount);
  if (missingCount > 0)
    return inputError("'" + Twine(arguments.getArgString(missingIndex)) +
                      "' needs a value");

  Options options;
  if (arguments.hasArg(OPT_Help, OPT_Version)) {
    options.command =
        arguments.hasArg(OPT_Help) ? Command::Help : Command::Version;
    return options;
  }
  options.files = arguments.getAllArgValues(OPT_INPUT);
  if (!rest.empty())
    options.flags =
        translateFlags(std::vector<std::string>(rest.begin() + 1, rest.end()));
  options.policy.rewrite = !arguments.hasArg(OPT_NoRewrite);
  options.policy.force = arguments.hasArg(OPT_Force);
  options.kernels = arguments.getAllArgValues(OPT_Kernel);
  options.explains = arguments.hasArg(OPT_Explain);
  options.output = arguments.getLastArgValue(OPT_Output);
  options.outputFolder = arguments.getLastArgValue(OPT_OutDir);
  options.printsDiff = arguments.hasArg(OPT_Diff);
  options.editsInPlace = arguments.hasArg(OPT_InPlace);
  options.cudaPath = arguments.getLastArgValue(OPT_CudaPath);
  options.words.assign(all.begin(), all.end());

  if (Error error = takeCommand(options))
    return error;
  if (Error error = checkSpelling(table, arguments))
    return error;
  if (Error error = parseChoices(arguments, options))
    return error;
  if (Error error = parseGpus(arguments, options))
    return error;
  if (Error error = parseRun(arguments, options))
    return error;
  if (Error error = parseReporting(arguments, options))
    return error;
  if (Error error = parseProject(arguments, options))
    return error;
  if (Error error = checkFit(arguments, options))
    return error;
  return options;
}

void Options::printHelp(raw_ostream &os) {
  Table().printHelp(
      os,
      "gpu-rewrite [COMMAND] FILE... [OPTIONS] [-- COMPILER FLAGS]\n\n"
      "COMMANDS:\n"
      "  rewrite    Print the source with its kernels narrowed (default)\n"
      "  compile    Build a program, an object or GPU code with narrowed "
      "kernels\n"
      "  run        Compile and run a program, on a GPU, the CPU or the "
      "emulator\n"
      "  audit      List the 64-bit work, and warn of accidental promotions\n"
      "  doctor     Show the compilers, toolkit and devices that were found",
      "narrows the 64-bit arithmetic of GPU kernels");
}

} // namespace gpurw
