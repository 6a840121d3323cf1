//===- executor.h - Does one launch or copy on CPU threads ------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_CPU_EXECUTOR_H
#define GPU_REWRITE_RUNTIME_CPU_EXECUTOR_H

#include "../core/settings.h"
#include "thread_pool.h"

#include <gpu-rewrite/device.h>

namespace gpurw {

/// Each call returns when its work is done. Several threads may call at once.
class executor {
public:
  cpu_isa isa() const { return isa_; }

  /// Throws if the kernel faults.
  void launch(const launch_request &request);
  void copy(void *to, const void *from, std::size_t bytes);

private:
  cpu_isa isa_ = choose_isa();
  thread_pool pool_{choose_thread_count()};
};

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_CPU_EXECUTOR_H
