//===- Tasks.h - Runs work on several files at once -------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_TASKS_H
#define GPU_REWRITE_LIB_DRIVER_TASKS_H

#include "Session.h"

namespace gpurw {

/// Runs `task` for each of `files` on up to `-j` threads, with progress on a
/// terminal. Each gets a session of its own. What they log appears in the order
/// of `files`, and the error holds those of all of them.
llvm::Error runTasks(Session &session, llvm::StringRef activity,
                     llvm::ArrayRef<std::string> files,
                     llvm::function_ref<llvm::Error(Session &, size_t)> task);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_TASKS_H
