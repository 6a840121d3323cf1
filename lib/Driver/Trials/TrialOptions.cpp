//===- TrialOptions.cpp - The options of check and tune -------------------===//

#include "../OptionTable.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Regex.h"

#include <cmath>

using namespace llvm;
using namespace llvm::opt;

namespace gpurw {

using Units = ArrayRef<std::pair<StringRef, double>>;

/// A finite number that is not negative, which may end in one of `units`.
static Error readAmount(const InputArgList &arguments, OptionId id, Units units,
                        StringRef example, std::optional<double> &amount) {
  const Arg *given = arguments.getLastArg(id);
  if (!given)
    return Error::success();
  StringRef text = given->getValue();
  const auto *unit = find_if(
      units, [&](const auto &each) { return text.consume_back(each.first); });
  if (text.empty() || !to_float(text, amount.emplace()) ||
      !std::isfinite(*amount) || *amount < 0)
    return inputError(given->getOption().getPrefixedName().rtrim('=') +
                      " takes " + example + ", not '" + given->getValue() +
                      "'");
  *amount *= unit == units.end() ? 1 : unit->second;
  return Error::success();
}

static Error parseLimits(const InputArgList &arguments, Limits &limits) {
  static constexpr std::pair<StringRef, double> percent[] = {{"%", 0.01}};
  std::optional<double> absolute;
  std::optional<double> mismatches;
  if (Error error =
          readAmount(arguments, OPT_Tolerance, percent,
                     "a relative error such as 1e-4", limits.tolerance))
    return error;
  if (Error error = readAmount(arguments, OPT_Absolute, {},
                               "a difference such as 1e-9", absolute))
    return error;
  if (Error error = readAmount(arguments, OPT_AllowMismatches, percent,
                               "a share such as 0.1%", mismatches))
    return error;
  limits.absolute = absolute.value_or(0);
  limits.mismatches = mismatches.value_or(0);
  if (limits.mismatches >= 1)
    return inputError("--allow-mismatches takes a share below 1, such as 0.1%");
  for (const std::string &pattern : arguments.getAllArgValues(OPT_IgnoreOutput))
    if (std::string problem;
        !Regex(limits.ignoredLines.emplace_back(translateRegex(pattern)))
             .isValid(problem))
      return inputError("--ignore-output takes a regular expression, not '" +
                        pattern + "': " + problem);
  limits.ignoredBuffers = arguments.getAllArgValues(OPT_IgnoreBuffer);
  for (const std::string &pattern : limits.ignoredBuffers)
    if (errorToBool(GlobPattern::create(pattern).takeError()))
      return inputError("--ignore-buffer takes a name or a glob, not '" +
                        pattern + "'");
  for (StringRef file : arguments.getAllArgValues(OPT_Compare)) {
    unsigned bytes = file.consume_back(":f64")   ? sizeof(double)
                     : file.consume_back(":f32") ? sizeof(float)
                                                 : 0;
    limits.files.push_back({file.str(), bytes});
  }
  limits.verification = arguments.getLastArgValue(OPT_Verify);
  return Error::success();
}

static Error checkProgramChoice(const InputArgList &arguments,
                                const Options &options) {
  const TrialSettings &trials = options.trials;
  if (trials.build.empty() != trials.runs.empty())
    return inputError(
        "--build and --run go together, as in --build=make --run=./app");
  if (trials.build.empty())
    return Error::success();
  if (!options.files.empty() || !options.flags.empty())
    return inputError("with --build, the build names the files and the flags");
  if (const Arg *given =
          arguments.getLastArg(OPT_Arg, OPT_Input, OPT_Arch, OPT_CudaPath,
                               OPT_Kernel, OPT_Explain, OPT_LoadPassPlugin))
    return inputError(
        "with --build, '" + given->getSpelling().rtrim('=') +
        "' has no effect; the program's arguments go in --run, and "
        "the compiler's after 'launch'");
  if (options.choices.floats == Narrowing::Storage ||
      options.choices.integers == Narrowing::Storage)
    return inputError(
        "with --build, buffers are narrowed only by a plan that the "
        "build gives to 'launch'");
  return Error::success();
}

Error parseTrials(const InputArgList &arguments, Options &options) {
  static constexpr std::pair<StringRef, double> times[] = {
      {"s", 1}, {"m", 60}, {"h", 3600}};
  if (!options.runsTrials())
    return Error::success();
  for (const Arg *given :
       arguments.filtered(OPT_Verify, OPT_Build, OPT_Run, OPT_Launcher,
                          OPT_WorkDir, OPT_Compare, OPT_IgnoreOutput))
    if (StringRef(given->getValue()).trim().empty())
      return inputError("'" + given->getSpelling().rtrim('=') +
                        "' needs a value");
  TrialSettings &trials = options.trials;
  if (Error error = parseLimits(arguments, trials.limits))
    return error;
  if (Error error = readAmount(arguments, OPT_Budget, times,
                               "a time such as 90s, 10m or 2h", trials.budget))
    return error;
  trials.inputs = arguments.getAllArgValues(OPT_Input);
  if (trials.inputs.empty())
    trials.inputs.emplace_back();
  trials.launcher = arguments.getLastArgValue(OPT_Launcher);
  trials.build = arguments.getLastArgValue(OPT_Build);
  trials.runs = arguments.getAllArgValues(OPT_Run);
  trials.workFolder = arguments.getLastArgValue(OPT_WorkDir);
  if (!trials.limits.tolerance && trials.limits.verification.empty())
    return inputError(
        "'" + describe(options.command).name +
        "' needs --tolerance, such as --tolerance=1e-4, or a test "
        "of your own with --verify");
  if (options.command == Command::Tune && options.output.empty())
    return inputError(
        "'tune' needs -o with the config file to write, such as -o "
        ".gpu-rewrite");
  return checkProgramChoice(arguments, options);
}

} // namespace gpurw
