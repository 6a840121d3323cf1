//===- heap.h - What a kernel's malloc draws on -----------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_HEAP_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_HEAP_H

#include "memory.h"

#include <mutex>

namespace gpurw::emulator {

class heap {
public:
  explicit heap(const region &arena) : free_{{arena.address, arena.size}} {}

  /// 0 if there is no room.
  std::uint64_t allocate(std::size_t size, std::size_t alignment);
  /// False if no block begins there.
  bool release(std::uint64_t address);

private:
  std::mutex lock_;
  /// Sizes by address.
  std::map<std::uint64_t, std::size_t> free_;
  std::map<std::uint64_t, std::size_t> used_;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_HEAP_H
