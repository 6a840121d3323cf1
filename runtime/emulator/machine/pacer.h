//===- pacer.h - Decides when a warp should let others run ------*- C++ -*-===//
//
// Only loops and calls can keep a warp going, so a turn is measured in those. A
// loop that polls memory may be waiting for another thread. Ending the warp's
// turn is harmless, and is done early. Letting threads of the same warp
// overtake the loop splits the warp, and is done late.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_PACER_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_PACER_H

#include "registers.h"

#include <algorithm>
#include <optional>

namespace gpurw::emulator {

/// Why a turn ended. A block's is the greatest of its warps'.
enum class progress : std::uint8_t { finished, waiting, working, polling };

class pacer {
public:
  /// An instruction has looked for news from other threads. A loop that keeps
  /// getting the same `digest` of what it saw is likely to be spinning.
  void note_poll(std::uint64_t digest) {
    has_polled_ = true;
    seen_ = (seen_ * 31) + digest;
  }

  void note_call() { spend(); }

  /// Some threads go round a loop, and hold up the warp's threads in `behind`.
  /// Returns whether they must now give way to those.
  bool note_iteration(lanes behind) {
    spend();
    // Several paths may take turns to loop, and all hold up the same threads.
    if ((behind_ & behind) != 0) {
      behind_ &= behind;
    } else if (behind_ != behind) {
      behind_ = behind;
      repeats_ = polls_ = 0;
    }
    return has_polled_ && judge_poll();
  }

  bool is_turn_over() const { return ending_.has_value(); }
  progress end_turn() { return *std::exchange(ending_, std::nullopt); }

private:
  static constexpr unsigned turn_length = 1 << 14;
  static constexpr unsigned repeats_to_end_turn = 16;
  static constexpr unsigned repeats_to_give_way = 64;
  static constexpr unsigned least_patience = 4;

  void spend() {
    if (++spent_ < turn_length)
      return;
    spent_ = 0;
    ending_ = std::exchange(has_polled_in_turn_, false) ? progress::polling
                                                        : progress::working;
  }

  bool judge_poll() {
    has_polled_ = false;
    has_polled_in_turn_ = true;
    repeats_ = seen_ == seen_before_ ? repeats_ + 1 : 0;
    seen_before_ = std::exchange(seen_, 0);
    if (behind_ == 0 && repeats_ >= repeats_to_end_turn) {
      repeats_ = 0;
      ending_ = progress::polling;
    }
    if (behind_ == 0 ||
        (repeats_ < repeats_to_give_way && ++polls_ < patience_))
      return false;
    repeats_ = polls_ = 0;
    patience_ = std::max(patience_ / 4, least_patience);
    return true;
  }

  /// The polls after which a loop gives way even if it keeps seeing something
  /// new. A warp that has been split has less to lose.
  unsigned patience_ = 1 << 12;
  unsigned spent_ = 0;
  std::optional<progress> ending_;
  bool has_polled_ = false;
  bool has_polled_in_turn_ = false;
  std::uint64_t seen_ = 0;
  std::uint64_t seen_before_ = 0;
  /// The threads that have been held up since the counts below began.
  lanes behind_ = 0;
  unsigned repeats_ = 0;
  unsigned polls_ = 0;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_PACER_H
