//===- per_thread.h - Scratch space of each thread --------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_PER_THREAD_H
#define GPU_REWRITE_RUNTIME_ARRAY_PER_THREAD_H

#include <utility>

namespace gpurw::detail {

/// A `thread_local` that static destructors may still use. They run after the
/// main thread's own, and then get a new one, which the process takes with it.
template <class T> T &per_thread() {
  thread_local T *object = nullptr;
  struct owner {
    ~owner() { delete std::exchange(object, nullptr); }
  };
  if (object == nullptr) {
    thread_local const owner until_exit;
    object = new T;
  }
  return *object;
}

} // namespace gpurw::detail

#endif // GPU_REWRITE_RUNTIME_ARRAY_PER_THREAD_H
