//===- CompileCuda.cpp - Compiles both sides of a CUDA file ---------------===//

#include "Stages.h"
#include "gpu-rewrite/Frontend/Kernels.h"

using namespace llvm;

namespace gpurw {

/// The file is parsed for each architecture, since `__CUDA_ARCH__` differs.
static Error compileDeviceSide(Session &session, const ParseJob &job,
                               CompiledFile &compiled) {
  std::unique_ptr<Module> module;
  PlanRequest request{job.policy, session.options.gpuCosts, {}, std::nullopt};
  if (Error error =
          parse(job, session.llvmContext, session.log, [&](ParsedFile &parsed) {
            module = std::move(parsed.module);
            request.facts = std::move(parsed.facts);
            return Error::success();
          }))
    return error;

  std::vector<std::string> kernels =
      getNames(session.chooseKernels(findCudaKernels(*module)));
  compiled.hasKernels |= !kernels.empty();
  if (job.policy.rewrite) {
    hideDeviceFunctions(*module);
    simplifyKernels(*module, kernels);
  } else {
    kernels.clear();
  }
  Expected<PlannedModule> planned =
      session.plan(std::move(module), kernels, request);
  if (!planned)
    return planned.takeError();
  if (compiled.code.empty() && !kernels.empty())
    session.report(planned->plan, request.costs);
  return generateDeviceCode(session, *planned, job.arch, {})
      .moveInto(compiled.code.emplace_back());
}

/// Clang compiles this side too, as nvcc would name kernels and lay out lambdas
/// differently.
static Expected<std::string> compileHostSide(Session &session, ParseJob job,
                                             ArrayRef<DeviceCode> ptx) {
  Expected<std::string> fatbin = bundle(session, ptx);
  if (!fatbin)
    return fatbin;
  job.showsWarnings = false;
  std::vector<std::string> command{session.installation.clang,
                                   "--cuda-host-only"};
  append_range(command, job.getSourceFlags());
  append_values(command, "-Xclang", "-fcuda-include-gpubinary", "-Xclang",
                *fatbin, "-c", job.file);
  return session.scratch.produce(command, "-o", "o", session.log);
}

Expected<CompiledFile> compileCudaFile(Session &session,
                                       const std::string &file) {
  CompiledFile compiled;
  for (const std::string &arch : session.options.archs) {
    Expected<ParseJob> job = session.makeJob(file, arch);
    if (!job)
      return job.takeError();
    if (Error error = compileDeviceSide(session, *job, compiled))
      return error;
    if (arch == session.options.archs.back() && needsObject(session.options))
      if (Error error = compileHostSide(session, *job, compiled.code)
                            .moveInto(compiled.object))
        return error;
  }
  return compiled;
}

} // namespace gpurw
