//===- Linking.cpp - Follows calls into other files -----------------------===//

#include "HostSide.h"
#include "Workspace.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Host/Host.h"
#include "gpu-rewrite/Numerics/MathTable.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Plan/Error.h"

#include "gpu-rewrite/Plan/Findings.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gpurw {

/// Holds a function's `Origin`, as the linker renames what is `static`.
static constexpr StringLiteral originAttribute = "gpurw.origin";

static std::string saveModule(const Module &module) {
  std::string bitcode;
  raw_string_ostream os(bitcode);
  WriteBitcodeToFile(module, os, /*ShouldPreserveUseListOrder=*/true);
  return bitcode;
}

Expected<std::unique_ptr<Module>> loadModule(StringRef bitcode,
                                             LLVMContext &context) {
  return parseBitcodeFile({bitcode, "kernels"}, context);
}

static std::vector<Function *> findUsualKernels(Module &module, bool isCuda) {
  if (isCuda)
    return findCudaKernels(module);
  std::vector<Function *> kernels;
  for (const ArrayKernel &kernel : findArrayKernels(module))
    kernels.push_back(module.getFunction(kernel.item));
  return kernels;
}

static std::set<std::string> findMissing(ArrayRef<Function *> roots) {
  std::set<std::string> missing;
  for (Function *function : findReachedFunctions(roots))
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        if (Function *callee = call->getCalledFunction();
            callee && callee->isDeclaration() && !callee->isIntrinsic() &&
            callee->hasFnAttribute(originAttribute))
          missing.insert(callee->getName().str());
  return missing;
}

void takeModule(Module &module, unsigned number, const Options &options,
                Unit &unit) {
  auto isAmong = [&](const Function &function, ArrayRef<std::string> names) {
    bool isNamedThere = false;
    for (const std::string &name : names) {
      if (isNamed(function, name)) {
        unit.foundNames.insert(name);
        isNamedThere = true;
      }
    }
    return isNamedThere;
  };
  std::vector<Function *> usual = findUsualKernels(module, unit.command.isCuda);
  std::vector<Function *> roots;
  for (Function &function : module) {
    std::string symbol = function.getName().str();
    if (!function.isDeclaration() || unit.parsed->isDeclaredByUser(symbol))
      function.addFnAttr(originAttribute,
                         std::to_string(number) + " " + symbol);
    if (function.isDeclaration())
      continue;
    bool isUsual = is_contained(usual, &function);
    bool isExcluded = isAmong(function, options.exclusions);
    bool isWanted = unit.isChosen && (options.kernels.empty()
                                          ? isUsual
                                          : isAmong(function, options.kernels));
    if (isExcluded)
      unit.excluded.push_back(symbol);
    if (isWanted && !isExcluded)
      unit.kernels.push_back(symbol);
    else if (isUsual)
      unit.otherKernels.push_back(symbol);
    if (function.hasExternalLinkage() || function.hasWeakODRLinkage())
      unit.exported.insert(symbol);
    if ((isWanted && !isExcluded) ||
        (!unit.isChosen && function.hasExternalLinkage()))
      roots.push_back(&function);
  }
  unit.imported = findMissing(roots);
  unit.bitcode = saveModule(module);
}

static std::vector<Function *> getFunctions(Module &module,
                                            ArrayRef<std::string> names) {
  std::vector<Function *> functions;
  for (const std::string &name : names)
    functions.push_back(module.getFunction(name));
  return functions;
}

static void addOrigins(Module &module, ArrayRef<std::string> kernels,
                       std::set<Origin> &origins) {
  for (Function *function :
       findReachedFunctions(getFunctions(module, kernels))) {
    auto [number, symbol] =
        function->getFnAttribute(originAttribute).getValueAsString().split(' ');
    if (unsigned unit = 0; to_integer(number, unit))
      origins.emplace(unit, symbol);
  }
}

/// The one unit that defines `symbol`. Several programs may each have their
/// own.
static std::optional<unsigned> findDefinition(const std::deque<Unit> &units,
                                              const std::string &symbol,
                                              bool isCuda) {
  std::optional<unsigned> found;
  for (auto [number, unit] : enumerate(units)) {
    if (unit.command.isCuda != isCuda || !unit.exported.contains(symbol))
      continue;
    if (found && units[*found].command.file != unit.command.file)
      return std::nullopt;
    found = found.value_or(number);
  }
  return found;
}

static Error linkCallees(Module &module, const std::deque<Unit> &units,
                         LinkedKernels &kernels) {
  const Unit &own = units[kernels.unit];
  std::vector<std::string> roots = own.kernels;
  append_range(roots, own.otherKernels);
  for (std::set<std::string> tried;;) {
    std::set<unsigned> needed;
    for (const std::string &symbol : findMissing(getFunctions(module, roots)))
      if (std::optional<unsigned> number =
              findDefinition(units, symbol, own.command.isCuda);
          number && tried.insert(symbol).second)
        needed.insert(*number);
    if (needed.empty())
      return Error::success();
    for (unsigned number : needed) {
      Expected<std::unique_ptr<Module>> other =
          loadModule(units[number].bitcode, module.getContext());
      if (!other)
        return other.takeError();
      // These would bring in all that they list, and flags need not agree.
      for (GlobalVariable &variable : make_early_inc_range((*other)->globals()))
        if (variable.hasAppendingLinkage())
          variable.eraseFromParent();
      if (NamedMDNode *flags = (*other)->getModuleFlagsMetadata())
        flags->eraseFromParent();
      for (GlobalObject &global : (*other)->global_objects())
        if (global.hasLocalLinkage() || is_contained(roots, global.getName()))
          global.setName(global.getName() + "." + Twine(number));
      if (Linker::linkModules(module, std::move(*other),
                              Linker::LinkOnlyNeeded))
        return internalError("cannot link '" + units[number].command.file +
                             "' into '" + own.command.file + "'");
      if (kernels.units.insert(number).second)
        kernels.request.facts.add(units[number].facts);
    }
  }
}

/// No annotation helps a function that a device cannot run.
static Error checkHostCode(const Module &device, const SourceFacts &facts) {
  if (none_of(device,
              [](const Function &each) {
                return each.hasFnAttribute(hostAttribute);
              }) &&
      none_of(device.globals(), [](const GlobalVariable &each) {
        return each.hasAttribute(hostAttribute);
      }))
    return Error::success();
  PendingRefusals unused;
  return handleErrors(finishPorting(*CloneModule(device), facts, unused),
                      [](std::unique_ptr<Refusal> refusal) {
                        return refusal->lacksDefinition
                                   ? Error::success()
                                   : Error(std::move(refusal));
                      });
}

Error linkKernels(Session &worker, const std::deque<Unit> &units,
                  bool readsHost, LinkedKernels &kernels,
                  std::set<Origin> &others) {
  const Unit &unit = units[kernels.unit];
  kernels.units = {kernels.unit};
  kernels.request.facts = unit.facts;
  std::unique_ptr<Module> module;
  if (Error error =
          loadModule(unit.bitcode, worker.llvmContext).moveInto(module))
    return error;
  if (Error error = linkCallees(*module, units, kernels))
    return error;
  addOrigins(*module, unit.otherKernels, others);
  if (unit.kernels.empty())
    return Error::success();
  addOrigins(*module, unit.kernels, kernels.reached);
  if (readsHost)
    for (const std::string &symbol :
         findMissing(getFunctions(*module, unit.kernels)))
      worker.printer.print(
          {unit.command.file}, SourceMgr::DK_Remark,
          "the calls of '" + getDisplayName(symbol) + "' are not followed: " +
              (any_of(units,
                      [&](const Unit &other) {
                        return other.exported.contains(symbol);
                      })
                   ? "several files define it; name those of one program"
                   : "no file of this run defines it"));

  std::unique_ptr<Module> host;
  PortJob job{worker.installation, unit.kernels, kernels.request.facts};
  job.isForSource = worker.options.command == Command::Rewrite;
  if (unit.command.isCuda) {
    hideDeviceFunctions(*module, /*exceptions=*/unit.kernels);
    if (Error error = portHostCode(*module, job))
      return error;
  } else {
    host = std::move(module);
    if (Error error = extractKernels(*host, job).moveInto(module))
      return error;
  }
  simplifyKernels(*module, unit.kernels);
  if (unit.command.isCuda && job.isForSource)
    if (Error error = checkHostCode(*module, kernels.request.facts))
      return error;
  addOrigins(*module, unit.kernels, kernels.outOfLine);
  if (unit.command.isCuda && readsHost)
    if (Error error =
            HostSide(worker, *unit.job).inform(*module, kernels.request))
      return error;
  if (host && readsHost)
    if (Error error =
            findClosureFacts(*host, *module).moveInto(kernels.request.host))
      return error;
  kernels.bitcode = saveModule(*module);
  return Error::success();
}

} // namespace gpurw
