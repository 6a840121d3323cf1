//===- Judge.cpp - Runs a program, and judges it by the original ----------===//

#include "Judge.h"
#include "Compare.h"
#include "Disk.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Report.h"
#include "llvm/Support/FileSystem.h"

#include "probe/probe.h"
#include <thread>

using namespace llvm;

namespace gpurw {

Expected<Run> Judge::run(const BuiltProgram &program,
                         const RunRequest &request) const {
  FileLock lock(getLock(), !isEstimate() && settings.trials.launcher.empty());
  return runProbed(settings, program, request);
}

/// The probe may miss a kernel's last launch unless it knows its number.
Expected<Run> Judge::runToLastLaunch(const BuiltProgram &program,
                                     RunRequest request) const {
  Expected<Run> first = run(program, request);
  if (!first || !first->ending.isWell() ||
      all_of(first->kernels, [&](const auto &entry) {
        auto usual = request.earlier->kernels.find(entry.first);
        return usual == request.earlier->kernels.end() ||
               usual->second.launches == entry.second.launches;
      }))
    return first;
  request.earlier = &*first;
  request.folder += "-again";
  return run(program, request);
}

Expected<Run> Judge::runOriginal(const BuiltProgram &program,
                                 const RunRequest &request) const {
  Expected<Run> result = run(program, request);
  if (!result || result->ending.isWell())
    return result;
  std::string input = settings.trials.runs.empty()
                          ? settings.trials.inputs[request.input]
                          : settings.trials.runs[request.input];
  return inputError("the program fails before any rewrite: " +
                    (input.empty() ? "it " : "with '" + input + "' it ") +
                    result->ending.describe() +
                    (request.dawdles ? " in its second run" : "") +
                    quoteEnd(result->readText(result->getOutput()) +
                             result->readText(result->getErrorOutput())));
}

Expected<Judge::Costs> Judge::measure(const Run &first, RunRequest request,
                                      double *noise) const {
  constexpr unsigned mostRuns = 5;
  constexpr double enoughSeconds = 3;
  Costs least;
  std::vector<double> totals;
  auto add = [&](const Run &each) {
    double &total = totals.emplace_back();
    for (const auto &[key, kernel] : each.kernels) {
      double cost = isEstimate() ? kernel.estimate(costs) : kernel.seconds;
      double &known = least.try_emplace(key, cost).first->second;
      known = std::min(known, cost);
      total += cost;
    }
  };
  add(first);
  request.folder += "-timed";
  for (double spent = first.ending.seconds;
       !isEstimate() && settings.trials.launcher.empty() &&
       totals.size() < mostRuns && spent < enoughSeconds;) {
    Expected<Run> next = run(first.program, request);
    if (!next)
      return next.takeError();
    removeTree(request.folder);
    if (!next->ending.isWell())
      break;
    add(*next);
    spent += next->ending.seconds;
  }
  llvm::sort(totals);
  if (noise && totals.size() > 1 && totals[0] > 0)
    *noise = std::max(*noise, (totals[1] / totals[0]) - 1);
  return least;
}

static bool isWritten(const std::string &path) {
  return sys::fs::is_regular_file(path) && !sys::fs::is_symlink_file(path);
}

Error Judge::compare(const Run &run, const Reference &reference,
                     std::vector<Deviation> &deviations) const {
  const Limits &limits = settings.trials.limits;
  if (run.ending.hasHung) {
    std::string kernel = run.findRunningKernel();
    deviations.push_back(
        {"", "status",
         "it hangs: it " + run.ending.describe() +
             (kernel.empty() ? "" : ", in the kernel '" + kernel + "'"),
         false});
    return Error::success();
  }
  Three<const Run *> runs{&reference.first, &reference.second, &run};
  append_range(deviations, compareBuffers(runs, limits));
  auto readAll = [&](function_ref<std::string(const Run &)> read) {
    return Three<std::string>{read(*runs.original), read(*runs.again),
                              read(run)};
  };
  for (auto [name, getPath] : {std::pair("standard output", &Run::getOutput),
                               {"standard error", &Run::getErrorOutput}}) {
    Three<std::string> texts = readAll(
        [&](const Run &each) { return each.readText((each.*getPath)()); });
    if (!texts.original.empty() || !texts.rewritten.empty())
      compareFile(texts, 0, limits,
                  deviations.emplace_back(Deviation{"", name}));
  }
  for (const ComparedFile &file : limits.files) {
    Deviation &deviation = deviations.emplace_back(Deviation{"", file.path});
    if (!isWritten(run.locate(file.path)))
      deviation = {"", file.path, "is no longer written", false};
    else
      compareFile(readAll([&](const Run &each) {
                    return each.readText(each.locate(file.path));
                  }),
                  file.numberBytes, limits, deviation);
  }
  deviations.push_back(
      {"", "status", "it " + run.ending.describe(), run.ending.isWell()});
  if (limits.verification.empty())
    return Error::success();
  Expected<std::string> failure = verify(settings, run, reference.first);
  if (!failure)
    return failure.takeError();
  deviations.push_back({"", "--verify",
                        failure->empty() ? "it passes" : "it " + *failure,
                        failure->empty()});
  return Error::success();
}

/// Judges the second run as if it were rewritten.
Error Judge::checkReference(const Reference &reference,
                            std::vector<std::string> &notes) const {
  const Limits &limits = settings.trials.limits;
  const Run &first = reference.first;
  if (first.listTraces(".values").size() < first.listTraces(".running").size())
    return inputError("there is no room in '" + workFolder +
                      "' for the kernels' results; --work-dir names another "
                      "place");
  std::set<std::string> unnamed;
  for (const std::string &path : first.listWrittenFiles())
    if (none_of(limits.files, [&](const ComparedFile &file) {
          return first.locate(file.path) == first.locate(path);
        }))
      unnamed.insert(path);
  for (const ComparedFile &file : limits.files)
    if (!isWritten(first.locate(file.path)))
      return inputError(
          "--compare names '" + file.path +
          "', which the original program does not write" +
          (unnamed.empty() ? "" : "; it writes " + listSome(unnamed)));
  if (!unnamed.empty() && limits.verification.empty())
    notes.push_back("the program writes " + listSome(unnamed) +
                    ", which only --compare=FILE would compare");
  std::vector<Deviation> deviations;
  if (Error error = compare(reference.second, reference, deviations))
    return error;
  for (const Deviation &each : deviations)
    if (each.isPartial)
      notes.push_back("of '" + each.getName() + "' only " +
                      std::to_string(probe::most_buffer_bytes >> 20) +
                      " MB are compared");
  if (!limits.verification.empty())
    return deviations.back().passes
               ? Error::success()
               : inputError("--verify fails before any rewrite: " +
                            deviations.back().detail);
  if (none_of(deviations, [](const Deviation &each) {
        return each.compared + each.setAside > 0 && !each.kernel.empty();
      })) {
    std::string text =
        "no value that a kernel writes can be compared; a program that reads "
        "standard input needs --input='< FILE'";
    // A kernel may also just print, or write where it cannot be followed.
    if (limits.ignoredBuffers.empty() && !deviations.front().kernel.empty())
      return inputError(
          text + ", and one whose buffers do not matter --ignore-buffer='*'");
    notes.push_back(text);
  }
  // A count that stays the same says nothing of the numbers.
  std::erase_if(deviations,
                [](const Deviation &each) { return each.kernel.empty(); });
  if (any_of(deviations, [](const Deviation &each) { return each.hasReals; }))
    std::erase_if(deviations,
                  [](const Deviation &each) { return !each.hasReals; });
  if (any_of(deviations,
             [](const Deviation &each) { return each.setAside > 0; }) &&
      none_of(deviations,
              [](const Deviation &each) { return each.compared > 0; }))
    return inputError(
        "two runs of the original program differ in all that its kernels "
        "write, so no error can be measured; give it a fixed seed, or judge it "
        "with --verify");
  return Error::success();
}

Error Judge::learn(const BuiltProgram &original,
                   std::vector<std::string> &notes) {
  constexpr double estimateMargin = 0.002;
  constexpr double leastMeasuredMargin = 0.03;
  margin = isEstimate() ? estimateMargin : leastMeasuredMargin;
  references.resize(original.commands.size());
  auto makeRequest = [&](size_t input, const char *name) {
    return RunRequest{input,
                      workFolder + "/original/" + name + std::to_string(input),
                      settings.request.device, settings.timeout};
  };
  for (auto [input, reference] : enumerate(references)) {
    RunRequest request = makeRequest(input, "first-");
    if (Error error = runOriginal(original, request).moveInto(reference.first))
      return error;
    if (Error error = measure(reference.first, request, &margin)
                          .moveInto(reference.costs))
      return error;
  }
  if (all_of(references,
             [](const Reference &each) { return each.first.kernels.empty(); }))
    return inputError(
        "the program has launched no kernel that gpu-rewrite has compiled, so "
        "there is nothing to compare" +
        quoteEnd(references.front().first.readText(
            references.front().first.getOutput())));
  // A seed that is taken from the clock has to show.
  std::this_thread::sleep_until(std::chrono::ceil<std::chrono::seconds>(
                                    std::chrono::system_clock::now()) +
                                std::chrono::milliseconds(20));
  for (auto [input, reference] : enumerate(references)) {
    RunRequest request = makeRequest(input, "second-");
    request.earlier = &reference.first;
    request.dawdles = true;
    if (request.limit)
      request.limit = (2 * *request.limit) + 2;
    if (Error error = runOriginal(original, request).moveInto(reference.second))
      return error;
    // Only the second run has known which launches are the last.
    std::swap(reference.first, reference.second);
    if (Error error = checkReference(reference, notes))
      return error;
  }
  return Error::success();
}

Expected<Verdict> Judge::judge(const BuiltProgram &program,
                               const std::string &folder) const {
  constexpr double slowdown = 10;
  constexpr double leastWait = 5;
  Verdict verdict;
  std::map<std::string, KernelSpeed> speeds;
  for (auto [input, reference] : enumerate(references)) {
    double usual = reference.second.ending.seconds;
    RunRequest request{
        input, folder + "/run", settings.request.device,
        settings.timeout.value_or(
            std::max((slowdown + settings.jobs) * usual, usual + leastWait)),
        &reference.first};
    Expected<Run> own = runToLastLaunch(program, request);
    if (!own)
      return own.takeError();
    size_t known = verdict.deviations.size();
    if (Error error = compare(*own, reference, verdict.deviations))
      return error;
    for (Deviation &each : drop_begin(verdict.deviations, known))
      each.input = input;
    verdict.hasHung = own->ending.hasHung;
    if (verdict.hasHung ||
        (own->kernels.size() < reference.costs.size() && !own->ending.isWell()))
      return verdict;
    Expected<Costs> spent = measure(*own, request);
    if (!spent)
      return spent.takeError();
    for (const auto &[key, kernel] : reference.second.kernels)
      speeds[kernel.name].before += reference.costs.at(key);
    for (const auto &[key, kernel] : own->kernels) {
      auto same = reference.second.kernels.find(key);
      KernelSpeed &speed =
          speeds[same == reference.second.kernels.end() ? kernel.name
                                                        : same->second.name];
      speed.after += spent->at(key);
      speed.launches += kernel.launches;
    }
  }
  for (auto &[name, speed] : speeds)
    verdict.speeds.emplace_back(std::move(speed)).name = name;
  return verdict;
}

Expected<std::vector<Run>> Judge::runShadow(const BuiltProgram &program,
                                            const std::string &folder,
                                            const std::string &device) const {
  constexpr double slowdown = 30;
  constexpr double leastLimit = 30;
  std::vector<Run> runs;
  for (auto [input, reference] : enumerate(references))
    if (Error error =
            run(program,
                {input, folder + "/run-" + std::to_string(input), device,
                 std::max(leastLimit,
                          slowdown * reference.second.ending.seconds)})
                .moveInto(runs.emplace_back()))
      return error;
  return runs;
}

} // namespace gpurw
