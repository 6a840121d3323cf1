//===- Commands.h - One function for each command ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_COMMANDS_H
#define GPU_REWRITE_LIB_DRIVER_COMMANDS_H

#include "ProjectFiles.h"
#include "Session.h"

namespace gpurw {

llvm::Error rewriteFiles(Session &session, const ProjectFiles &files);
llvm::Error compileFiles(Session &session);
/// Returns the exit status.
llvm::Expected<int> auditFiles(Session &session, const ProjectFiles &files);

/// Settles `--device=auto`, and says how.
llvm::Expected<Device> chooseDevice(const Options &options,
                                    const Installation &installation,
                                    llvm::raw_ostream &log);
/// Returns the program's exit status.
llvm::Expected<int> runProgram(Session &session);
/// These two return the exit status.
llvm::Expected<int> checkProgram(Session &session);
llvm::Expected<int> tuneProgram(Session &session);
/// Returns the compiler's exit status.
llvm::Expected<int> launchCompiler(const Options &options,
                                   const Installation &installation,
                                   llvm::raw_ostream &out,
                                   llvm::raw_ostream &log);
/// When ccache runs gpu-rewrite, the words that came before `ccache`. Otherwise
/// none.
std::vector<std::string> takeWordsFromCache();

void printDiagnosis(Session &session);
/// Fails if the emulator cannot run what `options` would build.
llvm::Error checkEmulator(const Options &options,
                          const Installation &installation);

/// A file of options for the linker, which let a program turn its calls of this
/// toolkit's runtime to the emulator. None if the emulator is not for it.
std::optional<std::string> findEmulatorWraps(const Installation &installation,
                                             const CudaToolkit &toolkit);

/// Compiles and links all files into a scratch file, and returns its name.
llvm::Expected<std::string> buildProgram(Session &session);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_COMMANDS_H
