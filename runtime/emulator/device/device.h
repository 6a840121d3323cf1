//===- device.h - The state that both of CUDA's APIs share ------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_DEVICE_H
#define GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_DEVICE_H

#include "../../cpu/thread_pool.h"
#include "../failure.h"
#include "../machine/module.h"
#include "allocations.h"
#include "card.h"
#include "streams.h"

#include <list>

namespace gpurw::emulator {

struct launch_request {
  dimensions grid;
  dimensions block;
  std::size_t dynamic_shared_size;
  CUstream_st *stream;
  /// A pointer to each argument, or else all of them laid out.
  void **arguments;
  std::span<const std::byte> packed_arguments{};
  bool is_cooperative = false;
};

/// Callers hold the lock that `enter` takes.
class device {
public:
  /// Never destroyed, since a static object's destructor may still use CUDA.
  static device &get();
  static bool exists();

  emulator::allocations &allocations() { return allocations_; }
  emulator::streams &streams() { return streams_; }
  const memory &global() const { return global_; }

  /// The oldest that can run all the code that the program has shown.
  card model() const { return card(arch_); }
  void note_image(const ptx::image &image) {
    arch_ = std::max(arch_, image.arch());
  }

  /// Links the modules with each other.
  std::vector<module *> load(const std::vector<ptx::image> &images);
  /// Throws unless the module is loaded.
  module &check(const void *handle);
  void unload(const module &loaded);

  /// Runs the kernel to its end. As on a GPU, a fault in it is the result of
  /// later calls, and not of this one.
  void run(const kernel &code, const launch_request &request);
  /// What stopped a kernel. It lasts until a reset.
  status fault() const { return fault_; }
  /// Of all launches. The bytes of each are no more than it takes to read and
  /// to write all that is allocated, since caches would serve the rest.
  const statistics &work() const { return work_; }
  /// Prints what kernels have printed, as CUDA does when the host waits.
  void synchronize();
  /// Without a stream, a copy also waits for the device.
  void copy(block_of_memory to, block_of_memory from, shape size,
            std::optional<CUstream_st *> stream);
  void reset();

  // By the numbers that `cudaLimit` and `CUlimit` share.
  std::size_t limit(int which) const;
  void set_limit(int which, std::size_t value);

  unsigned flags = 0;

private:
  device();

  std::vector<std::byte> pack(const kernel &code,
                              const launch_request &request) const;
  heap *provide_heap();
  void log(const kernel &code, const statistics &counts) const;

  memory global_;
  emulator::allocations allocations_{global_};
  emulator::streams streams_;
  std::list<module> modules_;
  unsigned arch_ = 0;

  status fault_ = status::success;
  std::string output_;
  bool has_printed_ = false;
  std::vector<std::size_t> limits_;
  std::optional<heap> heap_;

  std::optional<std::chrono::duration<double>> timeout_;
  std::string log_path_;
  statistics work_;
  unsigned thread_count_;
  /// Started by the first launch, so that a program may fork before then.
  std::optional<thread_pool> threads_;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_DEVICE_H
