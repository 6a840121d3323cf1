//===- Run.cpp - One run of a program under the probe ---------------------===//
//
// runtime/probe/recorder.cpp writes the traces, and mirror.h there explains the
// folder `root`.
//
//===----------------------------------------------------------------------===//

#include "Run.h"
#include "Disk.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <filesystem>
#include <sstream>

using namespace llvm;

namespace gpurw {

/// A card computes while it waits for memory, though never perfectly.
double KernelTotals::estimate(const DeviceCosts &costs) const {
  constexpr double unhiddenShare = 1.0 / 8;
  double compute =
      instructions + (doubles * (costs.doubleOperation - 1)) +
      (conversions * (costs.conversion - 1)) +
      ((divisions - doubleDivisions) * (floatDivisionSteps - 1)) +
      (doubleDivisions * (doubleDivisionSteps - 1) * costs.doubleOperation);
  double memory = bytes * costs.instructionsPerByte;
  return std::max(compute, memory) +
         (unhiddenShare * std::min(compute, memory));
}

std::vector<std::string> Run::listTraces(StringRef ending) const {
  std::vector<std::string> paths = listFolder(folder + "/trace");
  std::erase_if(paths, [&](StringRef path) { return !path.ends_with(ending); });
  return paths;
}

std::string Run::readText(const std::string &path) const {
  std::string text = replaceAll(readOrEmpty(path), folder + "/root", "");
  if (!program.project.empty())
    return replaceAll(text, program.folder, program.project);
  // A program that is built from sources lies beside the folders of its runs.
  return replaceAll(text, sys::path::parent_path(folder), ".");
}

std::string Run::locate(const std::string &path) const {
  std::string real = getRealPath(path);
  if (!program.project.empty() && isWithin(program.project, real))
    real = program.folder + real.substr(program.project.size());
  return folder + "/root" + real;
}

std::vector<std::string> Run::listWrittenFiles() const {
  namespace fs = std::filesystem;
  std::vector<std::string> paths;
  std::error_code ignored;
  std::string root = folder + "/root" + program.folder;
  for (fs::recursive_directory_iterator entry(root, ignored), end; entry != end;
       entry.increment(ignored))
    if (fs::is_regular_file(entry->symlink_status(ignored)))
      paths.push_back(entry->path().lexically_relative(root));
  return paths;
}

std::string Run::findRunningKernel() const {
  for (const std::string &path : listTraces(".running"))
    if (std::string text = readOrEmpty(path); !text.empty() && text[0] != '\0')
      return text.substr(0, text.find('\0'));
  return "";
}

static void readTotals(Run &run) {
  for (const std::string &path : run.listTraces(".kernels")) {
    std::istringstream lines(readOrEmpty(path));
    KernelTotals totals;
    for (std::string id; lines >> id >> totals.launches >> totals.seconds >>
                             totals.instructions >> totals.doubles >>
                             totals.conversions >> totals.bytes >>
                             totals.divisions >> totals.doubleDivisions &&
                         std::getline(lines.ignore(), totals.name);)
      run.kernels[{sys::path::stem(path).str(), id}] = totals;
  }
}

Expected<Run> runProbed(const BenchSettings &settings,
                        const BuiltProgram &program,
                        const RunRequest &request) {
  if (Error error = makeEmptyFolder(request.folder))
    return error;
  if (Error error = makeEmptyFolder(request.folder + "/trace"))
    return error;
  Run run{request.folder,
          program,
          {program.commands[request.input],
           request.folder + "/root" + program.folder,
           request.folder + "/program"},
          {},
          {}};
  ShellCommand &command = run.command;
  command.launcher = settings.trials.launcher;
  command.limit = request.limit;
  command.variables = {
      {"GPU_REWRITE_DEVICE", request.device},
      {"GPU_REWRITE_PROBE", request.folder},
      {"GPU_REWRITE_PROBE_EARLIER",
       request.earlier ? request.earlier->folder : ""},
      {"GPU_REWRITE_PROBE_DAWDLES", request.dawdles ? "1" : ""},
      // Otherwise a kernel's first launch would be timed with its loading.
      {"CUDA_MODULE_LOADING", "EAGER"}};
  // LD_PRELOAD cannot take a path with a space, so that has to be searched.
  std::string probe = "libgpurwProbe.so";
  command.prefixes = {
      {"LD_PRELOAD", StringRef(settings.resources).contains(' ')
                         ? probe
                         : settings.resources + "/" + probe},
      {"LD_LIBRARY_PATH",
       (request.device == "emulator" ? settings.resources + "/emulator:" : "") +
           settings.resources}};
  if (Error error = runShell(command).moveInto(run.ending))
    return error;
  readTotals(run);
  return run;
}

Expected<std::string> verify(const BenchSettings &settings, const Run &run,
                             const Run &original) {
  constexpr double usualLimit = 600;
  ShellCommand command = run.command;
  command.text = settings.trials.limits.verification;
  command.stem = run.folder + "/verify";
  command.input = run.getOutput();
  command.launcher.clear();
  command.limit = settings.timeout.value_or(usualLimit);
  command.variables["GPU_REWRITE_ORIGINAL"] = original.command.folder;
  Expected<Ending> ending = runShell(command);
  if (!ending)
    return ending.takeError();
  if (ending->isWell())
    return "";
  return ending->describe() + quoteEnd(run.readText(command.stem + ".out") +
                                       run.readText(command.stem + ".err"));
}

} // namespace gpurw
