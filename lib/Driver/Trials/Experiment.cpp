//===- Experiment.cpp - What check and tune both set up -------------------===//

#include "Experiment.h"
#include "../Commands.h"
#include "core/devices.h"
#include "gpu-rewrite/Driver/Ledger.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace gpurw {

/// The trials of `tune` have a name that a later run finds.
Error Experiment::openFolder() {
  const Options &options = session.options;
  std::string place = options.trials.workFolder;
  if (options.command == Command::Tune && options.output != "-")
    return WorkFolder::open(
               (place.empty()
                    ? options.output
                    : place + "/" + sys::path::filename(options.output).str()) +
                   ".trials",
               /*isUnique=*/false)
        .moveInto(folder);
  // The machine that a launcher reaches has temporary files of its own.
  SmallString<128> temporary(".");
  if (options.trials.launcher.empty())
    sys::path::system_temp_directory(/*erasedOnReboot=*/true, temporary);
  return WorkFolder::open((place.empty() ? temporary.str().str() : place) +
                              "/gpu-rewrite-trials",
                          /*isUnique=*/true)
      .moveInto(folder);
}

Expected<std::string> Experiment::chooseFirstDevice() {
  const Options &options = session.options;
  Device device = options.device;
  if (sources)
    return getName(device).str();
  if (device == Device::Auto)
    return probe_cuda().is_usable ? "cuda" : "auto";
  if (Error error = chooseDevice(options, session.installation, session.log)
                        .moveInto(device))
    return error;
  return getName(device).str();
}

Error Experiment::begin(TrialRequest common) {
  const Options &options = session.options;
  catchInterrupts();
  if (Error error = openFolder())
    return error;
  ledger::addLeftover(options.command == Command::Tune && options.output != "-"
                          ? ledger::Leftover::Trials
                          : ledger::Leftover::Temporary,
                      folder->path);
  if (options.trials.build.empty())
    sources.emplace(session);
  else
    project = makeProjectBuilder(options.trials, folder->path);
  if (Error error = chooseFirstDevice().moveInto(common.device))
    return error;
  bench.emplace(
      BenchSettings{options.trials, common, session.installation.resources,
                    options.timeout,
                    hardware_concurrency(options.jobs).compute_thread_count(),
                    options.command == Command::Tune ? &session.log : nullptr},
      sources ? *sources : *project, *folder);
  Expected<ArrayRef<UnitRecord>> units = bench->buildOriginal();
  if (!units)
    return units.takeError();
  bool hasCuda =
      any_of(*units, [](const UnitRecord &unit) { return unit.isCuda; });
  std::string device = common.device;
  if (device == "auto") {
    device = hasCuda ? "emulator" : "cpu";
    session.log << "gpu-rewrite: running on the "
                << (hasCuda ? "emulator" : "CPU") << ", as "
                << probe_cuda().description << "\n";
  }
  if (device == "cpu" && hasCuda)
    return inputError("a CUDA program runs on a GPU or with --device=emulator");
  evidence.isEstimate = device == "emulator";
  if (evidence.isEstimate)
    evidence.device = units->front().costs.description;
  else if (!options.trials.launcher.empty())
    evidence.device =
        Twine("the launcher's ").concat(device == "cpu" ? "CPU" : "GPU").str();
  else
    evidence.device = device == "cpu" ? "the CPU" : probe_cuda().description;
  evidence.tolerance = options.trials.limits.tolerance;
  evidence.inputs = sources ? options.trials.inputs : options.trials.runs;

  std::vector<std::string> notes;
  if (Error error = bench->runOriginal(device, notes))
    return error;
  for (const std::string &note : std::set(notes.begin(), notes.end()))
    session.printer.print({}, SourceMgr::DK_Note, note);
  evidence.margin = bench->getMargin();
  return Error::success();
}

Expected<const Trial &> Experiment::runShown(const Candidate &candidate) {
  if (sources)
    sources->showsNext = true;
  return bench->runHere(candidate, /*isAfresh=*/true);
}

void Experiment::show(const Trial &trial) {
  evidence.verdict = trial.verdict;
  // With `-o -`, standard output is for the config.
  raw_ostream &os = session.options.output == "-" ? session.log : session.out;
  printVerdict(evidence, os);
  os.flush();
}

Error Experiment::finish(const Trial &trial, std::vector<OutputFile> outputs) {
  if (session.options.reportFile.empty())
    return writeFiles(outputs, session.out);
  Report report = sources ? std::move(sources->shown) : Report();
  bench->liftBudget();
  evidence.lines = bench->blame(trial);
  if (isInterrupted())
    return inputError("interrupted");
  for (const Culprit &line : evidence.lines)
    report.sources.try_emplace(
        line.position.file,
        expectedToOptional(readFile(line.position.file)).value_or(""));
  if (session.options.command == Command::Tune)
    for (const Trial *each : bench->listTrials())
      evidence.trials.push_back(
          {each->number, each->purpose, each->verdict.getSpeedup(),
           each->verdict.getError(), each->verdict.passes(),
           each->fingerprint == trial.fingerprint});
  report.evidence = evidence;
  outputs.push_back(session.formatReport(std::move(report)));
  return writeFiles(outputs, session.out);
}

void printHints(const Verdict &verdict, DiagnosticPrinter &printer) {
  auto failsIn = [&](bool ofKernel, auto isOfKind) {
    return any_of(verdict.deviations, [&](const Deviation &each) {
      return !each.passes && each.kernel.empty() != ofKernel && isOfKind(each);
    });
  };
  auto isAny = [](const Deviation &) { return true; };
  auto isAllError = [](const Deviation &each) { return each.normwise > 0.1; };
  if (failsIn(false, isAllError) && !failsIn(true, isAny))
    printer.print(
        {}, SourceMgr::DK_Note,
        "the kernels' results pass; if the number that fails is itself "
        "an error or a time, give --absolute=SIZE or "
        "--ignore-output=REGEX");
  if (failsIn(true, isAllError) && !failsIn(false, isAny))
    printer.print({}, SourceMgr::DK_Note,
                  "if a buffer that fails holds residuals near zero, give "
                  "--absolute=SIZE or --ignore-buffer=NAME");
}

} // namespace gpurw
