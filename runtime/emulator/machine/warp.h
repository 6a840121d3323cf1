//===- warp.h - Thirty-two threads, run together ----------------*- C++ -*-===//
//
// Threads that are at the same place form a path. The path that is deepest in
// calls, and then earliest in the code, runs first, so the others wait for it
// wherever it will join them. A path that spins on memory gives way, which is
// the guarantee of progress that GPUs have made since sm_70.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_WARP_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_WARP_H

#include "../failure.h"
#include "call_stack.h"
#include "launch.h"
#include "pacer.h"
#include "rendezvous.h"

namespace gpurw::emulator {

class block;

struct path {
  frame *where;
  const instruction *next;
  lanes mask;
};

class warp {
public:
  warp(block &owner, unsigned index);

  /// Begins the kernel, for the block that the owner now is.
  void start();
  progress run();

  block &owner() const { return owner_; }
  unsigned index() const { return index_; }
  lanes alive() const { return alive_; }
  bool can_run() const { return (alive_ & ~suspended_) != 0; }
  /// Between turns, all that are alive.
  const std::vector<path> &paths() const { return paths_; }

  // What instructions work with.

  const register_file &registers() const { return registers_; }
  /// The threads for which a predicate is true.
  lanes test(reg<bool> predicate) const;
  const path &current() const { return current_; }
  call_stack &stack() { return stack_; }
  rendezvous &meetings() { return meetings_; }
  void note_poll(std::uint64_t digest) { pacer_.note_poll(digest); }

  void call(const function_code &callee, const call_site &site, lanes callers);
  void leave_function(lanes returning);
  void exit(lanes exiting);
  void suspend(lanes threads) { suspended_ |= threads; }
  void resume(lanes threads) { suspended_ &= ~threads; }

  /// Ends the kernel, and blames the instruction that is running.
  [[noreturn]] void fail(unsigned lane, status code,
                         const std::string &cause) const;

private:
  const instruction *pick_path();
  void add_path(const path &added);
  void divert(lanes leaving, frame *where, const instruction *next);
  void follow(const instruction *stop);
  bool may_loop_again(lanes looping);
  void set_special(special which, unsigned offset, std::uint32_t value);
  void set_special(special which, dimensions value);

  register_file registers_;
  path current_{};
  std::vector<path> paths_;
  lanes alive_ = 0;
  lanes suspended_ = 0;
  /// Spinning threads, which wait until no others in the warp can run.
  lanes resting_ = 0;
  pacer pacer_;

  block &owner_;
  unsigned index_;
  call_stack stack_;
  rendezvous meetings_;
  std::vector<row> special_{static_cast<std::size_t>(special::count)};
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_WARP_H
