//===- CompileCommands.h - How a build compiles each file -------*- C++ -*-===//

#ifndef GPU_REWRITE_FRONTEND_COMPILECOMMANDS_H
#define GPU_REWRITE_FRONTEND_COMPILECOMMANDS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace gpurw {

struct CompileCommand {
  /// Absolute, without dots.
  std::string file;
  /// What affects the meaning of the source, in Clang's spelling and with
  /// absolute paths.
  std::vector<std::string> flags;
  bool isCuda = false;
  /// Such as `sm_80`, in order and without repeats. `native`, `all` and
  /// `all-major` name none.
  std::vector<std::string> archs;
};

/// Reads the C, C++ and CUDA entries of compile_commands.json, given the file
/// or its folder. A file comes back once for each different set of flags.
llvm::Expected<std::vector<CompileCommand>>
readCompileCommands(llvm::StringRef path);

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_COMPILECOMMANDS_H
