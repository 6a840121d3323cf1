//===- context.h - One GPU, and the kernels loaded on it --------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_CUDA_CONTEXT_H
#define GPU_REWRITE_RUNTIME_CUDA_CONTEXT_H

#include "driver.h"

#include <gpu-rewrite/device.h>
#include <map>
#include <mutex>

namespace gpurw {

/// The GPU's primary context, which is opened by the first call that needs it.
class cuda_context {
public:
  cuda_context(const cuda_driver &loaded, int index);

  /// The context is pushed and popped, since the caller may use CUDA too.
  template <class Function, class... Arguments>
  int try_call(Function function, Arguments... arguments) {
    if (const int result = push(); result != 0)
      return result;
    const int result = function(arguments...);
    void *popped = nullptr;
    driver.pop_context(&popped);
    return result;
  }

  template <class Function, class... Arguments>
  void call(const char *action, Function function, Arguments... arguments) {
    driver.check(try_call(function, arguments...), action);
  }

  struct function {
    void *handle;
    /// The best block size without shared memory.
    std::size_t block_size;
  };

  const function &load(const kernel_image &image);

  /// The power of two that keeps most threads on a multiprocessor.
  std::size_t choose_block_size(void *kernel, std::size_t shared_bytes,
                                std::size_t shared_bytes_per_thread);

  std::size_t multiprocessors() const { return multiprocessors_; }
  std::string name() const { return driver.get_name(gpu_); }

  const cuda_driver &driver;

private:
  int push();

  int gpu_ = 0;
  int multiprocessors_ = 0;
  std::atomic<void *> context_ = nullptr;
  std::mutex loading_;
  std::map<const void *, void *> modules_;
  std::map<const kernel_image *, function> functions_;
};

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_CUDA_CONTEXT_H
