//===- allocations.h - Memory as the host's calls see it --------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_ALLOCATIONS_H
#define GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_ALLOCATIONS_H

#include "../failure.h"
#include "../machine/memory.h"

#include <set>

namespace gpurw::emulator {

/// One side of a copy or a fill.
struct block_of_memory {
  const void *start;
  /// Whether the call says that it is on the device.
  bool is_on_device;
  /// The bytes from one row to the next, and from one slice to the next.
  std::size_t pitch = 0;
  std::size_t slice_pitch = 0;
};

struct shape {
  std::size_t width;
  std::size_t height = 1;
  std::size_t depth = 1;
};

class allocations {
public:
  static constexpr std::size_t pitch_alignment = 512;

  explicit allocations(memory &global) : global_(global) {}

  /// Null for no bytes.
  void *allocate(std::size_t size, memory_kind kind, unsigned flags = 0);
  void *allocate_managed(std::size_t size, unsigned flags);
  void *allocate_pinned(std::size_t size, unsigned flags);
  /// Sets `pitch`.
  void *allocate_pitched(shape size, std::size_t &pitch);
  void register_host(void *data, std::size_t size, unsigned flags);

  void release_device(const void *pointer);
  void release_pinned(const void *pointer);
  void unregister_host(const void *pointer);
  void release_all();

  const region *find(const void *pointer) const;
  /// Throws unless the pointer is into pinned or registered memory.
  const region &find_pinned(const void *pointer) const;
  /// Throws unless the bytes are managed.
  void check_managed(const void *pointer, std::size_t size) const;

  void copy(block_of_memory to, block_of_memory from, shape size) const;
  /// Repeats the low `element_size` bytes of `value`.
  void fill(block_of_memory to, shape size, std::uint32_t value,
            std::size_t element_size = 1) const;

private:
  void release(const void *pointer, std::initializer_list<memory_kind> kinds,
               status otherwise, const char *expected);
  std::byte *reach(block_of_memory block, shape size, const char *role) const;

  memory &global_;
  std::set<std::uint64_t> owned_;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_ALLOCATIONS_H
