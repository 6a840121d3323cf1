//===- memory.h - Global memory ---------------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_MEMORY_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_MEMORY_H

#include "../ptx/syntax.h"

#include <deque>
#include <map>
#include <memory>
#include <string>

namespace gpurw::emulator {

/// Where a state space appears among generic addresses. Global and constant
/// addresses are generic as they are; the others lie beyond any host address.
constexpr std::uint64_t window_of(ptx::space which) {
  return which < ptx::space::shared
             ? 0
             : (0x100 + static_cast<std::uint64_t>(which)) << 48;
}
inline constexpr std::uint64_t window_size = std::uint64_t{1} << 32;

enum class memory_kind : std::uint8_t {
  device,
  variable,
  constant,
  heap,
  // The host may touch the rest.
  managed,
  managed_variable,
  pinned,
  registered,
};

struct region {
  bool is_host_visible() const { return kind >= memory_kind::managed; }
  bool holds(std::uint64_t start, std::size_t length) const {
    return start - address <= size && length <= size - (start - address);
  }
  std::byte *at(std::uint64_t place) const { return data + (place - address); }

  /// Only a host-visible region has its data at its address, so host code that
  /// follows a device pointer crashes, as it does with a GPU.
  std::uint64_t address;
  std::size_t size;
  std::byte *data;
  memory_kind kind;
  /// A variable's name.
  std::string name;
  /// What the allocation was asked with.
  unsigned flags = 0;
  std::shared_ptr<void> storage;
};

/// Does not change while a kernel runs.
class memory {
public:
  /// The bytes are zero.
  region &allocate(std::size_t size, memory_kind kind);
  region &register_host(void *data, std::size_t size);
  void release(std::uint64_t address);

  /// The region that holds this byte, or null.
  const region *find(std::uint64_t address) const;
  /// Says how an access misses the nearest region.
  std::string describe_miss(std::uint64_t address) const;

  std::size_t capacity() const { return capacity_; }
  std::size_t available() const { return capacity_ - used_; }

private:
  static std::size_t measure_host();

  std::map<std::uint64_t, region> regions_;
  /// The latest, whose addresses are not given out again, so that stale
  /// pointers fault.
  std::deque<region> freed_;
  std::size_t capacity_ = measure_host();
  std::size_t used_ = 0;
};

std::string to_hex(std::uint64_t value);

/// Says how an access that begins `offset` bytes into `what` leaves it.
std::string describe_overrun(std::int64_t offset, std::size_t size,
                             const std::string &what);

constexpr std::size_t round_up(std::size_t size, std::size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_MEMORY_H
