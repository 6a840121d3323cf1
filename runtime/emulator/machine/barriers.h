//===- barriers.h - Where the warps of a block meet -------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_BARRIERS_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_BARRIERS_H

#include "registers.h"

#include <vector>

namespace gpurw::emulator {

class warp;

enum class barrier_action : std::uint8_t {
  arrive,
  wait,
  // These wait, and then tell each thread how the block voted.
  count,
  all,
  any,
};

struct barrier_visit {
  warp *who;
  lanes arrived;
  barrier_action action;
  register_file registers;
  reg<std::uint32_t> result;
};

class barriers {
public:
  static constexpr unsigned count = 16;

  void reset(unsigned warps);
  /// With `expected` 0, the barrier waits for all threads that have not exited.
  /// `in_favour` are the visit's threads that vote true.
  void arrive(unsigned id, unsigned expected, const barrier_visit &visit,
              lanes in_favour);
  /// Some threads of this warp have exited, and are no longer waited for.
  void note_exit(const warp &who);

private:
  struct barrier {
    std::vector<barrier_visit> waiting;
    /// For each warp that has arrived only in part.
    std::array<lanes, warp_size> partial{};
    unsigned warps = 0;
    unsigned expected = 0;
    unsigned threads = 0;
    unsigned votes = 0;
  };

  void settle(unsigned id, const warp &changed);
  void clear(unsigned id);

  std::array<barrier, count> barriers_;
  /// One bit for each barrier at which some thread has arrived.
  std::uint32_t in_use_ = 0;
  unsigned live_warps_ = 0;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_BARRIERS_H
