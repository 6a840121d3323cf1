//===- Options.cpp - The command line, parsed and checked -----------------===//

#include "OptionTable.h"
#include "gpu-rewrite/Frontend/Parse.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Plan/ReportFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/ArgList.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cmath>

using namespace llvm;
using namespace llvm::opt;

namespace gpurw {
template <typename T> using Choices = ArrayRef<std::pair<StringRef, T>>;

static constexpr StringLiteral defaultArch = "sm_75";

static constexpr StringLiteral sourceExtensions[] = {
    ".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".C"};
static constexpr StringLiteral linkerExtensions[] = {".o", ".a", ".so"};

static constexpr std::pair<StringRef, Device> devices[] = {
    {"auto", Device::Auto},
    {"cuda", Device::Cuda},
    {"cpu", Device::Cpu},
    {"emulator", Device::Emulator}};

StringRef getName(Device device) {
  return devices[static_cast<unsigned>(device)].first;
}

bool isLinkerInput(StringRef file) {
  return is_contained(linkerExtensions, sys::path::extension(file));
}

bool isSourceFile(StringRef file) {
  return is_contained(sourceExtensions, sys::path::extension(file));
}

std::vector<std::string> Options::listSources() const {
  std::vector<std::string> sources;
  copy_if(files, std::back_inserter(sources), isSourceFile);
  return sources;
}

std::string listExtensions(bool withLinkerInputs) {
  return join(ArrayRef(sourceExtensions), " ") +
         (withLinkerInputs ? " " + join(ArrayRef(linkerExtensions), " ") : "");
}

template <typename T, typename Result>
static Error choose(const InputArgList &arguments, OptionId id,
                    Choices<T> choices, Result &result) {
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
  PolicyChoices &choices = options.choices;
  if (Error error = choose<Narrowing>(arguments, OPT_Float, floatPolicies,
                                      choices.floats))
    return error;
  if (Error error = choose<Narrowing>(arguments, OPT_Int, integerPolicies,
                                      choices.integers))
    return error;
  if (arguments.hasFlagNoClaim(OPT_All, OPT_Float, false))
    choices.floats = Narrowing::Storage;
  if (arguments.hasFlagNoClaim(OPT_All, OPT_Int, false))
    choices.integers = Narrowing::Storage;
  if (Error error =
          choose<MathPolicy>(arguments, OPT_Math, mathPolicies, choices.math))
    return error;
  if (Error error =
          choose<Device>(arguments, OPT_Device, devices, options.device))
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
  for (const std::string &list : arguments.getAllArgValues(OPT_Arch)) {
    for (StringRef arch : split(list, ',')) {
      if (!findGpuCosts(arch) || !arch.starts_with("sm_"))
        return inputError("unknown architecture '" + arch +
                          "'; --arch takes names such as sm_80 and sm_90");

      if (!is_contained(options.archs, arch))
        options.archs.push_back(arch.str());
    }
  }
  options.namesArchs = !options.archs.empty();
  if (!options.namesArchs)
    options.archs.push_back(defaultArch.str());
  if (const Arg *card = arguments.getLastArg(OPT_TargetGpu))
    options.choices.card = card->getValue();
  return options.settlePolicy({});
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
       arguments.hasArg(OPT_Float, OPT_Int, OPT_All, OPT_Math, OPT_Force,
                        OPT_NoRewrite, OPT_TargetGpu, OPT_Kernel, OPT_Explain,
                        OPT_Arch, OPT_CudaPath, OPT_Config, OPT_Report)))
    return inputError("'" + file +
                      "' is already built, so it takes no other files and no "
                      "compiler options; "
                      "its own arguments follow --arg");
  return Error::success();
}

static Error checkSpelling(const OptionTable &table,
                           const InputArgList &arguments,
                           const Options &options) {
  const Arg *unknown = arguments.getLastArg(OPT_UNKNOWN);
  if (!unknown)
    return Error::success();
  std::string written = unknown->getAsString(arguments);
  std::string nearest;
  bool isClose = StringRef(written).starts_with("--") &&
                 table.findNearest(written, nearest) <= 2;
  return inputError("unknown option '" + written + "'; " +
                    (isClose ? "did you mean '" + nearest + "'?"
                     : options.command == Command::Launch
                         ? "see 'gpu-rewrite launch --help', and put compiler "
                           "flags after the compiler"
                         : "see --help, and put compiler flags after '--'"));
}

/// Refuses an option that the command would ignore.
static Error checkOwners(const InputArgList &arguments, Command command) {
  for (const Arg *given : arguments) {
    const Option &option = given->getOption();
    if (option.matches(OPT_INPUT) ||
        option.hasVisibilityFlag(describe(command).visibility))
      continue;
    std::vector<std::string> owners;
    for (const CommandInfo &info : getCommands())
      if (option.hasVisibilityFlag(info.visibility))
        owners.push_back(
            ((owners.empty() ? "'gpu-rewrite " : "'") + info.name + "'").str());
    std::string last = owners.size() > 1 ? " and " + owners.back() : "";
    owners.resize(std::max<size_t>(owners.size(), 2) - 1);
    return inputError("'" + given->getSpelling().rtrim('=') +
                      "' is an option of " + llvm::join(owners, ", ") + last);
  }
  return Error::success();
}

static Error checkFit(const InputArgList &arguments, const Options &options) {
  if (options.command == Command::Run && arguments.hasArg(OPT_Output))
    return inputError(
        "'run' writes no file; use 'gpu-rewrite compile' with -o");
  if (Error error = checkOwners(arguments, options.command))
    return error;
  if (options.command == Command::Doctor)
    return Error::success();
  if (options.command == Command::Launch && options.compilerCommand.empty())
    return inputError("'launch' needs a compiler and its arguments, as in "
                      "'gpu-rewrite launch nvcc -c kernel.cu'");
  if (options.command != Command::Launch && options.files.empty() &&
      !arguments.hasArg(OPT_Database, OPT_Build, OPT_Run))
    return inputError("no input file; see --help");
  for (const Arg *given :
       arguments.filtered(OPT_Output, OPT_OutDir, OPT_Stats, OPT_Config,
                          OPT_Report, OPT_Baseline, OPT_Database, OPT_Root,
                          OPT_Exclude, OPT_ExportFixes, OPT_SavePlan, OPT_Plan))
    if (StringRef(given->getValue()).empty())
      return inputError("'" + given->getSpelling().rtrim('=') +
                        "' needs a value");
  if (options.emit == Emit::Cubin && options.output == "-" &&
      options.archs.size() > 1)
    return inputError(
        "several cubins cannot share standard output; use --emit=fatbin");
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
      return inputError("this command does not link device code; for "
                        "-fgpu-rdc, use 'gpu-rewrite launch nvcc -rdc=true'");
    return Error::success();
  }

  int destinations = !options.output.empty() + !options.outputFolder.empty() +
                     options.printsDiff + options.editsInPlace;
  if (!options.planFile.empty() &&
      (destinations > 0 || !options.fixesFile.empty()))
    return inputError(
        "--save-plan writes the plan alone; drop the other output");
  if (!options.planFile.empty() &&
      !StringRef(options.planFile).ends_with(".json"))
    return inputError("--save-plan takes a file that ends in .json");
  if (destinations > 1)
    return inputError("give only one of -o, --out-dir, --diff and -i");
  if (options.files.size() != 1 && options.printsOneFile())
    return inputError(
        "several files need --out-dir, --diff, -i or --export-fixes");
  return Error::success();
}

static Error parseProject(const InputArgList &arguments, Options &options) {
  options.database = arguments.getLastArgValue(OPT_Database);
  options.root = arguments.getLastArgValue(OPT_Root);
  options.exclusions = arguments.getAllArgValues(OPT_Exclude);
  options.fixesFile = arguments.getLastArgValue(OPT_ExportFixes);
  if (const Arg *given = arguments.getLastArg(OPT_SavePlan, OPT_Plan))
    options.planFile = given->getValue();
  if (const Arg *given = arguments.getLastArg(OPT_Jobs);
      given && !to_integer(given->getValue(), options.jobs, 10))
    return inputError("-j takes a number of jobs, not '" +
                      Twine(given->getValue()) + "'");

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
  for (const Arg *other :
       arguments.filtered(OPT_Baseline, OPT_Stats, OPT_Output, OPT_Config,
                          OPT_ExportFixes, OPT_SavePlan, OPT_Plan))
    if (!options.reportFile.empty() && getAbsolutePath(other->getValue()) ==
                                           getAbsolutePath(options.reportFile))
      return inputError("--report and " + other->getSpelling().rtrim('=') +
                        " name the same file");
  if (options.command != Command::Audit)
    return Error::success();
  if (options.updatesBaseline && options.baselineFile.empty())
    return inputError(
        "--update-baseline needs --baseline with the file to write");
  if (const Arg *given =
          arguments.getLastArg(OPT_Float, OPT_Int, OPT_All, OPT_Math, OPT_Force,
                               OPT_NoRewrite, OPT_Output))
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
  for (const CommandInfo &info : getCommands()) {
    if (info.name == first) {
      options.command = info.command;
      options.namesCommand = true;
      options.files.erase(options.files.begin());
      return Error::success();
    }
  }
  if (all_of(first, isAlpha) && !sys::fs::exists(first))
    return inputError(
        "'" + first + "' is neither a file nor a command; the commands are " +
        join(map_range(getCommands(),
                       [](const CommandInfo &info) { return info.name; }),
             ", "));
  return Error::success();
}

/// How many of `all` are gpu-rewrite's own. They end at `--`, or for `launch`
/// at the compiler.
static size_t countOwnWords(const OptionTable &table,
                            ArrayRef<const char *> all) {
  all = all.take_until([](StringRef word) { return word == "--"; });
  unsigned unused = 0;
  InputArgList arguments = table.ParseArgs(all.drop_front(), unused, unused);
  auto inputs = to_vector(arguments.filtered(OPT_INPUT));
  bool launches = inputs.size() > 1 &&
                  describe(Command::Launch).name == inputs.front()->getValue();
  return launches ? inputs[1]->getIndex() + 1 : all.size();
}

static void takeOtherWords(ArrayRef<const char *> rest, Options &options) {
  std::vector<std::string> words(rest.begin(), rest.end());
  if (!words.empty() && words.front() == "--")
    words.erase(words.begin());
  if (options.command == Command::Launch) {
    options.words.resize(options.words.size() - rest.size());
    options.compilerCommand = std::move(words);
    return;
  }
  options.flags = translateFlags(words);
  options.build.hasDeviceLines = asksForDebugInfo(words);
  if (any_of(words,
             [](StringRef word) { return word.ltrim('-') == "use_fast_math"; }))
    options.build.approximations = {Approximations::Division::Fast,
                                    /*ofRoots=*/true};
}

Expected<Options> Options::parse(ArrayRef<const char *> all) {
  OptionTable table;
  ArrayRef<const char *> own = all.take_front(countOwnWords(table, all));
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  InputArgList arguments =
      table.ParseArgs(own.drop_front(), missingIndex, missingCount);
  if (missingCount > 0)
    return inputError("'" + Twine(arguments.getArgString(missingIndex)) +
                      "' needs a value");

  Options options;
  options.files = arguments.getAllArgValues(OPT_INPUT);
  if (Error error = takeCommand(options))
    return error;
  options.wantsHelp = arguments.hasArg(OPT_Help);
  options.wantsVersion = arguments.hasArg(OPT_Version);
  if (options.wantsHelp || options.wantsVersion)
    return options;

  options.isQuiet = arguments.hasArg(OPT_Quiet);
  options.fallsBack = arguments.hasArg(OPT_Fallback);
  options.sourceFolder = arguments.getLastArgValue(OPT_SourceFolder);
  if (arguments.hasArg(OPT_Emulator))
    options.device = Device::Emulator;
  options.policy.rewrite = !arguments.hasArg(OPT_NoRewrite);
  options.choices.force = arguments.hasArg(OPT_Force);
  options.plugins = arguments.getAllArgValues(OPT_LoadPassPlugin);
  options.carriesBodies = !arguments.hasArg(OPT_NoBodies);
  options.kernels = arguments.getAllArgValues(OPT_Kernel);
  options.explains = arguments.hasArg(OPT_Explain);
  options.output = arguments.getLastArgValue(OPT_Output);
  options.outputFolder = arguments.getLastArgValue(OPT_OutDir);
  options.printsDiff = arguments.hasArg(OPT_Diff);
  options.editsInPlace = arguments.hasArg(OPT_InPlace);
  options.cudaPath = arguments.getLastArgValue(OPT_CudaPath);
  options.words.assign(all.begin(), all.end());
  takeOtherWords(all.drop_front(own.size()), options);

  if (Error error = checkSpelling(table, arguments, options))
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
  if (Error error = parseTrials(arguments, options))
    return error;
  return options;
}

} // namespace gpurw
