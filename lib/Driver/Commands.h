//===- Commands.h - One function for each command ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_COMMANDS_H
#define GPU_REWRITE_LIB_DRIVER_COMMANDS_H

#include "Session.h"

namespace gpurw {

llvm::Error rewriteFiles(Session &session);
llvm::Error compileFiles(Session &session);
/// Returns the exit status.
llvm::Expected<int> auditFiles(Session &session);

/// Settles `--device=auto`, and says how.
llvm::Expected<Device> chooseDevice(const Options &options,
                                    const Installation &installation,
                                    llvm::raw_ostream &log);
/// Returns the program's exit status.
llvm::Expected<int> runProgram(Session &session);
void printDiagnosis(Session &session);

/// A file of options for the linker, which let a program turn its calls of this
/// toolkit's runtime to the emulator. None if the emulator is not for it.
std::optional<std::string> findEmulatorWraps(const Installation &installation,
                                             const CudaToolkit &toolkit);

/// Compiles and links all files into a scratch file, and returns its name.
llvm::Expected<std::string> buildProgram(Session &session);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_COMMANDS_H
