//===- Session.cpp - What the stages of one run share ---------------------===//

#include "Session.h"
#include "Retyping.h"
#include "gpu-rewrite/Frontend/Import.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Passes/Passes.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Findings.h"
#include "gpu-rewrite/Plan/InputLimits.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Source/Preparation.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Transforms/Utils/Cloning.h"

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

void Session::addTrial(Tuning &tuning) const {
  if (!options.trial)
    return;
  if (options.trial->replacesTuned)
    tuning.lines.clear();
  for (const auto &[anchor, choice] : options.trial->tuning.lines)
    tuning.lines[anchor] = choice;
}

Expected<Config *> Session::findConfig(const std::string &file) {
  std::optional<std::string> path = options.findConfig(file);
  if (!options.policy.rewrite || (!path && !options.trial))
    return nullptr;
  if (auto known = configs.find(path.value_or("")); known != configs.end())
    return &known->second;
  Config config;
  if (path) {
    Expected<std::string> text = readSettingsFile(*path);
    if (!text)
      return text.takeError();
    if (Error error = Config::parse(*path, *text).moveInto(config))
      return error;
  }
  tuned.lines.insert(config.tuned.lines.begin(), config.tuned.lines.end());
  addTrial(config.tuned);
  return &(configs[path.value_or("")] = std::move(config));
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
  for (const auto &layer : preparations)
    for (const auto &[path, text] : layer->patch.edited)
      job.texts[path] = text;
  if (!preparations.empty())
    job.helpers.insert(job.helpers.begin(), bothSidesHeader.str());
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

Expected<ParsedCopy> Session::read(const ParseJob &job) {
  PrettyStackTraceFormat stage("reading '%s'", job.file.c_str());
  const Policy &policy = job.policy;
  std::string key =
      formatv("{0} {1} {2} {3} {4} {5}", job.file, job.arch, policy.rewrite,
              policy.flushesSubnormalsOnGpu(),
              policy.floats == Narrowing::Promotions, job.hasShortLongDouble);
  if (!parses || !parses->files.contains(key)) {
    std::shared_ptr<ParsedFile> parsed;
    if (Error error = parse(job, llvmContext, log).moveInto(parsed))
      return error;
    if (!parses)
      return ParsedCopy{parsed, std::move(parsed->module),
                        std::move(parsed->facts)};
    parses->files[key] = parsed;
  }
  const std::shared_ptr<const ParsedFile> &kept = parses->files[key];
  return ParsedCopy{kept, CloneModule(*kept->module), kept->facts};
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
  if (!copy)
    return;
  Config &config = *cantFail(findConfig(file));
  for (auto [entry, used] : zip(config.entries, copy->entries))
    entry.hasMatched |= used.hasMatched;
  for (const auto &[anchor, isThere] : copy->tunedMatches)
    config.tunedMatches[anchor] |= isThere;
}

void Session::noteMatches(const SourceFacts &facts, const std::string &file) {
  Config *config = cantFail(findConfig(file));
  for (const auto &[name, used] : facts.contexts) {
    if (!config || !config->contexts.contains(name))
      continue;
    if (name == Context::defaultName ||
        any_of(facts.attachments,
               [&](const Attachment &each) { return each.context == name; }))
      usedContexts.insert(&config->contexts[name]);
    for (auto [rule, applied] : zip(config->contexts[name].rules, used.rules))
      rule.hasMatched |= applied.hasMatched;
  }
}

void Session::carry(const Module &module, const SourceFacts &facts,
                    const std::string &arch) {
  if (carriesBodies())
    if (std::optional<Bodies> bodies = Bodies::take(module, facts, arch))
      cargo.bodies.push_back(std::move(*bodies));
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

/// Each kernel is about to get a copy of all that it calls.
static Error checkSize(Module &module, ArrayRef<std::string> kernels) {
  constexpr size_t mostInstructions = 2'000'000;
  size_t count = 0;
  for (const std::string &kernel : kernels) {
    for (Function *function : findReachedFunctions(module.getFunction(kernel)))
      count += function->getInstructionCount();
    if (count > mostInstructions)
      return inputError(
          formatv("with '{0}', the kernels and their copies of what they call "
                  "pass the limit of {1:N} instructions; split the file, or "
                  "choose some of them with --kernel",
                  getDisplayName(kernel), mostInstructions),
          {module.getSourceFileName()});
  }
  return Error::success();
}

Expected<PlannedModule> Session::plan(std::unique_ptr<Module> module,
                                      ArrayRef<std::string> kernels,
                                      PlanRequest request) {
  PrettyStackTraceFormat stage("planning the kernels of '%s'",
                               module->getSourceFileName().c_str());
  if (Error error = checkSize(*module, kernels))
    return error;
  // The parse may be that of an earlier trial.
  if (options.trial) {
    Tuning tuning = tuned;
    addTrial(tuning);
    Anchors(request.facts).apply(tuning, request.facts);
    request.listsFeeders = true;
    request.guards.areWanted &=
        options.trial->kind != TrialRequest::Kind::Shadow;
  }
  PlannedModule planned;
  planned.userFiles = request.facts.userFiles;
  userFiles.insert(planned.userFiles.begin(), planned.userFiles.end());
  if (Error error = importModule(std::move(module), kernels, mlirContext)
                        .moveInto(planned.module))
    return error;
  std::vector<std::string> pluginPasses;
  for (const std::string &plugin : options.plugins) {
    Expected<std::vector<std::string>> names =
        loadPassPlugin(getAbsolutePath(plugin));
    if (!names)
      return names.takeError();
    if (options.policy.rewrite && !kernels.empty())
      append_range(pluginPasses, *names);
  }
  if (Error error = planModule(*planned.module, request, pluginPasses)
                        .moveInto(planned.plan))
    return error;
  return planned;
}

void Session::report(Plan plan, const DeviceCosts &costs) {
  if (!options.policy.rewrite)
    return;
  for (const auto &layer : reverse(preparations))
    layer->restorePositions(plan);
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

static void warnOfStaleTuning(const Config &config, const Options &options,
                              DiagnosticPrinter &to) {
  for (const auto &[anchor, isThere] : config.tunedMatches)
    if (auto entry = config.tunedPositions.find(anchor);
        !isThere && entry != config.tunedPositions.end())
      to.print(entry->second, SourceMgr::DK_Warning,
               "this line is no longer in '" + anchor.file +
                   "', and where it was kept for accuracy its whole function "
                   "now is; run 'gpu-rewrite tune' again");
  if (config.tuned.policy.floats == Narrowing::Storage &&
      !options.policy.narrowsStorage() && options.command == Command::Launch &&
      !options.isQuiet)
    to.print({}, SourceMgr::DK_Remark,
             "the tuning also narrows buffers, which 'launch' does only with "
             "--plan; they stay as they are, which has not been verified");
}

void Session::warnOfIdleEntries(DiagnosticPrinter &to) const {
  for (const Config &config : make_second_range(configs))
    warnOfStaleTuning(config, options, to);
  for (const Config &config : make_second_range(configs))
    for (const ConfigEntry &entry : config.entries)
      // A step of a build sees too little of the project to tell.
      if (!entry.hasMatched && options.command != Command::Launch &&
          !config.isForOtherFiles(entry, userFiles))
        to.print(entry.position, SourceMgr::DK_Warning,
                 Twine("this entry matches nothing") +
                     (entry.file.empty() ? "; if it is meant for another "
                                           "source file, give it a 'file'"
                                         : ""));
  std::set<SourcePosition> unmatched;
  for (const Context *context : usedContexts)
    for (const CallRule &rule : context->rules)
      if (!rule.hasMatched && options.command != Command::Launch &&
          unmatched.insert(rule.callee.position).second)
        to.print(rule.callee.position, SourceMgr::DK_Warning,
                 "no kernel calls '" + rule.callee.name +
                     "' under this context");
}

OutputFile Session::formatReport(Report report) const {
  report.toolVersion = GPURW_VERSION;
  return {options.reportFile, findReportFormat(options.reportFile)(report)};
}

Error Session::finish(std::vector<OutputFile> outputs) {
  warnOfIdleEntries(printer);
  if (!options.reportFile.empty())
    outputs.push_back(formatReport(takeReport()));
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
