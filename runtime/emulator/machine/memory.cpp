//===- memory.cpp - Global memory -----------------------------------------===//

#include "memory.h"
#include "../failure.h"

#include <array>
#include <charconv>
#include <sys/mman.h>
#include <unistd.h>

namespace gpurw::emulator {

/// Unused addresses after each allocation, so that an overrun does not land in
/// the next one.
static constexpr std::size_t gap = std::size_t{1} << 20;
/// Flipping this bit moves an address to where the host maps nothing.
static constexpr std::uint64_t device_bit = std::uint64_t{1} << 46;

static constexpr std::size_t most_freed = 1024;
static constexpr int map_flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::size_t memory::measure_host() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
         sysconf(_SC_PAGESIZE);
}

region &memory::allocate(std::size_t size, memory_kind kind) {
  require(size <= available(), status::out_of_memory);
  const std::size_t length = size + gap;
  void *data = mmap(nullptr, length, PROT_READ | PROT_WRITE, map_flags, -1, 0);
  if (data == MAP_FAILED && !freed_.empty()) {
    freed_.clear();
    return allocate(size, kind);
  }
  require(data != MAP_FAILED, status::out_of_memory);
  region made{reinterpret_cast<std::uint64_t>(data),
              size,
              static_cast<std::byte *>(data),
              kind,
              "",
              0,
              {data, [length](void *start) { munmap(start, length); }}};
  if (!made.is_host_visible())
    made.address ^= device_bit;
  used_ += size;
  return regions_.insert_or_assign(made.address, made).first->second;
}

region &memory::register_host(void *data, std::size_t size) {
  const auto address = reinterpret_cast<std::uint64_t>(data);
  const auto after = regions_.lower_bound(address);
  require(find(address) == nullptr &&
              (after == regions_.end() || after->first - address >= size),
          status::host_memory_already_registered);
  return regions_[address] = {address,
                              size,
                              static_cast<std::byte *>(data),
                              memory_kind::registered,
                              "",
                              0,
                              nullptr};
}

void memory::release(std::uint64_t address) {
  const region gone = regions_.extract(address).mapped();
  if (!gone.storage)
    return;
  used_ -= gone.size;
  // The pages go back to the system, and the addresses stay taken.
  if (mmap(gone.data, gone.size + gap, PROT_NONE, map_flags | MAP_FIXED, -1,
           0) != MAP_FAILED)
    freed_.push_back(gone);
  if (freed_.size() > most_freed)
    freed_.pop_front();
}

const region *memory::find(std::uint64_t address) const {
  auto after = regions_.upper_bound(address);
  if (after == regions_.begin())
    return nullptr;
  const region &before = (--after)->second;
  return before.holds(address, 1) ? &before : nullptr;
}

std::string memory::describe_miss(std::uint64_t address) const {
  for (const region &gone : freed_)
    if (gone.holds(address, 1))
      return "the allocation there has been freed";
  const region *nearest = nullptr;
  std::uint64_t least = gap;
  for (const auto &[start, candidate] : regions_) {
    const std::uint64_t distance =
        address < start ? start - address
                        : address - std::min(address, start + candidate.size);
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  if (nearest != nullptr)
    return describe_overrun(address - nearest->address, nearest->size,
                            nearest->name.empty() ? "an allocation"
                                                  : "'" + nearest->name + "'");
  return address < gap
             ? "the pointer is null, or nearly so"
             : "no allocation is there; it may be ordinary host memory";
}

std::string to_hex(std::uint64_t value) {
  std::array<char, 16> digits{};
  return "0x" + std::string(
                    digits.begin(),
                    std::to_chars(digits.begin(), digits.end(), value, 16).ptr);
}

std::string describe_overrun(std::int64_t offset, std::size_t size,
                             const std::string &what) {
  return "it begins at offset " + std::to_string(offset) + " of " + what +
         ", which has " + std::to_string(size) + " bytes";
}

} // namespace gpurw::emulator
