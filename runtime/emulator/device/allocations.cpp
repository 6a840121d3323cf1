//===- allocations.cpp - Memory as the host's calls see it ----------------===//

#include "allocations.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <driver_types.h>

namespace gpurw::emulator {

static std::uint64_t address_of(const void *pointer) {
  return reinterpret_cast<std::uint64_t>(pointer);
}

/// Saturates, so that an absurd size is refused and does not wrap.
static std::size_t multiply_add(std::size_t a, std::size_t b, std::size_t c) {
  return std::min<__uint128_t>((__uint128_t{a} * b) + c, SIZE_MAX);
}

void *allocations::allocate(std::size_t size, memory_kind kind,
                            unsigned flags) {
  if (size == 0)
    return nullptr;
  region &made = global_.allocate(size, kind);
  made.flags = flags;
  owned_.insert(made.address);
  return std::bit_cast<void *>(made.address);
}

void *allocations::allocate_managed(std::size_t size, unsigned flags) {
  require(size != 0 &&
          (flags == cudaMemAttachGlobal || flags == cudaMemAttachHost));
  return allocate(size, memory_kind::managed);
}

void *allocations::allocate_pinned(std::size_t size, unsigned flags) {
  require(flags <= (cudaHostAllocPortable | cudaHostAllocMapped |
                    cudaHostAllocWriteCombined));
  return allocate(size, memory_kind::pinned, flags);
}

void *allocations::allocate_pitched(shape size, std::size_t &pitch) {
  require(size.width <= global_.capacity(), status::out_of_memory);
  pitch = round_up(size.width, pitch_alignment);
  return allocate(
      multiply_add(multiply_add(pitch, size.height, 0), size.depth, 0),
      memory_kind::device);
}

void allocations::register_host(void *data, std::size_t size, unsigned flags) {
  require(data != nullptr && size != 0 && flags < 2 * cudaHostRegisterReadOnly);
  const region *existing = find(data);
  require(existing == nullptr || existing->kind == memory_kind::registered);
  global_.register_host(data, size).flags = flags;
  owned_.insert(address_of(data));
}

void allocations::release(const void *pointer,
                          std::initializer_list<memory_kind> kinds,
                          status otherwise, const char *expected) {
  const std::uint64_t address = address_of(pointer);
  if (!owned_.contains(address) ||
      std::ranges::count(kinds, find(pointer)->kind) == 0)
    throw failure(otherwise, to_hex(address) + " is not the start of " +
                                 expected + ", or is already released");
  owned_.erase(address);
  global_.release(address);
}

void allocations::release_device(const void *pointer) {
  if (pointer != nullptr)
    release(pointer, {memory_kind::device, memory_kind::managed},
            status::invalid_value, "device or managed memory");
}

void allocations::release_pinned(const void *pointer) {
  if (pointer != nullptr)
    release(pointer, {memory_kind::pinned}, status::invalid_value,
            "pinned memory");
}

void allocations::unregister_host(const void *pointer) {
  require(pointer != nullptr);
  release(pointer, {memory_kind::registered},
          status::host_memory_not_registered, "registered memory");
}

void allocations::release_all() {
  for (const std::uint64_t address : std::exchange(owned_, {}))
    global_.release(address);
}

const region *allocations::find(const void *pointer) const {
  return global_.find(address_of(pointer));
}

const region &allocations::find_pinned(const void *pointer) const {
  const region *found = find(pointer);
  require(found != nullptr && found->kind >= memory_kind::pinned);
  return *found;
}

void allocations::check_managed(const void *pointer, std::size_t size) const {
  const region *found = find(pointer);
  require(found != nullptr && found->holds(address_of(pointer), size) &&
          (found->kind == memory_kind::managed ||
           found->kind == memory_kind::managed_variable));
}

std::byte *allocations::reach(block_of_memory block, shape size,
                              const char *role) const {
  const std::uint64_t address = address_of(block.start);
  const region *found = find(block.start);
  if (found == nullptr && !block.is_on_device && address != 0)
    return static_cast<std::byte *>(const_cast<void *>(block.start));
  const std::size_t length =
      multiply_add(block.slice_pitch, size.depth - 1,
                   multiply_add(block.pitch, size.height - 1, size.width));
  const std::string subject = std::string("the ") + role + " of " +
                              std::to_string(length) + " bytes at " +
                              to_hex(address);
  if (found == nullptr || !found->holds(address, length))
    throw failure(status::invalid_value, subject + " is out of bounds: " +
                                             global_.describe_miss(address));
  if (found->kind == memory_kind::heap)
    throw failure(
        status::invalid_value,
        subject + " comes from a kernel's malloc, which the host cannot reach");
  return found->at(address);
}

static bool is_empty(shape size) {
  return size.width == 0 || size.height == 0 || size.depth == 0;
}

/// Calls `visit` with a function that gives a row's offset in a block.
template <class Visit> static void for_each_row(shape size, Visit visit) {
  for (std::size_t z = 0; z < size.depth; ++z)
    for (std::size_t y = 0; y < size.height; ++y)
      visit([&](block_of_memory block) {
        return (z * block.slice_pitch) + (y * block.pitch);
      });
}

void allocations::copy(block_of_memory to, block_of_memory from,
                       shape size) const {
  if (is_empty(size))
    return;
  const auto is_device = [&](block_of_memory side) {
    const region *found = find(side.start);
    return found != nullptr && !found->is_host_visible();
  };
  const auto [on_device, on_host] =
      to.is_on_device ? std::pair(to, from) : std::pair(from, to);
  if (to.is_on_device != from.is_on_device &&
      find(on_device.start) == nullptr && is_device(on_host))
    throw failure(
        status::invalid_value,
        std::string("the direction goes from the ") +
            (to.is_on_device ? "host to the device" : "device to the host") +
            ", but the pointers go the other way");
  std::byte *target = reach(to, size, "destination");
  const std::byte *source = reach(from, size, "source");
  for_each_row(size, [&](auto offset_in) {
    std::memmove(target + offset_in(to), source + offset_in(from), size.width);
  });
}

void allocations::fill(block_of_memory to, shape size, std::uint32_t value,
                       std::size_t element_size) const {
  if (is_empty(size))
    return;
  require(address_of(to.start) % element_size == 0);
  std::byte *target = reach(to, size, "destination");
  for_each_row(size, [&](auto offset_in) {
    std::byte *row = target + offset_in(to);
    if (element_size == 1)
      std::memset(row, static_cast<int>(value), size.width);
    else
      for (std::size_t at = 0; at < size.width; at += element_size)
        std::memcpy(row + at, &value, element_size);
  });
}

} // namespace gpurw::emulator
