//===- Session.cpp - What the stages of one run share ---------------------===//

#include "Session.h"
#include "Retyping.h"
#include "gpu-rewrite/Frontend/Import.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Passes/Passes.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

namespace gpurw {

namespace {
/// CUB asks for loops to be unrolled that cannot be, which is nothing to a
/// user.
struct QuietAboutPragmas : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &info) override {
    return info.getKind() == DK_OptimizationFailure;
  }
};
} // namespace

bool isCudaFile(StringRef path) {
  return path.ends_with(".cu") || path.ends_with(".cuh");
}

std::vector<std::string> getNames(ArrayRef<Function *> functions) {
  std::vector<std::string> names;
  for (Function *function : functions)
    names.push_back(function->getName().str());
  return names;
}

Session::Session(const Options &options, Installation installation,
                 raw_ostream &out, raw_ostream &log)
    : options(options), installation(std::move(installation)), out(out),
      log(log), printer(log),
      mlirContext(mlir::MLIRContext::Threading::DISABLED) {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  mlirContext.appendDialectRegistry(registry);
  llvmContext.setDiscardValueNames(true);
  llvmContext.setDiagnosticHandler(std::make_unique<QuietAboutPragmas>());
}

Expected<const CudaToolkit &> Session::getToolkit() {
  if (toolkit)
    return *toolkit;
  Expected<CudaToolkit> found =
      CudaToolkit::find(options.cudaPath, installation);
  if (!found)
    return found.takeError();
  for (const std::string &arch : options.archs)
    if (Error error = found->checkArch(arch))
      return error;
  return toolkit.emplace(std::move(*found));
}

Expected<Config *> Session::findConfig(const std::string &file) {
  std::optional<std::string> path = options.findConfig(file);
  if (!path)
    return nullptr;
  if (configs.contains(*path))
    return &configs[*path];
  Expected<std::string> text = readFile(*path);
  if (!text)
    return text.takeError();
  if (Error error = Config::parse(*path, *text).moveInto(configs[*path]))
    return error;
  return &configs[*path];
}

PlanRequest Session::startRequest(const DeviceCosts &costs) const {
  PlanRequest request;
  request.policy = options.policy;
  request.costs = costs;
  return request;
}

void Session::adopt(std::shared_ptr<const Retyping> narrowed) {
  retyping = std::move(narrowed);
  recorded.storage = retyping->report;
  printRemarks(retyping->report, options.explains, printer);
}

Expected<ParseJob> Session::makeJob(const std::string &file,
                                    const std::string &arch, bool isCuda) {
  ParseJob job{installation,   file,    options.flags,
               options.policy, nullptr, arch};
  if (Error error = findConfig(file).moveInto(job.config))
    return error;
  job.hostFlags = options.build.hostFlags;
  if (options.command == Command::Launch)
    job.inputs = &inputs;
  if (retyping)
    retyping->applyTo(job);
  job.allArchs = options.archs;
  job.showsWarnings = arch == options.archs.front();
  if (options.onlyReadsSource())
    job.wanted = options.kernels;
  if (isCuda) {
    Expected<const CudaToolkit &> cuda = getToolkit();
    if (!cuda)
      return cuda.takeError();
    job.toolkit = &*cuda;
  }
  return job;
}

std::vector<Function *>
Session::chooseKernels(ArrayRef<Function *> candidates) {
  std::vector<Function *> chosen;
  for (Function *function : candidates) {
    bool isChosen = options.kernels.empty();
    for (const std::string &name : options.kernels) {
      if (isNamed(*function, name)) {
        foundKernels.insert(name);
        isChosen = true;
      }
    }
    if (isChosen)
      chosen.push_back(function);
  }
  return chosen;
}

void Session::noteUse(const SourceFacts &facts, const Config *copy,
                      const std::string &file) {
  userFiles.insert(facts.userFiles.begin(), facts.userFiles.end());
  if (copy)
    for (auto [entry, used] :
         zip(cantFail(findConfig(file))->entries, copy->entries))
      entry.hasMatched |= used.hasMatched;
}

Error Session::checkKernelNames(const std::set<std::string> &found) const {
  for (const std::string &name : options.kernels)
    if (!found.contains(name))
      return inputError(
          "--kernel=" + name +
          " matches nothing; it takes a __global__ function, or under "
          "'rewrite' and 'audit' any "
          "device function of a CUDA file and any function of a C or C++ file");
  return Error::success();
}

Expected<PlannedModule> Session::plan(std::unique_ptr<Module> module,
                                      ArrayRef<std::string> kernels,
                                      const PlanRequest &request) {
  PlannedModule planned;
  planned.userFiles = request.facts.userFiles;
  userFiles.insert(planned.userFiles.begin(), planned.userFiles.end());
  if (Error error = importModule(std::move(module), kernels, mlirContext)
                        .moveInto(planned.module))
    return error;
  if (Error error = planModule(*planned.module, request).moveInto(planned.plan))
    return error;
  return planned;
}

void Session::report(Plan plan, const DeviceCosts &costs) {
  if (!options.policy.rewrite)
    return;
  if (retyping)
    retyping->restorePositions(plan);
  if (!options.isQuiet) {
    printRemarks(plan, options.explains, printer);
    tallies[costs.description].add(plan);
  }
  if (!options.reportFile.empty())
    record(std::move(plan), costs);
}

void Session::record(Plan plan, const DeviceCosts &costs) {
  for (const Decision &decision : plan.getDecisions())
    if (const std::string &file = decision.position.file;
        decision.isInUserCode && !recorded.sources.contains(file))
      recorded.sources[file] = expectedToOptional(readFile(file)).value_or("");
  recorded.parts.push_back({costs.description, std::move(plan)});
}

Error Session::finish(std::vector<OutputFile> outputs) {
  for (const Config &config : make_second_range(configs))
    for (const ConfigEntry &entry : config.entries)
      // A step of a build sees too little of the project to tell.
      if (!entry.hasMatched && options.command != Command::Launch &&
          !config.isForOtherFiles(entry, userFiles))
        printer.print(entry.position, SourceMgr::DK_Warning,
                      Twine("this entry matches nothing") +
                          (entry.file.empty() ? "; if it is meant for another "
                                                "source file, give it a 'file'"
                                              : ""));
  recorded.toolVersion = GPURW_VERSION;
  if (!options.reportFile.empty())
    outputs.push_back(
        {options.reportFile, findReportFormat(options.reportFile)(recorded)});
  return writeFiles(outputs, out);
}

void Session::warnOfNoKernel(const std::string &file) {
  if (options.kernels.empty())
    printer.print(
        {file}, SourceMgr::DK_Warning,
        isCudaFile(file)
            ? "no kernel here: no __global__ function is defined or "
              "instantiated"
            : "no kernel here: nothing uses gpurw::map or gpurw::sum; "
              "under 'rewrite' and 'audit', --kernel=NAME starts from any "
              "function");
}

void Session::printSummary() const {
  for (const auto &[device, tally] : tallies)
    gpurw::printSummary(
        tally, retyping ? &retyping->report : nullptr,
        options.command == Command::Launch ? options.files.front() : "", device,
        [&](StringRef option) { return options.spellWith(option); }, log);
  if (!editedFiles.empty())
    log << "  the patch changes "
        << listSome({editedFiles.begin(), editedFiles.end()})
        << (patchFolder.empty() ? "" : "; apply it in " + patchFolder) << "\n";
}

} // namespace gpurw
