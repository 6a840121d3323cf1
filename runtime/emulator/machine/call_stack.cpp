//===- call_stack.cpp - A warp's frames and local memory ------------------===//

#include "call_stack.h"
#include "memory.h"

#include <algorithm>

namespace gpurw::emulator {

static constexpr std::size_t return_address_size = 8;

frame &call_stack::make_frame(const function_code &code,
                              std::size_t local_start) {
  if (spare_.empty())
    spare_.push_back(&frames_.emplace_back());
  frame &made = *spare_.back();
  spare_.pop_back();
  made.code = &code;
  if (made.registers.size() < code.rows)
    made.registers.resize(code.rows);
  made.local_start = round_up(local_start, code.frame_alignment);
  made.registers[function_code::local_start.index].words.fill(made.local_start);

  if (made.local_end() > stride_) {
    const std::size_t wider = round_up(made.local_end() + stride_, 32);
    std::vector<std::byte> grown(wider * warp_size);
    for (unsigned lane = 0; lane < warp_size; ++lane)
      std::copy_n(local_.begin() + (lane * stride_), stride_,
                  grown.begin() + (lane * wider));
    local_ = std::move(grown);
    stride_ = wider;
  }
  return made;
}

frame &call_stack::start(const function_code &entry) {
  std::ranges::fill(local_, std::byte{0});
  spare_.clear();
  for (frame &old : frames_)
    spare_.push_back(&old);
  std::ranges::reverse(spare_);
  // The first frame is always the kernel's, so it never has a caller.
  return make_frame(entry, 0);
}

frame &call_stack::push(const function_code &callee, frame &caller,
                        const call_site &site, const instruction *resume_at,
                        lanes callers) {
  frame &made = make_frame(callee, caller.local_end());
  made.caller = &caller;
  made.site = site;
  made.resume_at = resume_at;
  made.depth = caller.depth + 1;
  made.inside = callers;
  made.recursion_size = caller.recursion_size;
  const frame *earlier = &caller;
  while (earlier != nullptr && earlier->code != &callee)
    earlier = earlier->caller;
  if (earlier != nullptr)
    made.recursion_size += return_address_size + callee.local_size;
  copy(caller, site.arguments, made, callee.parameters, callers);
  return made;
}

void call_stack::pop(frame &callee, lanes returning) {
  copy(callee, callee.code->results, *callee.caller, callee.site.results,
       returning);
  callee.inside &= ~returning;
  if (callee.inside == 0)
    spare_.push_back(&callee);
}

void call_stack::copy(const frame &from, std::span<const extent> sources,
                      const frame &to, std::span<const extent> targets,
                      lanes threads) {
  for (std::size_t i = 0; i < std::min(sources.size(), targets.size()); ++i)
    for_each_lane(threads, [&](unsigned lane) {
      std::byte *own = local_.data() + (lane * stride_);
      std::copy_n(own + from.local_start + sources[i].offset,
                  std::min(sources[i].size, targets[i].size),
                  own + to.local_start + targets[i].offset);
    });
}

} // namespace gpurw::emulator
