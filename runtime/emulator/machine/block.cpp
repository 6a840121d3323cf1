//===- block.cpp - A thread block -----------------------------------------===//

#include "block.h"
#include "report.h"

#include <algorithm>
#include <cstdio>
#include <set>

namespace gpurw::emulator {

/// Beyond this, a block's output is not held back to be put in order.
static constexpr std::size_t most_held_output = std::size_t{1} << 20;

block::block(const launch &work, statistics &counts)
    : work_(work), counts_(counts),
      shared_(round_up(dynamic_shared_start() + work.dynamic_shared_size, 4)) {
  for (unsigned index = 0; index * warp_size < work.block.count(); ++index)
    warps_.emplace_back(*this, index);
}

std::size_t block::dynamic_shared_start() const {
  return work_.dynamic_shared_size == 0
             ? work_.code.shared_end
             : round_up(work_.code.shared_end,
                        work_.code.dynamic_shared_alignment);
}

extent block::shared_extent() const {
  const std::size_t start =
      work_.code.uses_reserved_shared ? 0 : kernel::shared_start;
  return {start, dynamic_shared_start() + work_.dynamic_shared_size - start};
}

void block::start(std::uint64_t index) {
  index_ = index;
  // What the last block left depends on the host's threads.
  std::fill(shared_.begin() + shared_extent().offset, shared_.end(),
            std::byte{0});
  barriers_.reset(warps_.size());
  for (warp &each : warps_)
    each.start();
}

progress block::run() {
  while (true) {
    progress most = progress::finished;
    for (warp &each : warps_)
      most = std::max(most, each.run());
    if (most != progress::waiting)
      return most;
    if (std::ranges::none_of(warps_, &warp::can_run))
      fail_deadlocked();
  }
}

void block::print(std::string_view text) {
  output_ += text;
  if (output_.size() < most_held_output)
    return;
  std::fwrite(output_.data(), 1, output_.size(), stdout);
  output_.clear();
}

void block::fail_somewhere(status code, const std::string &cause) const {
  auto culprit = std::ranges::find_if(warps_, &warp::can_run);
  if (culprit == warps_.end())
    culprit = std::ranges::find_if(warps_, &warp::alive);
  const path &place =
      *std::ranges::min_element(culprit->paths(), {}, &path::next);
  throw failure(code,
                cause + describe_thread(*culprit, first_of(place.mask)) +
                    describe_place(*place.where, *place.next, work_.code));
}

void block::fail_deadlocked() const {
  std::string text = "a barrier can never complete, as every thread of the "
                     "block that has not exited is waiting";
  std::set<const instruction *> listed;
  for (const warp &each : warps_)
    for (const path &stuck : each.paths())
      if (listed.insert(stuck.next).second)
        text += describe_thread(each, first_of(stuck.mask)) +
                describe_place(*stuck.where, stuck.next[-1], work_.code);
  throw failure(status::launch_failure, text);
}

} // namespace gpurw::emulator
