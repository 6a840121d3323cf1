//===- CompileCuda.cpp - A CUDA file, device side and host side -----------===//

#include "HostSide.h"
#include "Stages.h"
#include "Trials/TrialUnit.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Plan/Findings.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;

namespace gpurw {
namespace {

class CudaFile {
public:
  CudaFile(Session &session, const ParseJob &job)
      : session(session), host(session, job),
        trial(session, job.file, /*isCuda=*/true) {
    if (job.policy.rewrite || needsObject(session.options))
      host.start();
  }

  Error compileDeviceSide(const ParseJob &job);
  Error compileHostSide(StringRef fatbin);

  CompiledFile compiled;

private:
  Error port(Module &module, const ParseJob &job, ArrayRef<std::string> kernels,
             SourceFacts &facts);
  void addHostGuards(Plan &plan);

  Session &session;
  HostSide host;
  TrialUnit trial;
  /// Those of all architectures. A launch has to pass every one of its
  /// kernel's.
  std::vector<Guard> hostGuards;
  /// The kernels that have a twin for the host to launch.
  std::set<std::string> twinned;
  uint64_t sharedBytes = 0;
  bool hasReported = false;
};

} // namespace

static uint64_t countSharedBytes(const Module &module) {
  constexpr unsigned sharedSpace = 3;
  uint64_t bytes = 0;
  for (const GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == sharedSpace)
      bytes +=
          module.getDataLayout().getTypeAllocSize(variable.getValueType()) +
          variable.getAlign().valueOrOne().value();
  return bytes;
}

/// Those of `declared` that `kernels` call.
static std::set<std::string>
findCallsOfOtherFiles(Module &module, ArrayRef<std::string> kernels,
                      const std::set<std::string> &declared) {
  SetVector<Function *> reached = findReachedFunctions(map_to_vector(
      kernels, [&](StringRef name) { return module.getFunction(name); }));
  std::set<std::string> called;
  for (const std::string &symbol : declared)
    if (Function *callee = module.getFunction(symbol);
        callee && any_of(callee->users(), [&](User *user) {
          auto *call = dyn_cast<CallBase>(user);
          return call && reached.contains(call->getFunction());
        }))
      called.insert(symbol);
  return called;
}

/// The host cannot know which architecture's code will run, so the first one
/// settles which kernels have twins in all of them.
void CudaFile::addHostGuards(Plan &plan) {
  for (const std::string &kernel : twinned)
    if (none_of(plan.guards,
                [&](const Guard &guard) { return guard.kernel == kernel; }))
      plan.guards.push_back({kernel, /*isOnHost=*/true});
  for (const Guard &guard : plan.guards) {
    if (guard.isOnHost) {
      hostGuards.push_back(guard);
      twinned.insert(guard.kernel);
    }
  }
}

Error CudaFile::port(Module &module, const ParseJob &job,
                     ArrayRef<std::string> kernels, SourceFacts &facts) {
  FindDefinition findElsewhere =
      session.otherFiles.makeFinder(job.file, job.arch, facts);
  auto find = [&](StringRef symbol, bool forDevice) {
    const GlobalValue *own = forDevice ? nullptr : host.findDefinition(symbol);
    return own ? own : findElsewhere(symbol, forDevice);
  };
  Error error = portHostCode(
      module, {session.installation, kernels, facts, find, job.policy.rewrite});
  session.noteMatches(facts, job.file);
  return joinErrors(session.otherFiles.takeError(), std::move(error));
}

/// The file is parsed for each architecture, since `__CUDA_ARCH__` differs.
Error CudaFile::compileDeviceSide(const ParseJob &job) {
  std::unique_ptr<Module> module;
  PlanRequest request = session.startRequest(session.options.gpuCosts);
  request.guards.areWanted = true;
  Expected<ParsedCopy> parsed = session.read(job);
  if (!parsed)
    return parsed.takeError();
  module = std::move(parsed->module);
  request.facts = std::move(parsed->facts);
  const BuildSettings &build = session.options.build;
  bool namesUnfollowed = build.isRelocatable && !session.options.isQuiet;
  std::set<std::string> usersOwn;
  for (const Function &function : *module)
    if (namesUnfollowed && function.isDeclaration() &&
        parsed->file->isDeclaredByUser(function.getName()))
      usersOwn.insert(function.getName().str());
  parsed->file.reset();
  session.carry(*module, request.facts, job.arch);
  if (compiled.code.empty())
    host.carry(request.facts);

  markApproximations(*module, build.approximations);

  std::vector<std::string> kernels =
      getNames(session.chooseKernels(findCudaKernels(*module)));
  compiled.hasKernels |= !findCudaKernels(*module).empty();
  sharedBytes = std::max(sharedBytes, countSharedBytes(*module));
  if (!job.policy.rewrite)
    kernels.clear();
  else if (!build.isRelocatable && !build.keepsDeviceFunctions)
    hideDeviceFunctions(*module);
  if (Error error = port(*module, job, kernels, request.facts))
    return error;
  trial.describe(*module, getNames(findCudaKernels(*module)), request.facts);
  if (job.policy.rewrite)
    simplifyKernels(*module, kernels);
  PendingRefusals refusals;
  if (Error error = finishPorting(*module, request.facts, refusals))
    return error;
  std::set<std::string> unfollowed;
  if (namesUnfollowed)
    unfollowed = findCallsOfOtherFiles(*module, kernels, usersOwn);
  if (!kernels.empty())
    if (Error error = host.inform(*module, request))
      return error;
  if (!compiled.code.empty())
    request.guards.onHost = twinned;
  std::erase_if(twinned, [&](const std::string &kernel) {
    return !is_contained(kernels, kernel);
  });

  Expected<PlannedModule> planned =
      session.plan(std::move(module), kernels, request);
  if (!planned)
    return planned.takeError();
  if (!kernels.empty() && !std::exchange(hasReported, true)) {
    session.report(planned->plan, request.costs);
    for (const std::string &symbol : unfollowed)
      session.printer.print({job.file}, SourceMgr::DK_Remark,
                            "the calls of '" + getDisplayName(symbol) +
                                "' are not followed: another file defines it, "
                                "and there it stays as it is");
  }
  trial.take(*planned, request.facts, request.costs);
  planned->refusals = std::move(refusals);
  addHostGuards(planned->plan);
  auto symbols = host.choosePrivateSymbols(kernels);
  if (!symbols)
    return symbols.takeError();
  return generateDeviceCode(session, *planned, job.arch, {}, *symbols)
      .moveInto(compiled.code.emplace_back());
}

Error CudaFile::compileHostSide(StringRef fatbin) {
  erase_if(hostGuards,
           [&](const Guard &guard) { return !twinned.contains(guard.kernel); });
  if (Error error = trial.save())
    return error;
  return host.compile(fatbin, hostGuards, sharedBytes, trial.getProbes())
      .moveInto(compiled.object);
}

Expected<CompiledFile>
compileCudaFile(Session &session, const std::string &file, Bundler bundler) {
  std::optional<CudaFile> cuda;
  for (const std::string &arch : session.options.archs) {
    Expected<ParseJob> job = session.makeJob(file, arch, /*isCuda=*/true);
    if (!job)
      return job.takeError();
    if (!cuda)
      cuda.emplace(session, *job);
    if (Error error = cuda->compileDeviceSide(*job))
      return error;
  }
  Expected<std::optional<std::string>> fatbin = bundler(cuda->compiled);
  if (!fatbin)
    return fatbin.takeError();
  if (*fatbin)
    if (Error error = cuda->compileHostSide(**fatbin))
      return error;
  return std::move(cuda->compiled);
}

} // namespace gpurw
