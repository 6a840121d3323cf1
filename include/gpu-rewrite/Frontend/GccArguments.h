//===- GccArguments.h - GCC's command line, for Clang -----------*- C++ -*-===//

#ifndef GPU_REWRITE_FRONTEND_GCCARGUMENTS_H
#define GPU_REWRITE_FRONTEND_GCCARGUMENTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace gpurw {

/// What a command asks to be told of the files that it reads.
struct DependencyRequest {
  /// `-` is standard output. Empty if nothing is asked for.
  std::string file;
  /// Escaped for Make.
  std::string target;
  bool listsSystemHeaders = true;
  bool hasPhonyTargets = false;
};

struct GccCommand {
  enum class Goal : uint8_t {
    Link,
    Object,
    Assembly,
    Preprocessed,
    Dependencies
  };

  struct Source {
    std::string path;
    /// As `-x` names it.
    std::string language;
    /// Its place in `words`.
    size_t index;
  };

  /// With response files expanded.
  std::vector<std::string> words;
  Goal goal = Goal::Link;
  std::vector<Source> sources;
  /// Objects and libraries, with those of `-l` that `-L` leads to.
  std::vector<std::string> linkerInputs;
  std::string output;
  bool wantsDependencies = false;
  /// Only with the parts that the command names.
  DependencyRequest dependencies;
  /// All that bears on compiling a source.
  std::vector<std::string> flags;
};

/// Reads the words after the name of GCC or Clang.
llvm::Expected<GccCommand> readGccCommand(llvm::ArrayRef<std::string> words);

struct ClangFlags {
  std::vector<std::string> host;
  /// Without what only the host's code may feel, such as -ffast-math.
  std::vector<std::string> device;
  /// -Werror and its kin are left out, since Clang warns of other things.
  bool hasFatalWarnings = false;
  bool hasOpenMP = false;
};

/// Takes the `flags` of a command. Refuses one that Clang lacks, unless the
/// program means the same without it.
llvm::Expected<ClangFlags> translateGccFlags(llvm::ArrayRef<std::string> flags);

/// `path` as a Makefile must have it.
std::string escapeForMake(llvm::StringRef path);

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_GCCARGUMENTS_H
