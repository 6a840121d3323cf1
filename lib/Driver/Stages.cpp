//===- Stages.cpp - From planned kernels to fat binaries ------------------===//

#include "Stages.h"
#include "Retyping.h"
#include "Trials/TrialUnit.h"
#include "gpu-rewrite/Host/Host.h"
#include "gpu-rewrite/Passes/Passes.h"
#include "gpu-rewrite/Target/Export.h"
#include "gpu-rewrite/Target/Guards.h"
#include "gpu-rewrite/Target/NVPTX.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Support/PrettyStackTrace.h"

using namespace llvm;

namespace gpurw {

bool needsObject(const Options &options) {
  return options.emit == Emit::Exe || options.emit == Emit::Obj;
}

Expected<std::unique_ptr<Module>>
applyPlan(Session &session, PlannedModule &planned, bool forCpu) {
  PrettyStackTraceString stage("applying the plan");
  if (Error error = narrowModule(*planned.module, planned.plan))
    return error;
  if (Error error = lowerModule(*planned.module, planned.plan, forCpu))
    return error;
  Expected<std::unique_ptr<Module>> module =
      exportModule(*planned.module, session.llvmContext);
  if (module && !planned.shadowTable.empty())
    if (Error error =
            linkShadows(**module, planned.shadowTable, session.installation))
      return error;
  return module;
}

static Expected<std::string> printNarrowed(PlannedModule &planned) {
  if (Error error = narrowModule(*planned.module, planned.plan))
    return error;
  std::string text;
  raw_string_ostream(text) << *planned.module << "\n";
  return text;
}

Expected<DeviceCode>
generateDeviceCode(Session &session, PlannedModule &planned,
                   const std::string &arch, ArrayRef<ArrayKernel> arrayKernels,
                   const std::map<std::string, std::string> &symbols) {
  PrettyStackTraceFormat stage("generating code for %s", arch.c_str());
  const Options &options = session.options;
  DeviceCode code{arch, ""};
  if (options.emit == Emit::Mlir) {
    if (Error error = printNarrowed(planned).moveInto(code.text))
      return error;
    return code;
  }
  Expected<const CudaToolkit &> toolkit = session.getToolkit();
  if (!toolkit)
    return toolkit.takeError();
  PtxTarget target{arch, toolkit->getPtxFeature(arch), toolkit->getLibdevice(),
                   options.policy.flushesSubnormalsOnGpu()};
  for (StringRef flag : options.flags)
    if (flag.consume_front("-ffp-contract="))
      target.fusesFreely = flag == "fast";
  target.isRelocatable = options.build.isRelocatable;

  std::unique_ptr<Module> module;
  if (Error error =
          applyPlan(session, planned, /*forCpu=*/false).moveInto(module))
    return error;
  // The emulator names the source line of a fault.
  if (!options.build.hasDeviceLines && options.device != Device::Emulator)
    StripDebugInfo(*module);
  for (const Guard &guard : planned.plan.guards)
    if (!guard.isOnHost)
      dispatchInKernel(*module, guard);
  for (const auto &[old, symbol] : symbols)
    if (Function *function = module->getFunction(old))
      function->setName(symbol);
  applyApproximations(*module, options.build.approximations);
  if (!arrayKernels.empty())
    addCudaEntries(*module, arrayKernels, target);
  if (options.policy.rewrite)
    if (Error error = simplifyMathCalls(*module))
      return error;
  if (Error error = optimizeForPtx(*module, target))
    return error;
  if (options.policy.rewrite)
    keepCountersNarrow(*module);
  if (const GlobalObject *missing =
          target.isRelocatable ? nullptr : findUndefined(*module)) {
    auto known = planned.refusals.find(missing->getName().str());
    return known != planned.refusals.end()
               ? make_error<Refusal>(known->second)
               : inputError("device code uses '" +
                            demangle(missing->getName()) +
                            "', which no device has");
  }
  pointLinesAtUserCode(*module, planned.userFiles, options.build.isForDebugger);
  if (options.emit == Emit::Llvm)
    raw_string_ostream(code.text) << *module;
  else if (Error error = emitPtx(*module, target).moveInto(code.text))
    return error;
  return code;
}

Expected<std::string> assemble(Session &session, const DeviceCode &ptx) {
  Expected<const CudaToolkit &> toolkit = session.getToolkit();
  if (!toolkit)
    return toolkit.takeError();
  Expected<std::string> input = session.scratch.add("ptx", ptx.text);
  if (!input)
    return input;
  std::vector<std::string> command{toolkit->getTool("ptxas"), "-O3",
                                   "--gpu-name", ptx.arch, *input};
  if (session.options.build.hasDeviceLines)
    command.emplace_back("-lineinfo");
  return session.scratch.produce(command, "-o", "cubin", session.log);
}

/// The PTX goes in beside the machine code, so that newer cards can run it.
Expected<std::string> bundle(Session &session, ArrayRef<DeviceCode> ptx) {
  Expected<const CudaToolkit &> toolkit = session.getToolkit();
  if (!toolkit)
    return toolkit.takeError();
  std::vector<std::string> command{toolkit->getTool("fatbinary"), "-64",
                                   "--compress=false"};
  for (const DeviceCode &code : ptx) {
    Expected<std::string> cubin = assemble(session, code);
    if (!cubin)
      return cubin;
    Expected<std::string> text = session.scratch.add("ptx", code.text);
    if (!text)
      return text;
    StringRef number = StringRef(code.arch).drop_front(3);
    command.push_back(
        ("--image3=kind=elf,sm=" + number + ",file=" + *cubin).str());
    command.push_back(
        ("--image3=kind=ptx,sm=" + number + ",file=" + *text).str());
  }
  return session.scratch.produce(command, "--create", "fatbin", session.log);
}

Expected<std::string> compileHostModule(Session &session, Module &host) {
  const Options &options = session.options;
  ArrayRef<std::string> flags =
      options.build.hostFlags.empty() ? options.flags : options.build.hostFlags;
  if (options.build.usesGnuOpenMP)
    if (Error error = adaptOpenMP(
            host, session.installation.getResource("OpenMPAdapter.bc")))
      return error;
  if (session.retyping)
    session.retyping->renameSymbols(host);
  if (!asksForDebugInfo(flags))
    StripDebugInfo(host);
  std::string bitcode;
  raw_string_ostream os(bitcode);
  WriteBitcodeToFile(host, os);
  Expected<std::string> input = session.scratch.add("bc", bitcode);
  if (!input)
    return input;
  std::vector<std::string> command{session.installation.clang, "-O3",
                                   "-Qunused-arguments"};
  append_range(command, flags);
  append_values(command, "-w", "-c", "-x", "ir", *input);
  return session.scratch.produce(command, "-o", "o", session.log);
}

} // namespace gpurw
