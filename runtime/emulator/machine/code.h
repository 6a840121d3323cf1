//===- code.h - Decoded kernels ---------------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_CODE_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_CODE_H

#include "../ptx/syntax.h"
#include "registers.h"

#include <deque>
#include <memory_resource>

namespace gpurw::emulator {

class module;
class warp;

enum class flow : std::uint8_t {
  plain,
  branch,
  /// May move or suspend its threads.
  control,
  /// The same, and those threads never come to the next instruction.
  end,
};

/// One step of a warp. A PTX instruction becomes one step, or a few.
struct instruction {
  void (*run)(const void *state, warp &, lanes active) = nullptr;
  const void *state = nullptr;
  const ptx::statement *source = nullptr;
  /// A branch's destination, as an index.
  std::uint32_t target = 0;
  reg<bool> guard;
  bool is_guarded = false;
  bool is_guard_negated = false;
  flow kind = flow::plain;
  // What this step adds to the statistics, for each thread.
  std::uint8_t instructions = 0;
  std::uint8_t fp64 = 0;
  std::uint8_t conversions = 0;
  std::uint8_t divisions = 0;
};

/// A range of a state space.
struct extent {
  std::size_t offset;
  std::size_t size;
};

/// A memory operand.
struct address {
  slot base;
  bool is_wide;
  ptx::space where;
  std::uint64_t offset;
};

struct function_code {
  /// Holds the address at which the frame's local memory begins.
  static constexpr reg<std::uint32_t> local_start{};

  const ptx::function *source = nullptr;
  /// In an order in which the lowest address should run first.
  std::vector<instruction> steps;
  std::uint32_t rows = 1;
  /// A frame's `.local` and `.param` variables share its local memory.
  std::size_t frame_size = 0;
  std::size_t frame_alignment = 16;
  /// The part of the frame that is `.local`.
  std::size_t local_size = 0;
  std::vector<extent> parameters;
  std::vector<extent> results;
};

/// A kernel with its own copy of all that it may call, since the addresses of
/// shared variables differ between kernels.
struct kernel {
  /// Shared memory below this is the system's.
  static constexpr std::size_t shared_start = 1024;

  const function_code &entry() const { return functions.front(); }
  std::size_t static_shared_size() const { return shared_end - shared_start; }

  const module *owner = nullptr;
  std::string symbol;
  /// As in the source, without parameters.
  std::string name;
  std::deque<function_code> functions;
  /// By address.
  std::map<std::uint64_t, const function_code *> indirect_callees;
  std::vector<row> constants;
  /// Holds the state of the steps.
  std::pmr::monotonic_buffer_resource arena;

  std::vector<extent> parameters;
  std::size_t parameter_size = 0;
  std::size_t shared_end = shared_start;
  std::size_t dynamic_shared_alignment = 16;
  bool uses_reserved_shared = false;
  bool uses_heap = false;
  unsigned register_count = 0;

  // What the program has set.
  std::optional<std::size_t> most_dynamic_shared;
  int shared_carveout = -1;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_CODE_H
