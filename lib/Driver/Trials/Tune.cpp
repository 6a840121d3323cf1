//===- Tune.cpp - The tune command ----------------------------------------===//

#include "../Commands.h"
#include "Experiment.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/InputLimits.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Tuning/Search.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gpurw {
namespace {

class Tuner {
public:
  explicit Tuner(Session &session)
      : session(session), options(session.options), experiment(session) {}

  Error run();
  /// Once trials have been made, the folder from which a later run goes on.
  std::string findJournal() const;

private:
  Error readBase();
  Error checkReach() const;
  std::string describeSetup() const;
  Expected<const Trial &> verify(const Tuning &tuning, StringRef purpose);
  Expected<const Trial &> conclude(const Trial *best);
  void printConclusion(const Trial &result) const;

  Session &session;
  const Options &options;
  Experiment experiment;
  /// The config file that the result adds to. Empty if there is none.
  std::string basePath;
  std::string baseText;
  Config base;
  /// The result's.
  std::string text;
  bool hasGain = false;
};

} // namespace

Error Tuner::readBase() {
  bool isFile = options.output != "-";
  StringRef folder = sys::path::parent_path(options.output);
  if (sys::fs::is_directory(options.output) ||
      (!folder.empty() && !sys::fs::is_directory(folder)))
    return inputError("cannot write '" + options.output +
                      "': it is a folder, or lies in none");
  std::vector<std::string> sources = options.listSources();
  basePath = options.findConfig(sources.empty() ? "./source" : sources.front())
                 .value_or(isFile && sys::fs::is_regular_file(options.output)
                               ? options.output
                               : "");
  if (basePath.empty())
    return Error::success();
  if (Error error = readSettingsFile(basePath).moveInto(baseText))
    return error;
  if (Error error = Config::parse(basePath, baseText).moveInto(base))
    return error;
  if (isFile &&
      sys::path::parent_path(getRealPath(basePath)) !=
          sys::path::parent_path(getRealPath(options.output)) &&
      any_of(base.entries,
             [](const auto &entry) { return !entry.file.empty(); }))
    return inputError(
        "the result repeats '" + basePath +
        "', whose entries name files from its own folder; have -o "
        "write into that folder");
  return Error::success();
}

/// The result has to stand in for the config of every source.
Error Tuner::checkReach() const {
  if (!options.configFile.empty())
    return Error::success();
  bool isFound = sys::path::filename(options.output) == Config::fileName;
  std::string result = getRealPath(options.output);
  for (const UnitRecord &unit : experiment.bench->getUnits()) {
    std::string own =
        getRealPath(Config::findAbove(unit.source)
                        .value_or(basePath.empty() ? result : basePath));
    bool isNearer =
        isFound && own != result &&
        !isWithin(sys::path::parent_path(own), sys::path::parent_path(result));
    if (isNearer || (own != result && own != getRealPath(basePath)))
      return inputError("'" + unit.source + "' is steered by '" + own +
                        "', and would not be by the result; have -o name that "
                        "file, or choose one for all with --config");
  }
  return Error::success();
}

/// All that the verdict of a trial rests on, but for the sources.
std::string Tuner::describeSetup() const {
  std::string setup = GPURW_VERSION + replaceTunedSection(baseText, "");
  for (ArrayRef<std::string> words = ArrayRef(options.words).drop_front();
       !words.empty();) {
    StringRef word = words.consume_front();
    if (is_contained({"-j", "--budget", "--report"}, word))
      words = words.drop_front(!words.empty());
    else if (!word.starts_with("-j") && !word.starts_with("--budget=") &&
             !word.starts_with("--report="))
      setup += "\n" + word.str();
  }
  return setup;
}

std::string Tuner::findJournal() const {
  return experiment.folder && experiment.folder->keepsJournal
             ? getPathFrom(getRealPath("."), experiment.folder->path)
             : "";
}

/// What runs is what the file will say.
Expected<const Trial &> Tuner::verify(const Tuning &tuning, StringRef purpose) {
  text = replaceTunedSection(baseText, tuning.format());
  Expected<Config> written = Config::parse(options.output, text);
  if (!written)
    return internalError("the result cannot be read: " +
                         toString(written.takeError()));
  return experiment.runShown({written->tuned, purpose.str()});
}

Expected<const Trial &> Tuner::conclude(const Trial *best) {
  constexpr size_t mostAttempts = 3;
  std::vector<const Trial *> ranked = experiment.bench->listTrials();
  llvm::sort(ranked, [](const Trial *a, const Trial *b) {
    return a->verdict.getCost() < b->verdict.getCost();
  });
  if (best) {
    std::erase_if(ranked, [&](const Trial *each) {
      return each->number == best->number;
    });
    ranked.insert(ranked.begin(), best);
  }
  // On the CPU, even a trial that narrows nothing gains from vector math.
  double least = 1;
  for (const Trial *each : ranked)
    if (!each->changesAnything && each->verdict.passes())
      least = std::max(least, each->verdict.getSpeedup());
  auto gains = [&](const Trial &trial) {
    return trial.verdict.passes() && trial.changesAnything &&
           trial.verdict.getSpeedup() >
               least * (1 + experiment.evidence.margin);
  };
  std::erase_if(ranked, [&](const Trial *each) { return !gains(*each); });
  for (const Trial *each : ArrayRef(ranked).take_front(mostAttempts)) {
    session.log << "gpu-rewrite: verifying trial " << each->number << "\n";
    Expected<const Trial &> last = verify(each->tuning, each->purpose);
    hasGain = last && gains(*last);
    if (!last || hasGain)
      return last;
  }
  Tuning nothing;
  nothing.policy = {Narrowing::Keep, Narrowing::Keep, MathPolicy::Accurate, {}};
  Expected<const Trial &> last = verify(nothing, "nothing narrowed");
  if (!last || last->verdict.passes())
    return last;
  experiment.show(*last);
  return inputError("the program fails even with nothing narrowed; options or "
                    "comments may force a change, or an output may differ from "
                    "run to run (see --ignore-output and --ignore-buffer)");
}

void Tuner::printConclusion(const Trial &result) const {
  const Bench &bench = *experiment.bench;
  raw_ostream &os = options.output == "-" ? session.log : session.out;
  if (hasGain)
    os << "the best trial is "
       << experiment.evidence.describeSpeed(result.verdict.getSpeedup())
       << (experiment.evidence.isEstimate ? " by estimate" : "")
       << ", with an error of " << formatError(result.verdict.getError());
  else
    os << "nothing " << (bench.hasSpentBudget() ? "tried so far " : "")
       << "beats the original"
       << (options.device == Device::Cpu ? "'s types" : "")
       << ", so the config narrows nothing";
  os << formatv("; trials: {0}, runs for blame: {1}\n",
                bench.listTrials().size(), bench.countShadowRuns());
  if (bench.hasSpentBudget())
    os << "the budget has ended the search"
       << (findJournal().empty()
               ? ""
               : "; the same command goes on from '" + findJournal() + "'")
       << "\n";
  if (options.output != "-")
    os << "'rewrite', 'compile' and 'launch' apply it "
       << (sys::path::filename(options.output) == Config::fileName
               ? "to the sources below it"
               : "with --config=" + quoteForShell(options.output))
       << "\n";
}

Error Tuner::run() {
  if (Error error = readBase())
    return error;
  TrialRequest common;
  common.replacesTuned = true;
  common.config = basePath;
  PolicyChoices &policy = common.tuning.policy;
  policy = options.choices;
  if (!policy.card && !base.policy.card && options.namesArchs)
    for (const std::string &arch : options.archs)
      if (findGpuCosts(arch)->description == options.gpuCosts.description)
        policy.card = arch;
  if (Error error = experiment.begin(common))
    return error;
  if (Error error = checkReach())
    return error;
  Bench &bench = *experiment.bench;
  Expected<unsigned> earlier = bench.resume(describeSetup());
  if (!earlier)
    return earlier.takeError();
  experiment.folder->keepsJournal = options.output != "-";
  if (*earlier > 0)
    session.log << "gpu-rewrite: going on after " << *earlier << " trials\n";
  session.log << "gpu-rewrite: speed is the original's time over the trial's, "
              << experiment.evidence.describeMethod() << "\n";

  Expected<const Trial &> first = bench.runHere(
      {common.tuning, "as the rules would have it"}, /*isAfresh=*/false);
  if (!first)
    return first.takeError();
  // What the user has chosen is not searched.
  PolicyChoices chosen = policy.orElse(base.policy);
  SearchSpace space{options.trials.limits.tolerance, bench.getMargin()};
  space.variesFloats =
      chosen.floats.value_or(Narrowing::Compute) >= Narrowing::Compute;
  space.variesMath = !chosen.math;
  space.variesStorage = !chosen.floats && options.trials.build.empty();
  const Trial *best = search(bench, *first, space);
  if (Error error = bench.takeError(); error || isInterrupted())
    return error;

  Expected<const Trial &> result = conclude(best);
  if (!result)
    return result.takeError();
  experiment.show(*result);
  if (Error error = experiment.finish(*result, {{options.output, text}}))
    return error;
  experiment.folder->keepsJournal &= bench.hasSpentBudget();
  if (!hasGain || first->verdict.getCost() < result->verdict.getCost())
    printHints(first->verdict, session.printer);
  printConclusion(*result);
  return Error::success();
}

Expected<int> tuneProgram(Session &session) {
  Tuner tuner(session);
  Error error = tuner.run();
  if (!isInterrupted())
    return error ? Expected<int>(std::move(error)) : 0;
  consumeError(std::move(error));
  if (std::string journal = tuner.findJournal(); !journal.empty())
    session.log << "gpu-rewrite: interrupted; the same command goes on from '"
                << journal << "'\n";
  return interruptedStatus;
}

} // namespace gpurw
