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
  /// Those of them that vote true.
  lanes in_favour;
  barrier_action action;
  register_file registers;
  reg<std::uint32_t> result;
};

class barriers {
public:
  static constexpr unsigned count = 16;

  void reset(unsigned warps);
  /// With `expected` 0, the barrier waits for all threads that have not exited.
  void arrive(unsigned id, unsigned expected, const barrier_visit &visit);
  /// Some threads of this warp have exited, and are no longer waited for.
  void note_exit(const warp &who);

private:
  struct barrier {
    /// From warps that have arrived only in part.
    std::vector<barrier_visit> gathering;
    std::vector<barrier_visit> waiting;
    unsigned warps = 0;
    unsigned expected = 0;
  };

  void settle(barrier &at, const warp &changed) const;
  static void complete(barrier &at);

  std::array<barrier, count> barriers_;
  /// One bit for each barrier that the block has used.
  std::uint32_t in_use_ = 0;
  unsigned live_warps_ = 0;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_BARRIERS_H
