//===- host.h - The back end that needs no library --------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_HOST_H
#define GPU_REWRITE_RUNTIME_ARRAY_HOST_H

#include <chrono>
#include <cstring>
#include <gpu-rewrite/array/per_thread.h>
#include <gpu-rewrite/device.h>
#include <new>

namespace gpurw {
namespace detail {

/// The shared memory of the group that this thread is running.
inline void *host_group_memory() {
  struct alignas(max_closure_alignment) bytes {
    unsigned char all[max_shared_bytes];
  };
  return per_thread<bytes>().all;
}

} // namespace detail

class host_event : public backend_event {
public:
  bool is_done() override { return true; }
  void synchronize() override {}
  double seconds_since(backend_event &start) override {
    return std::chrono::duration<double>(time_ -
                                         static_cast<host_event &>(start).time_)
        .count();
  }
  void stamp() { time_ = std::chrono::steady_clock::now(); }

private:
  std::chrono::steady_clock::time_point time_;
};

/// Runs kernels as plain loops on the calling thread.
class host_stream : public backend_stream {
public:
  bool is_immediate() const override { return true; }
  void copy(void *to, const void *from, std::size_t bytes, copy_kind) override {
    std::memcpy(to, from, bytes);
  }
  void launch(const launch_request &request) override {
    try {
      for (std::size_t row = 0; row < request.rows; ++row)
        request.code.host(request.closure, 0, request.columns, row);
    } catch (const std::exception &thrown) {
      throw error(std::string("a kernel threw an exception: ") + thrown.what());
    }
  }
  void record(backend_event &event) override {
    event.synchronize();
    static_cast<host_event &>(event).stamp();
  }
  void wait(backend_event &event) override { event.synchronize(); }
  void synchronize() override {}
};

class host_backend : public backend {
public:
  device_info describe() override {
    return {"host", 0, "plain loops on one thread", true, 16, 1024};
  }
  void *allocate(std::size_t bytes, memory_kind) override {
    return ::operator new(bytes, alignment, std::nothrow);
  }
  void release(void *memory, memory_kind) noexcept override {
    ::operator delete(memory, alignment);
  }
  bool can_run(const kernel &code) const override {
    return code.host != nullptr;
  }
  std::size_t choose_group_size(const kernel &, std::size_t shared_bytes,
                                std::size_t shared_bytes_per_item) override {
    std::size_t size = 256;
    while (size > 1 &&
           shared_bytes + (size * shared_bytes_per_item) > max_shared_bytes)
      size /= 2;
    return size;
  }
  std::unique_ptr<backend_stream> make_stream(bool) override {
    return std::make_unique<host_stream>();
  }
  std::unique_ptr<backend_event> make_event() override {
    return std::make_unique<host_event>();
  }

private:
  /// A cache line, and the widest vector.
  static constexpr std::align_val_t alignment{64};
};

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_HOST_H
