//===- HostSide.cpp - The host's side of one CUDA file --------------------===//

#include "HostSide.h"
#include "Stages.h"
#include "gpu-rewrite/Driver/DeepThread.h"
#include "gpu-rewrite/Host/Host.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Plan/Error.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gpurw {

HostSide::HostSide(Session &session, ParseJob job)
    : session(session), job(std::move(job)) {
  this->job.showsWarnings = false;
}

HostSide::~HostSide() {
  if (worker.joinable())
    worker.join();
}

std::string HostSide::getKey() const {
  return job.file + (job.policy.flushesSubnormalsOnGpu() ? "+" : "-");
}

void HostSide::generate() {
  ParseJob own = job;
  own.inputs = &inputs;
  raw_string_ostream log(messages);
  raw_string_ostream os(bitcode.emplace());
  LLVMContext context;
  if (std::unique_ptr<Module> host = generateHostSide(own, context, log))
    WriteBitcodeToFile(*host, os);
}

void HostSide::start() {
  if (hardware_concurrency().compute_thread_count() > 1 &&
      !(session.parses && session.parses->hostSides.contains(getKey())))
    worker = startDeepThread([this] { generate(); });
}

Expected<std::unique_ptr<Module>> HostSide::load() {
  if (worker.joinable())
    worker.join();
  if (!bitcode && session.parses &&
      session.parses->hostSides.contains(getKey()))
    bitcode = session.parses->hostSides[getKey()];
  if (!bitcode)
    generate();
  if (session.parses)
    session.parses->hostSides.try_emplace(getKey(), *bitcode);
  if (job.inputs)
    job.inputs->merge(inputs);
  if (bitcode->empty())
    return nullptr;
  return parseBitcodeFile({*bitcode, job.file}, session.llvmContext);
}

const GlobalValue *HostSide::findDefinition(StringRef symbol) {
  if (!definitions)
    definitions = expectedToOptional(load()).value_or(nullptr);
  GlobalValue *global =
      definitions ? definitions->getNamedValue(symbol) : nullptr;
  return global && !global->isDeclaration() && !global->hasWeakAnyLinkage()
             ? global
             : nullptr;
}

void HostSide::carry(SourceFacts facts) {
  facts.ranges.clear();
  if (session.carriesBodies())
    if (auto host = expectedToOptional(load()).value_or(nullptr))
      session.carry(*host, facts);
}

Error HostSide::inform(const Module &device, PlanRequest &request) {
  Expected<std::unique_ptr<Module>> host = load();
  if (!host || !*host)
    return host.takeError();
  if (session.options.command != Command::Audit && needsObject(session.options))
    request.guards.onHost = findOnlyLaunchedKernels(
        **host, session.options.command == Command::Launch);
  return findHostFacts(**host, device, request.facts).moveInto(request.host);
}

Expected<std::map<std::string, std::string>>
HostSide::choosePrivateSymbols(ArrayRef<std::string> kernels) {
  const BuildSettings &build = session.options.build;
  if (!build.isRelocatable || !needsObject(session.options) || kernels.empty())
    return privateSymbols;
  Expected<std::unique_ptr<Module>> host = load();
  if (!host)
    return host.takeError();
  std::set<std::string> instantiated;
  if (*host && !build.sharesInstantiations)
    instantiated = findInstantiatedKernels(**host);
  for (const std::string &kernel : kernels) {
    std::string symbol = (kernel + privateMark + build.fileId).str();
    privateSymbols[Guard{kernel}.getTwinName()] = Guard{symbol}.getTwinName();
    if (instantiated.contains(kernel))
      privateSymbols[kernel] = symbol;
  }
  return privateSymbols;
}

Expected<std::string> HostSide::compile(StringRef fatbin,
                                        ArrayRef<Guard> guards,
                                        uint64_t sharedBytes,
                                        const ProbedUnit *probes) {
  Expected<std::unique_ptr<Module>> loaded = load();
  if (!loaded)
    return loaded.takeError();
  session.log << messages;
  if (!*loaded)
    return inputError("the host's side of '" + job.file +
                      "' does not compile; mend the errors above");
  Module &host = **loaded;
  const BuildSettings &build = session.options.build;
  replaceFatbin(host, fatbin, "_gpurw_" + build.fileId);
  std::map<std::string, std::vector<Guard>> guardsOfKernel;
  for (const Guard &guard : guards)
    guardsOfKernel[guard.kernel].push_back(guard);
  for (ArrayRef<Guard> own : make_second_range(guardsOfKernel))
    dispatchOnHost(host, own, sharedBytes);
  if (probes)
    addCudaProbes(host, *probes);
  // Relocatable kernels that keep their symbols are merged, and so are their
  // stubs.
  if (!build.sharesInstantiations)
    keepStubsToThemselves(host, [&](const std::string &kernel) {
      return !build.isRelocatable || privateSymbols.contains(kernel);
    });
  renameKernels(host, privateSymbols);
  nameStubsAsNvcc(host, /*bindsLocally=*/!build.letsKernelsBeReplaced);
  registerFirst(host);
  if (Error error = redirectManagedVariables(host))
    return error;
  return compileHostModule(session, host);
}

} // namespace gpurw
