//===- launch.h - Runs a grid -----------------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_LAUNCH_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_LAUNCH_H

#include "code.h"
#include "heap.h"

#include <array>
#include <chrono>

namespace gpurw {
class thread_pool;
} // namespace gpurw

namespace gpurw::emulator {

struct dimensions {
  std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  /// The coordinates of the item with this linear index.
  dimensions at(std::uint64_t index) const {
    return {static_cast<unsigned>(index % x),
            static_cast<unsigned>(index / x % y),
            static_cast<unsigned>(index / x / y)};
  }
  /// As "1,2,3".
  std::string text() const {
    return std::to_string(x) + "," + std::to_string(y) + "," +
           std::to_string(z);
  }

  unsigned x, y, z;
};

/// Each is a sum over threads.
struct statistics {
  std::uint64_t instructions = 0;
  std::uint64_t fp64 = 0;
  std::uint64_t conversions = 0;
  std::uint64_t bytes = 0;
  /// With roots and reciprocals, unless approximate. The second are those among
  /// them on doubles.
  std::uint64_t divisions = 0;
  std::uint64_t fp64_divisions = 0;

  statistics &operator+=(const statistics &other) {
    instructions += other.instructions;
    fp64 += other.fp64;
    conversions += other.conversions;
    bytes += other.bytes;
    divisions += other.divisions;
    fp64_divisions += other.fp64_divisions;
    return *this;
  }
  /// In the order of the log.
  std::array<std::uint64_t, 6> list() const {
    return {instructions, fp64, conversions, bytes, divisions, fp64_divisions};
  }
};

inline constexpr unsigned multiprocessor_count = 16;

/// A launch that has been found valid.
struct launch {
  const kernel &code;
  dimensions grid;
  dimensions block;
  std::size_t dynamic_shared_size;
  std::vector<std::byte> parameters;
  const memory &global;
  heap *device_heap;
  /// What a thread may use for recursion.
  std::size_t stack_size;
  /// Where cooperative groups keep a grid's barrier. 0 in other launches.
  std::uint64_t workspace;
  /// How many blocks the device holds at once.
  std::uint64_t resident_blocks;
  std::optional<std::chrono::duration<double>> timeout;
};

struct launch_record {
  statistics counts;
  /// What the kernel printed, in the order of its blocks.
  std::string output;
  /// What stopped the kernel, or null.
  std::exception_ptr fault;
};

launch_record run_grid(const launch &work, thread_pool &threads,
                       unsigned thread_count);

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_LAUNCH_H
