//===- block.h - A thread block ---------------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_BLOCK_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_BLOCK_H

#include "barriers.h"
#include "warp.h"

namespace gpurw::emulator {

/// Runs one block after another of the same launch, on one host thread.
class block {
public:
  block(const launch &work, statistics &counts);

  void start(std::uint64_t index);
  /// Runs until the block ends, or should let others have a turn.
  progress run();
  /// Blames a thread that has not ended.
  [[noreturn]] void fail_somewhere(status code, const std::string &cause) const;

  const launch &work() const { return work_; }
  statistics &counts() { return counts_; }
  std::uint64_t index() const { return index_; }
  std::byte *shared_memory() { return shared_.data(); }
  /// The shared addresses that the kernel may use.
  extent shared_extent() const;
  std::size_t dynamic_shared_start() const;
  emulator::barriers &barriers() { return barriers_; }

  void print(std::string_view text);
  std::string take_output() { return std::exchange(output_, ""); }

private:
  [[noreturn]] void fail_deadlocked() const;

  const launch &work_;
  statistics &counts_;
  std::uint64_t index_ = 0;
  std::vector<std::byte> shared_;
  std::deque<warp> warps_;
  emulator::barriers barriers_;
  std::string output_;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_BLOCK_H
