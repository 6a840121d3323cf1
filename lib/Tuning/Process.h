//===- Process.h - Runs a command of the user's -----------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TUNING_PROCESS_H
#define GPU_REWRITE_LIB_TUNING_PROCESS_H

#include "llvm/Support/Error.h"

#include <map>
#include <optional>

namespace gpurw {

struct ShellCommand {
  std::string text;
  /// Where it runs.
  std::string folder;
  /// Its script and what it prints go to files that begin with this, and end in
  /// `.sh`, `.out` and `.err`.
  std::string stem;
  std::map<std::string, std::string> variables{};
  /// These go ahead of what the variables hold, with a colon.
  std::map<std::string, std::string> prefixes{};
  std::string input = "/dev/null";
  std::string launcher{};
  /// In seconds, from when the launcher starts it.
  std::optional<double> limit{};
};

struct Ending {
  int status = 0;
  bool hasHung = false;
  double seconds = 0;

  bool isWell() const { return status == 0 && !hasHung; }
  /// Such as "exits with status 1".
  std::string describe() const;
};

/// Leaves no process behind. Fails if it cannot be started, or on an interrupt.
llvm::Expected<Ending> runShell(const ShellCommand &command);

/// Waits for the lock of a file, and holds it while it lives.
class FileLock {
public:
  FileLock(const std::string &path, bool isExclusive);
  FileLock(const FileLock &) = delete;
  FileLock &operator=(const FileLock &) = delete;
  ~FileLock();

private:
  int file;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TUNING_PROCESS_H
