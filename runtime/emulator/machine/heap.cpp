//===- heap.cpp - What a kernel's malloc draws on -------------------------===//

#include "heap.h"

namespace gpurw::emulator {

static constexpr std::size_t least_alignment = 16;

std::uint64_t heap::allocate(std::size_t size, std::size_t alignment) {
  const std::scoped_lock hold(lock_);
  size = std::max<std::size_t>(size, 1);
  for (const auto &block : free_) {
    const auto [start, room] = block;
    if (size > room || alignment > room)
      continue;
    const std::uint64_t address =
        round_up(start, std::max(alignment, least_alignment));
    const std::uint64_t end = address + round_up(size, least_alignment);
    if (end > start + room)
      continue;
    free_.erase(start);
    if (address > start)
      free_[start] = address - start;
    if (end < start + room)
      free_[end] = start + room - end;
    used_[address] = end - address;
    return address;
  }
  return 0;
}

bool heap::release(std::uint64_t address) {
  const std::scoped_lock hold(lock_);
  const auto block = free_.insert(used_.extract(address));
  if (!block.inserted)
    return false;
  const auto absorb_next = [&](auto left) {
    const auto right = free_.find(left->first + left->second);
    if (right == free_.end())
      return;
    left->second += right->second;
    free_.erase(right);
  };
  absorb_next(block.position);
  if (block.position != free_.begin())
    absorb_next(std::prev(block.position));
  return true;
}

} // namespace gpurw::emulator
