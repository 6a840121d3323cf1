//===- call_stack.h - A warp's frames and local memory ----------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_CALL_STACK_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_CALL_STACK_H

#include "code.h"

#include <span>

namespace gpurw::emulator {

/// Where a call's arguments and results lie in the caller's frame.
struct call_site {
  std::span<const extent> arguments;
  std::span<const extent> results;
};

/// One call of a function, by threads that made it together.
struct frame {
  std::size_t local_end() const { return local_start + code->frame_size; }

  const function_code *code = nullptr;
  std::vector<row> registers;
  std::size_t local_start = 0;
  frame *caller = nullptr;
  call_site site;
  const instruction *resume_at = nullptr;
  unsigned depth = 0;
  /// The least stack that a GPU would need for the recursion up to here.
  std::size_t recursion_size = 0;
  /// The threads that have yet to return.
  lanes inside = 0;
};

class call_stack {
public:
  /// Drops all frames, and makes the kernel's.
  frame &start(const function_code &entry);
  frame &push(const function_code &callee, frame &caller, const call_site &site,
              const instruction *resume_at, lanes callers);
  /// Passes the results back. The frame goes when its last thread has left.
  void pop(frame &callee, lanes returning);

  /// Each thread's local memory follows the last one's at this distance.
  std::size_t stride() const { return stride_; }
  std::byte *local_memory() { return local_.data(); }

private:
  frame &make_frame(const function_code &code, std::size_t local_start);
  void copy(const frame &from, std::span<const extent> sources, const frame &to,
            std::span<const extent> targets, lanes threads);

  std::deque<frame> frames_;
  std::vector<frame *> spare_;
  std::vector<std::byte> local_;
  std::size_t stride_ = 0;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_CALL_STACK_H
