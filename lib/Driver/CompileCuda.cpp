//===- CompileCuda.cpp - A CUDA file, device side and host side -----------===//

#include "HostSide.h"
#include "Stages.h"
#include "gpu-rewrite/Frontend/Kernels.h"

using namespace llvm;

namespace gpurw {
namespace {

class CudaFile {
public:
  CudaFile(Session &session, const ParseJob &job)
      : session(session), host(session, job) {}

  Error compileDeviceSide(const ParseJob &job);
  Error compileHostSide();

  CompiledFile compiled;

private:
  void addHostGuards(Plan &plan);

  Session &session;
  HostSide host;
  /// Those of all architectures. A launch has to pass every one of its
  /// kernel's.
  std::vector<Guard> hostGuards;
  /// The kernels that have a twin for the host to launch.
  std::set<std::string> twinned;
  uint64_t sharedBytes = 0;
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

/// The file is parsed for each architecture, since `__CUDA_ARCH__` differs.
Error CudaFile::compileDeviceSide(const ParseJob &job) {
  std::unique_ptr<Module> module;
  PlanRequest request = session.startRequest(session.options.gpuCosts);
  request.guards.areWanted = true;
  std::unique_ptr<ParsedFile> parsed;
  if (Error error =
          parse(job, session.llvmContext, session.log).moveInto(parsed))
    return error;
  module = std::move(parsed->module);
  request.facts = std::move(parsed->facts);
  parsed.reset();

  std::vector<std::string> kernels =
      getNames(session.chooseKernels(findCudaKernels(*module)));
  compiled.hasKernels |= !kernels.empty();
  sharedBytes = std::max(sharedBytes, countSharedBytes(*module));
  if (job.policy.rewrite) {
    hideDeviceFunctions(*module);
    simplifyKernels(*module, kernels);
  } else {
    kernels.clear();
  }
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
  if (compiled.code.empty() && !kernels.empty())
    session.report(planned->plan, request.costs);
  addHostGuards(planned->plan);
  return generateDeviceCode(session, *planned, job.arch, {})
      .moveInto(compiled.code.emplace_back());
}

Error CudaFile::compileHostSide() {
  Expected<std::string> fatbin = bundle(session, compiled.code);
  if (!fatbin)
    return fatbin.takeError();
  erase_if(hostGuards,
           [&](const Guard &guard) { return !twinned.contains(guard.kernel); });
  return host.compile(*fatbin, hostGuards, sharedBytes)
      .moveInto(compiled.object);
}

Expected<CompiledFile> compileCudaFile(Session &session,
                                       const std::string &file) {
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
  if (needsObject(session.options))
    if (Error error = cuda->compileHostSide())
      return error;
  return std::move(cuda->compiled);
}

} // namespace gpurw
