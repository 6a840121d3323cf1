//===- Check.cpp - The check command --------------------------------------===//

#include "../Commands.h"
#include "Experiment.h"
#include "gpu-rewrite/Tuning/Search.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace gpurw {

static void printRemedy(const Remedy &remedy, DiagnosticPrinter &printer) {
  const Culprit &culprit = remedy.culprit;
  printer.print(culprit.position, SourceMgr::DK_Warning,
                culprit.describe() + " [" + getName(culprit.fault) + "]");
  std::map<std::string, std::set<unsigned>> feeders;
  for (const SourcePosition &feeder : remedy.feeders)
    feeders[feeder.file].insert(feeder.line);
  std::string advice = "'// gpu-rewrite: keep' on this line keeps it as it is";
  for (const auto &[file, lines] : feeders)
    advice += formatv("{0} line{1} {2:$[, ]}{3}",
                      file == feeders.begin()->first
                          ? "; its operands need that comment too, on"
                          : ", and",
                      lines.size() == 1 ? "" : "s", iterator_range(lines),
                      file == culprit.position.file ? "" : " of " + file);
  printer.note(culprit.position, advice);
}

static void explain(Session &session, Bench &bench, const Evidence &evidence,
                    const Trial &failed) {
  constexpr unsigned rounds = 4;
  Repair found =
      repair(bench, failed, rounds, session.options.trials.limits.tolerance);
  if (isInterrupted())
    return;
  printHints(failed.verdict, session.printer);
  // Lines that only round, and within the tolerance, share the blame alike.
  std::vector<std::string> others;
  for (const Remedy &remedy : found.remedies) {
    const Culprit &culprit = remedy.culprit;
    if (&remedy == &found.remedies.front() || evidence.isNotable(culprit) ||
        !remedy.feeders.empty())
      printRemedy(remedy, session.printer);
    else
      others.push_back(
          formatv("{0}:{1}", culprit.position.file, culprit.position.line));
  }
  if (!others.empty())
    session.printer.print(
        {}, SourceMgr::DK_Note,
        "these add rounding of their own, and need the comment too: " +
            llvm::join(others, ", "));
  if (found.remedies.empty())
    session.log << "gpu-rewrite: no line is found to blame"
                << (bench.shadowProblem.empty() ? ""
                                                : ": " + bench.shadowProblem)
                << "\n";
  else if (found.trial && found.trial->verdict.passes())
    session.log << "gpu-rewrite: with these lines kept, a further run passes, "
                   "with an error of "
                << formatError(found.trial->verdict.getError()) << "\n";
  else
    session.log << "gpu-rewrite: keeping these lines is not enough; "
                   "'gpu-rewrite tune' searches further\n";
}

static std::string summarize(const Verdict &verdict,
                             std::optional<double> tolerance) {
  std::set<std::string> failing;
  for (const Deviation &each : verdict.deviations)
    if (!each.passes)
      failing.insert(each.getName());
  std::string text = failing.empty()
                         ? "the check passes"
                         : "the check fails in " + listSome(failing);
  double error = verdict.getError();
  if (failing.empty() ||
      (tolerance && error > *tolerance && std::isfinite(error)))
    text += "; the greatest norm-wise error is " + formatError(error) +
            (tolerance ? ", and the tolerance " + formatError(*tolerance) : "");
  return text;
}

static Expected<int> check(Session &session) {
  const Options &options = session.options;
  TrialRequest common;
  common.tuning.policy = options.choices;
  common.config = options.configFile;
  Experiment experiment(session);
  if (Error error = experiment.begin(common))
    return error;
  Expected<const Trial &> trial = experiment.runShown({common.tuning, ""});
  if (!trial)
    return trial.takeError();
  experiment.show(*trial);
  bool passes = trial->verdict.passes();
  if (!passes)
    explain(session, *experiment.bench, experiment.evidence, *trial);
  if (Error error = experiment.finish(*trial, {}))
    return error;
  if (!trial->changesAnything)
    session.log
        << "gpu-rewrite: the rewrite changes no operation; 'gpu-rewrite "
           "run --explain' says why\n";
  session.out << summarize(trial->verdict, options.trials.limits.tolerance)
              << "\n";
  return passes ? 0 : 1;
}

Expected<int> checkProgram(Session &session) {
  Expected<int> status = check(session);
  if (!isInterrupted())
    return status;
  consumeError(status.takeError());
  return interruptedStatus;
}

} // namespace gpurw
