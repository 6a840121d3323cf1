//===- Files.h - Scratch files, outputs and other programs ------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_FILES_H
#define GPU_REWRITE_LIB_DRIVER_FILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace gpurw {

llvm::Expected<std::string> readFile(const std::string &path);

struct OutputFile {
  /// `-` is standard output.
  std::string path;
  std::string contents;
  bool isExecutable = false;
};

/// Replaces each file in one step, and none until all are ready on disk. An
/// existing file keeps its mode, and a symbolic link stays one.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files,
                       llvm::raw_ostream &standardOutput);

/// Temporary files, which go away with this object or on a fatal signal.
class Scratch {
public:
  Scratch() = default;
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  llvm::Expected<std::string> add(llvm::StringRef extension,
                                  llvm::StringRef contents = "");

  /// Runs `command`, followed by `outputFlag` and a scratch file, and returns
  /// that file's name. What the program prints goes to `log`.
  llvm::Expected<std::string> produce(std::vector<std::string> command,
                                      llvm::StringRef outputFlag,
                                      llvm::StringRef extension,
                                      llvm::raw_ostream &log);

private:
  std::vector<std::string> paths;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_FILES_H
