//===- SourceKernels.cpp - Kernels for the commands that edit text --------===//

#include "SourceKernels.h"
#include "HostSide.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Plan/Error.h"

using namespace llvm;

namespace gpurw {

static std::vector<Function *>
findKernels(Session &session, const ParseJob &job, Module &module) {
  if (job.toolkit)
    return session.chooseKernels(findCudaKernels(module));
  std::vector<Function *> functions;
  if (session.options.kernels.empty()) {
    for (const ArrayKernel &kernel : findArrayKernels(module))
      functions.push_back(module.getFunction(kernel.item));
    return functions;
  }
  for (Function &function : module)
    if (!function.isDeclaration())
      functions.push_back(&function);
  return session.chooseKernels(functions);
}

Expected<SourceKernels> takeKernels(Session &session, const ParseJob &job,
                                    ParsedFile &parsed) {
  std::vector<Function *> kernels = findKernels(session, job, *parsed.module);
  if (kernels.empty())
    session.warnOfNoKernel(job.file);
  SourceKernels taken{std::move(parsed.module),
                      {},
                      session.startRequest(session.options.gpuCosts)};
  if (kernels.empty() || !job.policy.rewrite)
    return taken;

  for (Function *function : findReachedFunctions(kernels)) {
    if (const clang::Decl *definition =
            parsed.findDefinition(function->getName())) {
      parsed.source.reached.insert(definition);
      if (is_contained(kernels, function))
        parsed.source.kernels.insert(definition);
    }
  }
  taken.names = getNames(kernels);
  taken.request.facts = parsed.facts;
  if (!job.toolkit)
    if (Error error =
            extractKernels(*taken.module, taken.names, session.installation)
                .moveInto(taken.module))
      return error;
  simplifyKernels(*taken.module, taken.names);
  if (job.toolkit)
    if (Error error =
            HostSide(session, job).inform(*taken.module, taken.request))
      return error;
  return taken;
}

Error checkEdited(Session &session, const std::string &file,
                  const std::map<std::string, std::string> &texts) {
  for (const std::string &arch :
       ArrayRef(session.options.archs)
           .take_front(isCudaFile(file) ? SIZE_MAX : 1)) {
    Expected<ParseJob> job = session.makeJob(file, arch);
    if (!job)
      return job.takeError();
    job->texts = texts;
    job->showsWarnings = false;
    job->policy.rewrite = false;
    if (errorToBool(parse(*job, session.llvmContext, session.log,
                          [](ParsedFile &) { return Error::success(); })))
      return internalError(
          "the rewritten '" + file +
          "' does not compile, as shown above, so nothing was written");
  }
  return Error::success();
}

} // namespace gpurw
