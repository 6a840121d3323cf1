//===- DeepThread.h - Threads that can walk deep trees ----------*- C++ -*-===//

#ifndef GPU_REWRITE_DRIVER_DEEPTHREAD_H
#define GPU_REWRITE_DRIVER_DEEPTHREAD_H

#include "llvm/Support/thread.h"

#include <functional>

namespace gpurw {

/// Starts `work` with a stack that holds whatever the limits on nesting admit,
/// and a second one on which a crash can be reported if that overflows.
llvm::thread startDeepThread(std::function<void()> work);

} // namespace gpurw

#endif // GPU_REWRITE_DRIVER_DEEPTHREAD_H
