//===- Stages.h - From planned kernels to objects ---------------*- C++ -*-===//
//
// Each stage takes one artefact to the next.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_DRIVER_STAGES_H
#define GPU_REWRITE_LIB_DRIVER_STAGES_H

#include "Session.h"
#include "gpu-rewrite/Plan/ArrayKernel.h"

namespace gpurw {

/// Device code for one architecture, in the form that `--emit` asks for, or PTX
/// if that is a later one.
struct DeviceCode {
  std::string arch;
  std::string text;
};

/// Applies the plan, and takes the module back to LLVM IR.
llvm::Expected<std::unique_ptr<llvm::Module>>
applyPlan(Session &session, PlannedModule &planned, bool forCpu);

/// Takes planned kernels to MLIR, LLVM IR or PTX. `arrayKernels` are given for
/// a module that was compiled for the host, and `symbols` rename functions.
llvm::Expected<DeviceCode>
generateDeviceCode(Session &session, PlannedModule &planned,
                   const std::string &arch,
                   llvm::ArrayRef<ArrayKernel> arrayKernels,
                   const std::map<std::string, std::string> &symbols = {});

/// These return the name of a scratch file.
llvm::Expected<std::string> assemble(Session &session, const DeviceCode &ptx);
llvm::Expected<std::string> bundle(Session &session,
                                   llvm::ArrayRef<DeviceCode> ptx);

llvm::Expected<std::string> compileHostModule(Session &session,
                                              llvm::Module &host);

/// What one input file became: an object, or for an earlier `--emit`, its code.
struct CompiledFile {
  std::vector<DeviceCode> code;
  std::string object;
  bool hasKernels = false;
};

/// Gives the contents of a fat binary for the PTX of a file, or nothing if no
/// object is wanted.
using Bundler = llvm::function_ref<llvm::Expected<std::optional<std::string>>(
    const CompiledFile &)>;

llvm::Expected<CompiledFile>
compileCudaFile(Session &session, const std::string &file, Bundler bundler);
llvm::Expected<CompiledFile> compileArrayProgram(Session &session,
                                                 const std::string &file);

bool needsObject(const Options &options);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_STAGES_H
