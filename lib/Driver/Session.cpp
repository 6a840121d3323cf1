//===- Session.cpp - What the stages of one run share ---------------------===//

#include "Session.h"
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

Expected<ParseJob> Session::makeJob(const std::string &file,
                                    const std::string &arch) {
  ParseJob job{installation, file, options.flags, options.policy,
               nullptr,      arch, std::nullopt};
  job.isOnlyRead = options.command == Command::Rewrite;
  job.allArchs = options.archs;
  job.showsWarnings = arch == options.archs.front();
  if (isCudaFile(file)) {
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

Error Session::checkKernelNames() const {
  for (const std::string &name : options.kernels)
    if (!foundKernels.contains(name))
      return inputError(
          "--kernel=" + name +
          " matches nothing; it takes a __global__ function in CUDA, or under "
          "'rewrite' any C or C++ function that the file defines and uses");
  return Error::success();
}

Expected<PlannedModule> Session::plan(std::unique_ptr<Module> module,
                                      ArrayRef<std::string> kernels,
                                      const PlanRequest &request) {
  PlannedModule planned;
  planned.userFiles = request.facts.userFiles;
  if (Error error = importModule(std::move(module), kernels, mlirContext)
                        .moveInto(planned.module))
    return error;
  if (Error error = planModule(*planned.module, request).moveInto(planned.plan))
    return error;
  return planned;
}

void Session::report(const Plan &plan, const DeviceCosts &costs) {
  if (!options.policy.rewrite)
    return;
  printRemarks(plan, options.explains, printer);
  tallies[costs.description].add(plan);
}

void Session::warnOfNoKernel(const std::string &file) {
  if (options.kernels.empty())
    printer.print(
        {file}, SourceMgr::DK_Warning,
        isCudaFile(file)
            ? "no kernel here: no __global__ function is defined or "
              "instantiated"
            : "no kernel here: nothing uses gpurw::map or gpurw::sum; "
              "'rewrite --kernel=NAME' starts from any function");
}

void Session::printSummary() const {
  for (const auto &[device, tally] : tallies)
    gpurw::printSummary(tally, device, options.forceCommand, log);
}

} // namespace gpurw
