//===- device.h - What a back end provides ----------------------*- C++ -*-===//
//
// Arrays, the pool and the order of work are generic code above these three
// classes. Any thread may call any of their functions.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_DEVICE_H
#define GPU_REWRITE_RUNTIME_DEVICE_H

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

namespace gpurw {

/// What the runtime throws.
class error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

class out_of_memory : public error {
public:
  using error::error;
};

inline constexpr std::size_t max_closure_size = 4000;
inline constexpr std::size_t max_closure_alignment = 64;
inline constexpr std::size_t max_group_size = 1024;
inline constexpr std::size_t max_shared_bytes = 47 << 10;

/// Does the work-items of one row, from column `begin` up to `end`.
using row_function = void (*)(const void *closure, std::size_t begin,
                              std::size_t end, std::size_t row);

/// The same. With `streams`, its stores may pass the caches by, and need a
/// fence.
using compiled_row_function = void (*)(const void *closure, std::size_t begin,
                                       std::size_t end, std::size_t row,
                                       bool streams);

/// The instruction sets that a CPU kernel is compiled for.
enum class cpu_isa : std::uint8_t { baseline, avx2, avx512 };

/// The code that gpu-rewrite embeds for one kernel.
struct kernel_image {
  /// Indexed by `cpu_isa`.
  compiled_row_function cpu[3];
  /// A fat binary, and the kernel's name in it. Null if built without a
  /// toolkit.
  const void *cuda_module;
  const char *cuda_name;
  /// Whether the CPU code is meant to run with subnormals flushed to zero.
  bool flushes_subnormals;
  /// Only in the builds of `check` and `tune`: what the kernel writes.
  const char *outputs = nullptr;
};

/// Has an image if gpu-rewrite compiled it, and host code if not.
struct kernel {
  row_function host;
  const kernel_image *image;
  std::size_t closure_size;
  /// Whether each row is a group, whose items share memory and barriers.
  bool has_groups;
  /// Where a back end may note the time of a unit of work. It starts negative.
  std::atomic<float> *cost;
};

/// Rows of work-items. Neither count is zero.
struct launch_request {
  kernel code;
  /// Need not outlive the call.
  const void *closure;
  std::size_t columns;
  std::size_t rows;
  /// Units of work in each item.
  std::size_t weight = 1;
  /// For each group.
  std::size_t shared_bytes = 0;
  /// Of an array that the kernel fills without reading it.
  std::size_t fresh_bytes = 0;
};

enum class copy_kind : std::uint8_t { upload, download, within };

/// `pinned` is host memory that the device copies to while the host goes on.
enum class memory_kind : std::uint8_t { device, pinned };

struct device_info {
  /// "cpu", "cuda", "emulator", or "host" where gpu-rewrite built nothing.
  const char *name;
  /// Among the devices of that name.
  int index;
  std::string description;
  bool uses_host_memory;
  /// How many neighbouring items should read neighbouring elements, and how
  /// many items keep the device busy. They settle the order of a sum, so they
  /// must not change from run to run.
  std::size_t lanes;
  std::size_t items_to_fill;
};

/// A place in a stream. It counts as reached until it is first recorded.
class backend_event {
public:
  virtual ~backend_event() = default;
  virtual bool is_done() = 0;
  virtual void synchronize() = 0;
  /// Both events have been reached.
  virtual double seconds_since(backend_event &start) = 0;
};

/// Does its work in the order given. Its events are the same back end's.
class backend_stream {
public:
  virtual ~backend_stream() = default;

  /// Whether all work is done by the time that its call returns.
  virtual bool is_immediate() const = 0;
  virtual void copy(void *to, const void *from, std::size_t bytes,
                    copy_kind kind) = 0;
  virtual void launch(const launch_request &request) = 0;
  virtual void record(backend_event &event) = 0;
  /// Later work waits for the place where `event` is recorded now.
  virtual void wait(backend_event &event) = 0;
  virtual void synchronize() = 0;
  /// Throws, once, if a kernel has thrown or failed an assertion.
  virtual void check() {}
  /// What the device's own API calls this stream.
  virtual void *native_handle() { return nullptr; }
};

class backend {
public:
  virtual ~backend() = default;

  virtual device_info describe() = 0;
  /// Aligned to 64 bytes. Null if the memory has run out.
  virtual void *allocate(std::size_t bytes, memory_kind kind) = 0;
  /// No work is using the memory.
  virtual void release(void *memory, memory_kind kind) noexcept = 0;

  /// A kernel that it cannot run goes to the CPU, with copies of its arrays.
  virtual bool can_run(const kernel &code) const = 0;
  /// A power of two. A group needs the first number of bytes, and the second
  /// for each item.
  virtual std::size_t choose_group_size(const kernel &code,
                                        std::size_t shared_bytes,
                                        std::size_t shared_bytes_per_item) = 0;

  virtual std::unique_ptr<backend_stream> make_stream(bool is_default) = 0;
  virtual std::unique_ptr<backend_event> make_event() = 0;
};

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_DEVICE_H
