//===- Files.h - Scratch files, outputs and other programs ------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_FILES_H
#define GPU_REWRITE_LIB_DRIVER_FILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <sys/types.h>
#include <vector>

namespace gpurw {

llvm::Expected<std::string> readFile(const std::string &path);

struct OutputFile {
  /// `-` is standard output.
  std::string path;
  std::string contents;
  bool isExecutable = false;
};

/// Replaces all of the files or none, each in one step. An existing file keeps
/// its mode, and a symbolic link stays one.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files,
                       llvm::raw_ostream &standardOutput);

/// Fails if anything that went to `standardOutput` was not written.
llvm::Error flushOutput(llvm::raw_ostream &standardOutput);

/// Makes the folders that `path` lies in. Those that stay empty go away again.
llvm::Error makeFoldersFor(llvm::StringRef path);

struct ProgramResult {
  int status;
  /// Standard output and standard error together.
  std::string output;
};

/// Temporary files, in a folder that goes away with this object or the run.
class Scratch {
public:
  Scratch() = default;
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  llvm::Expected<std::string> add(llvm::StringRef extension,
                                  llvm::StringRef contents = "");

  /// A place for a file whose name ends up in a result, and so must not be
  /// random.
  llvm::Expected<std::string> reserve(llvm::StringRef name);

  /// Runs `command`, whose first word is a path, with no input. Its own
  /// temporary files go among these.
  llvm::Expected<ProgramResult> capture(llvm::ArrayRef<std::string> command);

  /// The same, with what it prints going to `log`. Fails if the program does.
  llvm::Error run(llvm::ArrayRef<std::string> command, llvm::raw_ostream &log);

  /// Runs `command`, followed by `outputFlag` and a scratch file, and returns
  /// that file's name.
  llvm::Expected<std::string> produce(std::vector<std::string> command,
                                      llvm::StringRef outputFlag,
                                      llvm::StringRef extension,
                                      llvm::raw_ostream &log);

private:
  llvm::Error makeFolder();

  std::string folder;
  /// A fork makes a folder of its own.
  pid_t owner = 0;
  std::vector<std::string> reserved;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_FILES_H
