//===- CompileArrays.cpp - Compiles a file that uses the array library ----===//
//
// The file is compiled once, for the host. Its kernels are then lifted out,
// planned for each kind of device, and put back as images.
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Host/Host.h"
#include "gpu-rewrite/Target/CPU.h"
#include "gpu-rewrite/Target/Images.h"

#include "Trials/TrialUnit.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gpurw {
namespace {

class ArrayProgram {
public:
  ArrayProgram(Session &session, const std::string &file)
      : session(session), options(session.options), file(file),
        trial(session, file, /*isCuda=*/false) {}

  Expected<CompiledFile> compile();

private:
  Expected<std::unique_ptr<Module>> read(const ParseJob &job);
  Error extract(ParseJob job);
  Error parseAndExtract();
  bool isTriedOnCpu() const {
    return options.trial && options.trial->device == "cpu";
  }
  Expected<bool> buildsForGpu();
  Expected<PlannedModule> plan(const DeviceCosts &costs, bool reports);
  Error compileForGpus(bool reports);
  Error compileForCpu(bool reports, KernelCode &code);
  Error embed(bool reports);

  Session &session;
  const Options &options;
  const std::string &file;
  TrialUnit trial;
  SourceFacts facts;
  HostFacts closures;
  std::unique_ptr<Module> host;
  std::unique_ptr<Module> extracted;
  std::vector<ArrayKernel> kernels;
  std::vector<std::string> items;
  CompiledFile compiled;
};

} // namespace

/// Leaves `facts` as those of the result.
Expected<std::unique_ptr<Module>> ArrayProgram::read(const ParseJob &job) {
  Expected<ParsedCopy> parsed = session.read(job);
  if (!parsed)
    return parsed.takeError();
  std::unique_ptr<Module> module = std::move(parsed->module);
  facts = std::move(parsed->facts);
  for (const ArrayKernel &kernel : findArrayKernels(*module))
    if (Error error = parsed->file->checkClosure(kernel.item))
      return error;
  if (Error error = tieExpressionsToLines(*module, facts))
    return error;
  separateFromPlainBuilds(*module);
  return module;
}

/// Libraries choose their tables and tolerances by the size of `long double`.
/// So where kernels reach one, they are taken from a parse in which it is a
/// double.
Error ArrayProgram::extract(ParseJob job) {
  std::unique_ptr<Module> shortened;
  if (usesLongDouble(*host, items)) {
    job.hasShortLongDouble = true;
    job.showsWarnings = false;
    if (Error error = read(job).moveInto(shortened))
      return error;
    if (!all_of(items,
                [&](StringRef item) { return shortened->getFunction(item); }))
      return inputError(
          "which kernels there are depends on the size of 'long double', "
          "which on a device is a double",
          {file});
    if (!options.isQuiet)
      session.printer.print({file}, SourceMgr::DK_Remark,
                            "in kernels 'long double' is computed as 'double'");
  }
  PortJob port{session.installation, items, facts,
               session.otherFiles.makeFinder(file, "", facts)};
  Error error =
      extractKernels(shortened ? *shortened : *host, port).moveInto(extracted);
  if (Error unread = session.otherFiles.takeError(); unread || error)
    return joinErrors(std::move(unread), std::move(error));
  session.noteMatches(facts, file);
  simplifyKernels(*extracted, items);
  PendingRefusals none;
  return finishPorting(*extracted, facts, none);
}

Error ArrayProgram::parseAndExtract() {
  Expected<ParseJob> job =
      session.makeJob(file, options.archs.front(), /*isCuda=*/false);
  if (!job)
    return job.takeError();
  if (Error error = read(*job).moveInto(host))
    return error;
  session.carry(*host, facts);
  kernels = findArrayKernels(*host);
  for (const ArrayKernel &kernel : kernels)
    items.push_back(kernel.item);
  compiled.hasKernels = !kernels.empty();
  if (!compiled.hasKernels)
    return Error::success();
  if (Error error = extract(*job))
    return error;
  trial.describe(*extracted, items, facts);
  return options.policy.rewrite
             ? findClosureFacts(*host, *extracted).moveInto(closures)
             : Error::success();
}

/// Without a toolkit a program is still built for the CPU, unless the command
/// asks for a GPU.
Expected<bool> ArrayProgram::buildsForGpu() {
  if (options.device == Device::Cpu || options.emit == Emit::Mlir)
    return options.emit == Emit::Mlir;
  Expected<const CudaToolkit &> toolkit = session.getToolkit();
  if (toolkit)
    return true;
  if (options.namesArchs || options.device != Device::Auto ||
      !needsObject(options))
    return toolkit.takeError();
  session.printer.print({file}, SourceMgr::DK_Note,
                        "building for the CPU only: " +
                            toString(toolkit.takeError()));
  return false;
}

Expected<PlannedModule> ArrayProgram::plan(const DeviceCosts &costs,
                                           bool reports) {
  PlanRequest request = session.startRequest(costs);
  request.facts = facts;
  request.host = closures;
  request.mayFeedBack = true;
  // The CPU would run both copies of a guarded kernel, under masks.
  request.guards = {costs.isGpu, {}, /*hasClosure=*/true};
  Expected<PlannedModule> planned =
      session.plan(CloneModule(*extracted), items, request);
  if (planned && reports)
    session.report(planned->plan, costs);
  return planned;
}

Error ArrayProgram::compileForGpus(bool reports) {
  for (const std::string &arch : options.archs) {
    Expected<PlannedModule> planned =
        plan(options.gpuCosts, reports && compiled.code.empty());
    if (!planned)
      return planned.takeError();
    if (!isTriedOnCpu() && !trial.isShadow())
      trial.take(*planned, facts, options.gpuCosts);
    if (Error error = generateDeviceCode(session, *planned, arch, kernels)
                          .moveInto(compiled.code.emplace_back()))
      return error;
  }
  return Error::success();
}

Error ArrayProgram::compileForCpu(bool reports, KernelCode &code) {
  DeviceCosts costs =
      trial.isShadow() && !isTriedOnCpu() ? options.gpuCosts : getCpuCosts();
  Expected<PlannedModule> planned = plan(costs, reports);
  if (!planned)
    return planned.takeError();
  if (isTriedOnCpu() || trial.isShadow())
    trial.take(*planned, facts, costs);
  if (Error error =
          applyPlan(session, *planned, /*forCpu=*/true).moveInto(code.cpu))
    return error;
  Expected<std::vector<CpuKernelFacts>> found = addCpuEntries(
      *code.cpu, kernels,
      options.policy.rewrite ? session.installation.getResource("VectorMath.bc")
                             : "",
      /*vectorizes=*/!trial.isShadow());
  if (!found)
    return found.takeError();
  bool hasAccuratePart = any_of(facts.attachments, [&](const Attachment &each) {
    return facts.contexts[each.context].policy.math == MathPolicy::Accurate;
  });
  for (auto [item, kernel] : zip(items, *found)) {
    // The CPU's switch would flush doubles too, which were kept for a reason.
    code.flushesSubnormals.push_back(
        options.policy.flushesSubnormalsOnCpu() && !trial.isShadow() &&
        !kernel.computesInDouble && !hasAccuratePart);
    if (!kernel.obstacle.empty() && !trial.isShadow())
      session.printer.print(
          findUserPosition(*extracted->getFunction(item), facts),
          SourceMgr::DK_Remark,
          "this kernel is not vectorised for the CPU: " + kernel.obstacle);
  }
  return Error::success();
}

Error ArrayProgram::embed(bool reports) {
  KernelCode code;
  if (Error error = compileForCpu(reports, code))
    return error;
  if (!compiled.code.empty()) {
    Expected<std::string> fatbin = bundle(session, compiled.code);
    if (!fatbin)
      return fatbin.takeError();
    if (Error error = readFile(*fatbin).moveInto(code.fatbin))
      return error;
  }
  const ProbedUnit *probes = trial.getProbes();
  if (probes)
    code.descriptions = probes->descriptions;
  if (Error error = embedKernels(*host, kernels, std::move(code)))
    return error;
  if (probes)
    addArrayProbes(*host, *probes);
  return trial.save();
}

Expected<CompiledFile> ArrayProgram::compile() {
  if (Error error = parseAndExtract())
    return error;
  if (compiled.hasKernels) {
    Expected<bool> forGpu = buildsForGpu();
    if (!forGpu)
      return forGpu.takeError();
    if (*forGpu)
      if (Error error = compileForGpus(/*reports=*/true))
        return error;
    if (needsObject(options))
      if (Error error = embed(/*reports=*/options.device == Device::Auto ||
                              options.device == Device::Cpu))
        return error;
  }
  removeSiteMarks(*host);
  removeLibraryMarks(*host);
  if (needsObject(options))
    if (Error error =
            compileHostModule(session, *host).moveInto(compiled.object))
      return error;
  return std::move(compiled);
}

Expected<CompiledFile> compileArrayProgram(Session &session,
                                           const std::string &file) {
  return ArrayProgram(session, file).compile();
}

} // namespace gpurw
