//===- barriers.cpp - Where the warps of a block meet ---------------------===//

#include "barriers.h"
#include "warp.h"

namespace gpurw::emulator {

void barriers::reset(unsigned warps) {
  for_each_lane(in_use_, [&](unsigned id) { clear(id); });
  live_warps_ = warps;
}

void barriers::clear(unsigned id) {
  barrier &done = barriers_[id];
  done.waiting.clear();
  done.partial.fill(0);
  done.warps = done.threads = done.votes = 0;
  in_use_ &= ~(1U << id);
}

void barriers::arrive(unsigned id, unsigned expected,
                      const barrier_visit &visit, lanes in_favour) {
  barrier &at = barriers_[id];
  in_use_ |= 1U << id;
  at.expected = expected;
  at.partial[visit.who->index()] |= visit.arrived;
  if (visit.action > barrier_action::wait) {
    at.threads += std::popcount(visit.arrived);
    at.votes += std::popcount(in_favour);
  }
  if (visit.action != barrier_action::arrive) {
    at.waiting.push_back(visit);
    visit.who->suspend(visit.arrived);
  }
  settle(id, *visit.who);
}

void barriers::note_exit(const warp &who) {
  if (who.alive() == 0)
    --live_warps_;
  for_each_lane(in_use_, [&](unsigned id) { settle(id, who); });
}

/// A barrier counts whole warps, however many of their threads are left.
void barriers::settle(unsigned id, const warp &changed) {
  barrier &at = barriers_[id];
  if (lanes &arrived = at.partial[changed.index()];
      arrived != 0 && (changed.alive() & ~arrived) == 0) {
    arrived = 0;
    ++at.warps;
  }
  if (at.warps < (at.expected == 0 ? live_warps_ : at.expected / warp_size))
    return;
  for (const barrier_visit &visit : at.waiting) {
    visit.who->resume(visit.arrived);
    if (visit.action == barrier_action::wait)
      continue;
    const bool holds = visit.action == barrier_action::all
                           ? at.votes == at.threads
                           : at.votes != 0;
    const std::uint32_t result =
        visit.action == barrier_action::count ? at.votes : to_word(holds);
    for_each_lane(visit.arrived, [&](unsigned lane) {
      visit.registers.set(visit.result, lane, result);
    });
  }
  clear(id);
}

} // namespace gpurw::emulator
