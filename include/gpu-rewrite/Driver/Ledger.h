//===- Ledger.h - What a run tells its supervisor ---------------*- C++ -*-===//
//
// A run that crashes or is killed cannot clean up. So it notes what it is about
// to create in memory that it shares with the process that waits for it.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_DRIVER_LEDGER_H
#define GPU_REWRITE_DRIVER_LEDGER_H

#include "llvm/ADT/StringRef.h"

#include <csignal>
#include <sys/types.h>

namespace gpurw::ledger {

/// The signals with which a user or a build system ends a run.
inline constexpr int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/// Shares the ledger with the processes that are forked from now on. Without
/// this call, nothing is noted.
void open();

/// The process that has started gpu-rewrite.
pid_t getCaller();

enum class Leftover : char {
  /// A file, or a folder with all that is in it.
  Temporary = 1,
  /// A folder that was made for outputs, and stays if it has any.
  OutputFolder,
  /// A `WorkFolder`, whose journal stays.
  Trials
};

/// Has `path` removed however the run ends. It need not exist yet.
void addLeftover(Leftover kind, llvm::StringRef path);
void removeLeftovers(bool wasCutShort);

void noteBug();
bool hasBug();

/// Interrupts wait while this lives, unless another thread takes them.
class Uninterrupted {
public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted &) = delete;
  Uninterrupted &operator=(const Uninterrupted &) = delete;
  ~Uninterrupted();

  static bool isInForce();

private:
  sigset_t before;
};

} // namespace gpurw::ledger

#endif // GPU_REWRITE_DRIVER_LEDGER_H
