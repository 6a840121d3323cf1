//===- barriers.cpp - Where the warps of a block meet ---------------------===//

#include "barriers.h"
#include "warp.h"

namespace gpurw::emulator {

void barriers::arrive(unsigned id, unsigned expected,
                      const barrier_visit &visit) {
  barrier &at = barriers_[id];
  in_use_ |= 1U << id;
  at.expected = expected;
  at.gathering.push_back(visit);
  visit.who->suspend(visit.arrived);
  settle(at, *visit.who);
}

void barriers::note_exit(const warp &who) {
  if (who.alive() == 0)
    --live_warps_;
  for_each_lane(in_use_, [&](unsigned id) { settle(barriers_[id], who); });
}

void barriers::reset(unsigned warps) {
  // Warps may have arrived, and gone on, at a barrier that never completed.
  for_each_lane(std::exchange(in_use_, 0),
                [&](unsigned id) { barriers_[id].warps = 0; });
  live_warps_ = warps;
}

/// A barrier counts whole warps, however many of their threads are left.
void barriers::settle(barrier &at, const warp &changed) const {
  lanes arrived = 0;
  for (const barrier_visit &visit : at.gathering)
    arrived |= visit.who == &changed ? visit.arrived : 0;
  if (arrived != 0 && arrived == changed.alive()) {
    ++at.warps;
    std::erase_if(at.gathering, [&](const barrier_visit &visit) {
      if (visit.who == &changed && visit.action == barrier_action::arrive)
        visit.who->resume(visit.arrived);
      else if (visit.who == &changed)
        at.waiting.push_back(visit);
      return visit.who == &changed;
    });
  }
  if (at.warps >= (at.expected == 0 ? live_warps_ : at.expected / warp_size))
    complete(at);
}

void barriers::complete(barrier &at) {
  unsigned threads = 0;
  unsigned votes = 0;
  for (const barrier_visit &visit : at.waiting) {
    visit.who->resume(visit.arrived);
    if (visit.action != barrier_action::wait) {
      threads += std::popcount(visit.arrived);
      votes += std::popcount(visit.in_favour);
    }
  }
  for (const barrier_visit &visit : at.waiting) {
    if (visit.action == barrier_action::wait)
      continue;
    const bool holds =
        visit.action == barrier_action::all ? votes == threads : votes != 0;
    const std::uint32_t result =
        visit.action == barrier_action::count ? votes : to_word(holds);
    for_each_lane(visit.arrived, [&](unsigned lane) {
      visit.registers.set(visit.result, lane, result);
    });
  }
  at.waiting.clear();
  at.warps = 0;
}

} // namespace gpurw::emulator
