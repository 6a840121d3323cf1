//===- Bench.cpp - Builds, runs and judges trials -------------------------===//
//
// A trial is built and run by a fork of this process, which finds the source
// parsed, and cannot take the search down with it.
//
//===----------------------------------------------------------------------===//

#include "gpu-rewrite/Tuning/Bench.h"
#include "Blame.h"
#include "Disk.h"
#include "Judge.h"
#include "Records.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Report.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <csignal>
#include <sys/prctl.h>
#include <sys/wait.h>

using namespace llvm;

namespace gpurw {

const LineFacts *Trial::findLine(const Anchor &anchor) const {
  auto found = find_if(
      lines, [&](const LineFacts &line) { return line.anchor == anchor; });
  return found == lines.end() ? nullptr : &*found;
}

const LineFacts *Trial::findLine(const SourcePosition &position) const {
  auto found = find_if(lines, [&](const LineFacts &line) {
    return line.position.line == position.line &&
           line.position.file == position.file;
  });
  return found == lines.end() ? nullptr : &*found;
}

static void addUnit(const UnitRecord &unit, Trial &trial) {
  trial.fingerprint = hashText(trial.fingerprint + unit.fingerprint);
  trial.changesAnything |= unit.changesAnything;
  for (const Anchor &buffer : unit.buffers)
    if (!is_contained(trial.buffers, buffer))
      trial.buffers.push_back(buffer);
  for (const LineFacts &line : unit.lines) {
    const LineFacts *same = trial.findLine(line.anchor);
    if (!same) {
      trial.lines.push_back(line);
      continue;
    }
    LineFacts &known = trial.lines[same - trial.lines.data()];
    for (bool LineFacts::*flag :
         {&LineFacts::isNarrowed, &LineFacts::isHeld,
          &LineFacts::isUnprofitable, &LineFacts::isSum,
          &LineFacts::hasFastMath, &LineFacts::hasSlowMath})
      known.*flag |= line.*flag;
    known.gain += line.gain;
    append_range(known.feeders, line.feeders);
  }
}

Bench::Bench(BenchSettings settings, Builder &builder, const WorkFolder &folder)
    : settings(std::move(settings)), builder(builder), folder(folder),
      start(std::chrono::steady_clock::now()) {}

Bench::~Bench() { consumeError(takeError()); }

Error Bench::takeError() {
  std::optional<Error> taken = std::exchange(problem, std::nullopt);
  return taken ? std::move(*taken) : Error::success();
}

double Bench::getMargin() const { return judge->getMargin(); }

Expected<TrialRequest> Bench::prepare(TrialRequest::Kind kind,
                                      const Tuning &tuning, unsigned slot) {
  TrialRequest request = settings.request;
  request.kind = kind;
  request.tuning = tuning;
  request.folder = folder.path + (kind == TrialRequest::Kind::Original
                                      ? "/original"
                                      : "/trial-" + std::to_string(slot));
  if (Error error = makeEmptyFolder(request.folder))
    return error;
  return request;
}

Expected<ArrayRef<UnitRecord>> Bench::buildOriginal() {
  Expected<TrialRequest> request =
      prepare(TrialRequest::Kind::Original, settings.request.tuning, 0);
  if (!request)
    return request.takeError();
  if (Error error = builder.build(*request, 0).moveInto(original))
    return error;
  if (Error error =
          UnitRecord::loadAll(request->folder).moveInto(originalUnits))
    return error;
  if (originalUnits.empty())
    return inputError(
        settings.trials.build.empty()
            ? "there is no kernel to try"
            : "the build has compiled no kernel through 'gpu-rewrite launch'; "
              "put that in front of its compiler, as in --build='make "
              "NVCC=\"gpu-rewrite launch nvcc\"'");
  return originalUnits;
}

Error Bench::runOriginal(const std::string &device,
                         std::vector<std::string> &notes) {
  settings.request.device = device;
  std::set<std::string> hidden;
  for (const UnitRecord &unit : originalUnits)
    hidden.insert(unit.hiddenWriters.begin(), unit.hiddenWriters.end());
  if (!hidden.empty())
    notes.push_back("some of the memory that is written by " +
                    listSome(hidden) +
                    " cannot be found or has no single type; errors there show "
                    "only in later results");
  judge = std::make_unique<Judge>(settings, originalUnits.front().costs,
                                  folder.path);
  return judge->learn(original, notes);
}

Expected<unsigned> Bench::resume(const std::string &setup) {
  std::string all = setup + settings.request.device;
  for (const UnitRecord &unit : originalUnits)
    for (const std::string &file : unit.userFiles)
      all += hashText(readOrEmpty(file));
  if (Error error = folder.beginJournal(hashText(all)))
    return error;
  for (const std::string &path : listFolder(folder.getJournal())) {
    std::optional<Trial> loaded = path.ends_with(".trial")
                                      ? expectedToOptional(loadTrial(path))
                                      : std::nullopt;
    if (!loaded)
      continue;
    const Trial &trial = trials[loaded->tuning.format()] = *loaded;
    distinct.try_emplace(trial.fingerprint, &trial);
  }
  return distinct.size();
}

Expected<Trial> Bench::attempt(const Candidate &candidate, unsigned slot,
                               bool isAfresh) {
  Expected<TrialRequest> request =
      prepare(TrialRequest::Kind::Rewritten, candidate.tuning, slot);
  if (!request)
    return request.takeError();
  BuiltProgram program;
  if (FileLock lock = judge->shareMachine();
      Error error = builder.build(*request, slot).moveInto(program))
    return error;
  Expected<std::vector<UnitRecord>> units =
      UnitRecord::loadAll(request->folder);
  if (!units)
    return units.takeError();
  for (const UnitRecord &wanted : originalUnits)
    if (none_of(*units, [&](const UnitRecord &unit) {
          return unit.source == wanted.source;
        }))
      return inputError("the build has not compiled '" + wanted.source +
                        "' again, though the file is newer; have --build clean "
                        "first");
  Trial trial;
  trial.tuning = candidate.tuning;
  trial.purpose = candidate.purpose;
  for (const UnitRecord &unit : *units)
    addUnit(unit, trial);
  if (isAfresh || !distinct.contains(trial.fingerprint))
    if (Error error =
            judge->judge(program, request->folder).moveInto(trial.verdict))
      return error;
  return trial;
}

const Trial &Bench::admit(Trial trial, bool isAfresh) {
  auto same = distinct.find(trial.fingerprint);
  bool isNew = same == distinct.end();
  trial.number = isNew ? distinct.size() + 1 : same->second->number;
  if (!isNew && isAfresh)
    return *repeated.emplace_back(std::make_unique<Trial>(std::move(trial)));
  if (!isNew) {
    trial.verdict = same->second->verdict;
    trial.purpose = same->second->purpose;
  }
  std::string text = trial.tuning.format();
  const Trial &kept = trials.try_emplace(text, std::move(trial)).first->second;
  distinct.try_emplace(kept.fingerprint, &kept);
  if (sys::fs::exists(folder.getJournal()))
    if (Error error = saveTrial(
            folder.getJournal() + "/" + hashText(text) + ".trial", kept))
      problem = joinErrors(takeError(), std::move(error));
  if (!isNew || !settings.progress)
    return kept;
  const Verdict &verdict = kept.verdict;
  *settings.progress << formatv("  trial {0,2}: {1}", kept.number,
                                verdict.passes()  ? "passes"
                                : verdict.hasHung ? "hangs "
                                                  : "fails ");
  if (!verdict.speeds.empty())
    *settings.progress << formatv("  error {0,-7}  speed {1,5:F2}",
                                  formatError(verdict.getError()),
                                  verdict.getSpeedup());
  *settings.progress << "  " << kept.purpose;
  if (auto failing =
          find_if(verdict.deviations,
                  [](const Deviation &each) { return !each.passes; });
      failing != verdict.deviations.end())
    *settings.progress << " (" << failing->getName() << ")";
  *settings.progress << "\n";
  settings.progress->flush();
  return kept;
}

Expected<const Trial &> Bench::runHere(const Candidate &candidate,
                                       bool isAfresh) {
  Expected<Trial> trial = attempt(candidate, 0, isAfresh);
  if (!trial)
    return trial.takeError();
  return admit(std::move(*trial), isAfresh);
}

void Bench::attemptTogether(ArrayRef<const Candidate *> candidates) {
  auto getResult = [&](size_t slot) {
    return folder.path + "/result-" + std::to_string(slot);
  };
  std::vector<pid_t> workers;
  for (auto [slot, candidate] : enumerate(candidates)) {
    removeTree(getResult(slot));
    workers.push_back(fork());
    if (workers.back() != 0)
      continue;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    Expected<Trial> trial = attempt(*candidate, slot, /*isAfresh=*/false);
    consumeError(
        trial ? saveTrial(getResult(slot), *trial)
              : writeWhole(getResult(slot), toString(trial.takeError())));
    _exit(0);
  }
  for (auto [slot, candidate, worker] : enumerate(candidates, workers)) {
    while (worker > 0 && waitpid(worker, nullptr, WNOHANG) == 0) {
      if (isInterrupted())
        kill(worker, SIGTERM);
      usleep(2000);
    }
    std::optional<Trial> trial = expectedToOptional(loadTrial(getResult(slot)));
    if (!trial && isInterrupted())
      continue;
    if (!trial) {
      std::string cause = readOrEmpty(getResult(slot));
      trial.emplace().tuning = candidate->tuning;
      trial->fingerprint = hashText(candidate->tuning.format());
      trial->verdict.deviations.push_back({"", "build", cause, false});
      trial->purpose = candidate->purpose + ", which cannot be tried: " +
                       (cause.empty() ? "its process has died" : cause);
    }
    admit(std::move(*trial), /*isAfresh=*/false);
  }
}

bool Bench::mayGoOn() {
  bool isLate = settings.trials.budget &&
                std::chrono::steady_clock::now() - start >
                    std::chrono::duration<double>(*settings.trials.budget);
  isOverBudget |= isLate;
  return !isLate && !problem && !isInterrupted();
}

const Trial *Bench::run(ArrayRef<Candidate> candidates) {
  std::string wanted = candidates.front().tuning.format();
  if (!trials.contains(wanted) && mayGoOn()) {
    std::vector<const Candidate *> batch;
    std::set<std::string> texts;
    for (const Candidate &candidate : candidates)
      if (std::string text = candidate.tuning.format();
          batch.size() < settings.jobs && !trials.contains(text) &&
          texts.insert(text).second)
        batch.push_back(&candidate);
    attemptTogether(batch);
  }
  auto found = trials.find(wanted);
  return found == trials.end() ? nullptr : &found->second;
}

Expected<std::vector<Culprit>> Bench::runShadow(const Trial &trial) {
  Expected<TrialRequest> request =
      prepare(TrialRequest::Kind::Shadow, trial.tuning, 0);
  if (!request)
    return request.takeError();
  Expected<BuiltProgram> program = builder.build(*request, 0);
  if (!program)
    return program.takeError();
  Expected<std::vector<UnitRecord>> units =
      UnitRecord::loadAll(request->folder);
  if (!units)
    return units.takeError();
  // Array kernels have their shadows on the CPU.
  bool hasCuda = any_of(*units, [](auto &unit) { return unit.isCuda; });
  Expected<std::vector<Run>> runs = judge->runShadow(
      *program, request->folder, hasCuda ? request->device : "cpu");
  if (!runs)
    return runs.takeError();
  for (const Run &each : *runs)
    if (!each.ending.isWell())
      shadowProblem = "the run that follows errors " + each.ending.describe();
  return findCulprits(*runs, *units);
}

ArrayRef<Culprit> Bench::blame(const Trial &trial) {
  if (culprits.contains(trial.fingerprint))
    return culprits[trial.fingerprint];
  std::string file = folder.getJournal() + "/" + trial.fingerprint + ".blame";
  if (auto known = expectedToOptional(loadCulprits(file)))
    return culprits[trial.fingerprint] = std::move(*known);
  if (!mayGoOn())
    return {};
  shadowProblem.clear();
  std::vector<Culprit> &found = culprits[trial.fingerprint];
  if (Error error = runShadow(trial).moveInto(found))
    shadowProblem = toString(std::move(error));
  else if (sys::fs::exists(folder.getJournal()))
    consumeError(saveCulprits(file, found));
  return found;
}

std::vector<const Trial *> Bench::listTrials() const {
  std::vector<const Trial *> all;
  append_range(all, make_second_range(distinct));
  llvm::sort(all, [](const Trial *a, const Trial *b) {
    return a->number < b->number;
  });
  return all;
}

} // namespace gpurw
