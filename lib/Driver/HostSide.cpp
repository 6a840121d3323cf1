//===- HostSide.cpp - The host's side of one CUDA file --------------------===//

#include "HostSide.h"
#include "Stages.h"
#include "gpu-rewrite/Host/Host.h"
#include "gpu-rewrite/Plan/Error.h"

#include "llvm/IRReader/IRReader.h"

using namespace llvm;

namespace gpurw {

HostSide::HostSide(Session &session, ParseJob job)
    : session(session), job(std::move(job)) {
  this->job.showsWarnings = false;
}

std::vector<std::string> HostSide::getCommand(const std::string &fatbin) const {
  std::vector<std::string> command{session.installation.clang,
                                   "--cuda-host-only"};
  append_range(command, job.getSourceFlags());
  append_values(command, "-Xclang", "-fcuda-include-gpubinary", "-Xclang",
                fatbin, "-c", job.file);
  return command;
}

Expected<std::unique_ptr<Module>> HostSide::load() {
  if (!std::exchange(hasRun, true)) {
    // Without a fatbin, Clang would register no kernel.
    Expected<std::string> placeholder =
        session.scratch.add("fatbin", "placeholder");
    if (!placeholder)
      return placeholder.takeError();
    std::vector<std::string> command = getCommand(*placeholder);
    append_values(command, "-emit-llvm", "-Xclang", "-disable-llvm-passes");
    for (const auto &[path, text] : job.texts) {
      Expected<std::string> copy =
          session.scratch.add("cu", joinChevrons(text).value_or(text));
      if (!copy)
        return copy.takeError();
      append_values(command, "-Xclang", "-remap-file", "-Xclang",
                    path + ";" + *copy);
    }
    if (!wantsLineInfo(session.options))
      append_values(command, "-gline-tables-only", "-fdebug-compilation-dir=.");
    bitcode = expectedToOptional(
        session.scratch.produce(command, "-o", "bc", nulls()));
  }
  if (!bitcode)
    return nullptr;
  SMDiagnostic problem;
  std::unique_ptr<Module> host =
      parseIRFile(*bitcode, problem, session.llvmContext);
  if (!host)
    return internalError("cannot read the host's IR: " + problem.getMessage());
  return host;
}

Error HostSide::inform(const Module &device, PlanRequest &request) {
  Expected<std::unique_ptr<Module>> host = load();
  if (!host || !*host)
    return host.takeError();
  if (session.options.command != Command::Audit && needsObject(session.options))
    request.guards.onHost = findOnlyLaunchedKernels(**host);
  return findHostFacts(**host, device, request.facts).moveInto(request.host);
}

Expected<std::string> HostSide::compile(const std::string &fatbinFile,
                                        ArrayRef<Guard> guards,
                                        uint64_t sharedBytes) {
  if (!bitcode)
    return session.scratch.produce(getCommand(fatbinFile), "-o", "o",
                                   session.log);
  Expected<std::unique_ptr<Module>> host = load();
  if (!host)
    return host.takeError();
  Expected<std::string> fatbin = readFile(fatbinFile);
  if (!fatbin)
    return fatbin;
  replaceFatbin(**host, *fatbin);
  keepStubsToThemselves(**host);
  std::map<std::string, std::vector<Guard>> guardsOfKernel;
  for (const Guard &guard : guards)
    guardsOfKernel[guard.kernel].push_back(guard);
  for (ArrayRef<Guard> own : make_second_range(guardsOfKernel))
    dispatchOnHost(**host, own, sharedBytes);
  return compileHostModule(session, **host);
}

} // namespace gpurw
