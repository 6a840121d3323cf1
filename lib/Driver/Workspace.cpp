//===- Workspace.cpp - The parsed files of a project ----------------------===//

#include "Workspace.h"
#include "Tasks.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Findings.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Source/Edits.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace gpurw {

/// Syntax trees are kept while the heap is smaller. One with CUDA's headers
/// takes about 100 MB.
static constexpr size_t mostBytesForTrees = size_t(1500) << 20;

Error Workspace::addUnit(const CompileCommand &command, bool isChosen) {
  Unit &unit = units.emplace_back();
  unit.command = command;
  unit.isChosen = isChosen;
  Expected<ParseJob> job = session.makeJob(
      command.file, session.options.archs.front(), command.isCuda);
  if (!job)
    return job.takeError();
  // A build may name architectures that this toolkit has dropped.
  for (const std::string &arch : command.archs)
    if (job->toolkit && !errorToBool(job->toolkit->checkArch(arch)))
      unit.archs.push_back(arch);
  if (unit.archs.empty())
    unit.archs = session.options.archs;
  job->arch = unit.archs.front();
  job->allArchs = unit.archs;
  job->flags = unit.command.flags;
  job->showsWarnings = session.options.database.empty();
  job->firstSite = (units.size() - 1) * (UINT32_MAX / 2 / getMostUnits());
  if (session.options.command == Command::Rewrite)
    job->scope = &files.scope;
  if (job->config)
    job->config = &(unit.config = *job->config);
  unit.job.emplace(std::move(*job));
  return Error::success();
}

Error Workspace::parseUnits(size_t first, Inspect inspect) {
  std::vector<std::string> names;
  for (const Unit &unit : drop_begin(units, first))
    names.push_back(unit.command.file);
  return runTasks(
      session, "reading", names, [&](Session &worker, size_t index) -> Error {
        auto number = static_cast<unsigned>(first + index);
        Unit &unit = units[number];
        unit.context = std::make_unique<LLVMContext>();
        unit.context->setDiscardValueNames(true);
        if (Error error = parse(*unit.job, *unit.context, worker.log)
                              .moveInto(unit.parsed))
          return error;
        unit.facts = unit.parsed->facts;
        unit.texts = unit.parsed->getUserTexts();
        for (const auto &[path, given] : unit.job->texts)
          if (unit.texts.contains(path))
            unit.texts[path] = given;
        if (inspect)
          inspect(number, *unit.parsed);
        takeModule(*unit.parsed->module, number, session.options, unit);
        unit.parsed->module.reset();
        if (!inspect || sys::Process::GetMallocUsage() > mostBytesForTrees) {
          unit.parsed.reset();
          unit.context.reset();
        }
        return Error::success();
      });
}

/// Adds the files of the database that may define what is called and missing.
Error Workspace::addCallees() {
  std::set<std::string> exported;
  std::set<std::string> read;
  for (const Unit &unit : units) {
    exported.insert(unit.exported.begin(), unit.exported.end());
    read.insert(unit.command.file);
  }
  std::map<bool, std::set<std::string>> missing;
  for (const Unit &unit : units)
    for (const std::string &symbol : unit.imported)
      if (std::string name = getDisplayName(symbol); !exported.contains(symbol))
        missing[unit.command.isCuda].insert(
            StringRef(name)
                .substr(StringRef(name).rfind(':') + 1)
                .take_while([](char c) { return isAlnum(c) || c == '_'; })
                .str());
  for (const CompileCommand &command : files.others) {
    std::set<std::string> words;
    if (missing.contains(command.isCuda) && !read.contains(command.file) &&
        files.findExclusions(getRealPath(command.file)).empty())
      addWords(expectedToOptional(readFile(command.file)).value_or(""), words);
    if (!words.empty() &&
        any_of(missing[command.isCuda],
               [&](const std::string &name) { return words.contains(name); }))
      if (Error error = addUnit(command, /*isChosen=*/false))
        return error;
  }
  return Error::success();
}

Error Workspace::linkAll(bool readsHost) {
  std::vector<std::string> names;
  for (auto [number, unit] : enumerate(units)) {
    if (unit.kernels.empty() && unit.otherKernels.empty())
      continue;
    LinkedKernels &kernels = linked.emplace_back();
    kernels.unit = number;
    kernels.request = session.startRequest(files.costs);
    kernels.request.mayFeedBack = !unit.command.isCuda;
    kernels.request.guards.hasClosure = !unit.command.isCuda;
    names.push_back(unit.command.file);
  }
  std::vector<std::set<Origin>> others(linked.size());
  Error error =
      runTasks(session, "linking", names, [&](Session &worker, size_t index) {
        return linkKernels(worker, units, readsHost, linked[index],
                           others[index]);
      });
  for (std::set<Origin> &some : others)
    reachedByOthers.merge(some);
  std::erase_if(linked, [&](const LinkedKernels &kernels) {
    return units[kernels.unit].kernels.empty();
  });
  return error;
}

Error Workspace::checkNames() {
  std::set<std::string> found;
  for (const Unit &unit : units) {
    found.insert(unit.foundNames.begin(), unit.foundNames.end());
    session.noteUse(unit.facts, unit.job->config, unit.command.file);
    for (const std::string &path : make_first_range(unit.texts))
      for (const std::string &pattern : files.findExclusions(path))
        found.insert(pattern);
  }
  for (const CompileCommand &command : files.others)
    for (const std::string &pattern :
         files.findExclusions(getRealPath(command.file)))
      found.insert(pattern);
  for (const std::string &pattern : session.options.exclusions)
    if (!found.contains(pattern))
      return inputError(
          "--exclude=" + pattern +
          " matches nothing; it takes the name of a function, or a file, "
          "a folder or a glob");
  if (all_of(units, [](const Unit &unit) { return unit.kernels.empty(); })) {
    if (!session.options.exclusions.empty())
      session.log << "gpu-rewrite: warning: no kernel is left that --exclude "
                     "does not name\n";
    else
      for (const Unit &unit : units)
        session.warnOfNoKernel(unit.command.file);
  }
  return session.checkKernelNames(found);
}

Error Workspace::read(Inspect inspect) {
  for (const CompileCommand &command : files.chosen)
    if (Error error = addUnit(command, /*isChosen=*/true))
      return error;
  for (size_t done = 0; done < units.size();) {
    if (Error error = parseUnits(std::exchange(done, units.size()), inspect))
      return error;
    if (Error error = addCallees())
      return error;
  }
  if (Error error = checkNames())
    return error;
  return session.options.policy.rewrite ? linkAll(/*readsHost=*/true)
                                        : Error::success();
}

/// Compiles the edited text for the host, and for the architectures that were
/// not read.
static Error checkOtherSides(const Unit &unit, raw_ostream &log) {
  std::vector<std::string> sides(unit.archs.begin() + 1, unit.archs.end());
  sides.emplace_back();
  for (const std::string &arch :
       ArrayRef(sides).take_front(unit.command.isCuda ? SIZE_MAX : 0)) {
    ParseJob job = *unit.job;
    job.arch = arch.empty() ? job.arch : arch;
    std::string messages;
    raw_string_ostream os(messages);
    if (compiles(job, /*forHost=*/arch.empty(), os))
      continue;
    // What did not compile before is not the rewrite's doing.
    job.texts.clear();
    if (compiles(job, /*forHost=*/arch.empty(), nulls())) {
      log << messages;
      return inputError("");
    }
  }
  return Error::success();
}

Error Workspace::readEdited(const Workspace &original,
                            const std::map<std::string, std::string> &edited) {
  std::set<unsigned> numbers;
  for (auto [number, unit] : enumerate(original.units))
    if (any_of(make_first_range(edited), [&](const std::string &path) {
          return unit.texts.contains(path);
        }))
      numbers.insert(number);
  for (const LinkedKernels &kernels : original.linked)
    if (any_of(kernels.units,
               [&](unsigned number) { return numbers.contains(number); }))
      numbers.insert(kernels.units.begin(), kernels.units.end());
  std::vector<std::string> names;
  for (unsigned number : numbers) {
    if (Error error = addUnit(original.units[number].command,
                              original.units[number].isChosen))
      return error;
    for (const auto &[path, text] : edited)
      units.back().job->texts[path] = text;
    units.back().job->showsWarnings = false;
    names.push_back(units.back().command.file);
  }
  if (errorToBool(parseUnits(0, nullptr)) ||
      errorToBool(runTasks(session, "checking", names,
                           [&](Session &worker, size_t index) {
                             return checkOtherSides(units[index], worker.log);
                           })))
    return internalError(
        "the rewritten source does not compile, as shown above, so nothing was "
        "written; "
        "--exclude with the name of the function leaves it alone");
  return session.options.command == Command::Rewrite
             ? linkAll(/*readsHost=*/false)
             : Error::success();
}

Error Workspace::revisit(ArrayRef<unsigned> numbers, Inspect inspect) {
  auto names = map_to_vector(
      numbers, [&](unsigned number) { return units[number].command.file; });
  return runTasks(
      session, "editing", names, [&](Session &worker, size_t index) -> Error {
        Unit &unit = units[numbers[index]];
        std::unique_ptr<ParsedFile> again;
        if (!unit.parsed) {
          ParseJob job = *unit.job;
          job.texts = unit.texts;
          job.showsWarnings = false;
          if (Error error =
                  parse(job, worker.llvmContext, worker.log).moveInto(again))
            return error;
        }
        inspect(numbers[index], again ? *again : *unit.parsed);
        return Error::success();
      });
}

std::vector<std::string> Workspace::getKernelFiles() const {
  std::vector<std::string> names;
  for (const LinkedKernels &kernels : linked)
    names.push_back(units[kernels.unit].command.file);
  return names;
}

std::map<std::string, std::string> Workspace::getTexts() const {
  std::map<std::string, std::string> texts;
  for (const Unit &unit : units)
    texts.insert(unit.texts.begin(), unit.texts.end());
  return texts;
}

Expected<Plan> Workspace::plan(Session &worker,
                               const LinkedKernels &kernels) const {
  Expected<std::unique_ptr<Module>> module =
      loadModule(kernels.bitcode, worker.llvmContext);
  if (!module)
    return module.takeError();
  Expected<PlannedModule> planned = worker.plan(
      std::move(*module), units[kernels.unit].kernels, kernels.request);
  if (!planned)
    return planned.takeError();
  return std::move(planned->plan);
}

Expected<std::vector<WideInstruction>>
Workspace::findWideWork(Session &worker, const LinkedKernels &kernels) const {
  Expected<std::unique_ptr<Module>> module =
      loadModule(kernels.bitcode, worker.llvmContext);
  if (!module)
    return module.takeError();
  return gpurw::findWideWork(**module, units[kernels.unit].kernels,
                             kernels.request.facts);
}

} // namespace gpurw
