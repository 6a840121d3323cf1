//===- rendezvous.h - Where the threads of a warp meet ----------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_RENDEZVOUS_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_RENDEZVOUS_H

#include "registers.h"

#include <vector>

namespace gpurw::emulator {

/// What the threads at a shuffle or a vote bring to it.
struct meeting {
  /// The members that have not exited.
  lanes group = 0;
  std::array<std::uint64_t, warp_size> values{};
};

/// An instruction that waits for the members of a mask.
struct collective {
  /// Instructions of one kind meet, even from different branches.
  std::size_t kind;
  /// Gives their results to the threads that came by this instruction.
  void (*finish)(const void *state, const register_file &, lanes mine,
                 const meeting &);
  const void *state;
};

class rendezvous {
public:
  void bring(unsigned lane, std::uint64_t value) {
    meeting_.values[lane] = value;
  }
  void arrive(const collective &at, const register_file &registers,
              lanes arrived, lanes members) {
    waiting_.push_back({at, registers, arrived, members});
  }
  /// Finishes each meeting that is complete, and returns its threads.
  lanes settle(lanes alive);

private:
  struct party {
    collective at;
    register_file registers;
    lanes arrived;
    lanes members;
  };

  std::vector<party> waiting_;
  meeting meeting_;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_RENDEZVOUS_H
