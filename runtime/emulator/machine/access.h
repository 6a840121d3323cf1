//===- access.h - Checks and translates addresses ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_ACCESS_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_ACCESS_H

#include "warp.h"

#include <span>

namespace gpurw::emulator {

/// A poll is a read that other threads may race with.
enum class access : std::uint8_t { read, poll, write, update };

struct locations {
  /// Set for the active threads.
  std::array<std::byte *, warp_size> data;
  /// The threads whose address is in global memory.
  lanes global;
};

/// Finds `size` bytes, a power of two, for each active thread. Ends the kernel
/// if a GPU would, or if they are not within one allocation.
void locate(warp &in, const address &operand, std::size_t size, access kind,
            lanes active, locations &found);

/// The same for any number of bytes, and one thread.
std::byte *locate(warp &in, unsigned lane, ptx::space where,
                  std::uint64_t place, std::size_t size, std::size_t alignment,
                  access kind);

/// The address that an operand has in one thread, within its state space.
std::uint64_t evaluate(const warp &in, const address &operand, unsigned lane);

/// The space that holds a generic address.
ptx::space space_of(const memory &global, std::uint64_t generic);

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_ACCESS_H
