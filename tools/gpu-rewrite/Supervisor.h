//===- Supervisor.h - Cleans up however a run ends --------------*- C++ -*-===//

#ifndef GPU_REWRITE_TOOLS_SUPERVISOR_H
#define GPU_REWRITE_TOOLS_SUPERVISOR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace gpurw {

/// Calls `work` in a child process, passes interrupts on to it, and removes the
/// files and processes that it leaves. After a bug it says how to repeat the
/// run. Returns the exit status in both processes.
int supervise(llvm::ArrayRef<const char *> arguments,
              llvm::function_ref<int()> work);

} // namespace gpurw

#endif // GPU_REWRITE_TOOLS_SUPERVISOR_H
