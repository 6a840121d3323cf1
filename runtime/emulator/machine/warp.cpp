//===- warp.cpp - Thirty-two threads, run together ------------------------===//

#include "warp.h"
#include "block.h"
#include "report.h"

#include <algorithm>
#include <xmmintrin.h>

namespace gpurw::emulator {

warp::warp(block &owner, unsigned index) : owner_(owner), index_(index) {
  const launch &work = owner.work();
  // No instruction has a constant as its destination.
  registers_.place(bank::constants,
                   const_cast<row *>(work.code.constants.data()));
  registers_.place(bank::special, special_.data());

  row *thread = &special_[static_cast<int>(special::thread)];
  dimensions at = work.block.at(index * warp_size);
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    thread[0].words[lane] = at.x;
    thread[1].words[lane] = at.y;
    thread[2].words[lane] = at.z;
    if (++at.x == work.block.x)
      at = work.block.at((index * warp_size) + lane + 1);
  }
  set_special(special::block_size, work.block);
  set_special(special::grid_size, work.grid);
  set_special(special::warp, 0, index);
  set_special(special::dynamic_shared_start, 0, owner.dynamic_shared_start());
  set_special(special::dynamic_shared_size, 0, work.dynamic_shared_size);
  set_special(special::total_shared_size, 0,
              work.code.static_shared_size() + work.dynamic_shared_size);
  set_special(special::workspace_high, 0, work.workspace >> 32);
  set_special(special::workspace_low, 0, work.workspace);
}

void warp::set_special(special which, unsigned offset, std::uint32_t value) {
  special_[static_cast<int>(which) + offset].words.fill(value);
}

void warp::set_special(special which, dimensions value) {
  set_special(which, 0, value.x);
  set_special(which, 1, value.y);
  set_special(which, 2, value.z);
}

void warp::start() {
  const launch &work = owner_.work();
  set_special(special::block, work.grid.at(owner_.index()));
  set_special(special::multiprocessor, 0,
              owner_.index() % multiprocessor_count);
  const std::uint64_t threads = work.block.count() - (index_ * warp_size);
  alive_ = threads >= warp_size ? all_lanes : (lanes{1} << threads) - 1;
  const function_code &entry = work.code.entry();
  paths_.assign({{&stack_.start(entry), entry.steps.data(), alive_}});
  resting_ = 0;
  pacer_ = {};
}

lanes warp::test(reg<bool> predicate) const {
  const auto *words =
      reinterpret_cast<const float *>(registers_.words(predicate));
  lanes set = 0;
  for (unsigned lane = 0; lane < warp_size; lane += 4)
    set |= static_cast<lanes>(_mm_movemask_ps(_mm_load_ps(words + lane)))
           << lane;
  return set;
}

void warp::add_path(const path &added) {
  for (path &other : paths_) {
    if (other.where == added.where && other.next == added.next) {
      other.mask |= added.mask;
      return;
    }
  }
  paths_.push_back(added);
}

void warp::divert(lanes leaving, frame *where, const instruction *next) {
  current_.mask &= ~leaving;
  add_path({where, next, leaving});
}

/// Makes one path the current one. Returns the place at which it would meet or
/// pass another, or null if none can run.
const instruction *warp::pick_path() {
  const lanes ready = ~(suspended_ | resting_);
  path *best = nullptr;
  for (path &other : paths_)
    if ((other.mask & ready) != 0 &&
        (best == nullptr || std::pair(best->where->depth, other.next) <
                                std::pair(other.where->depth, best->next)))
      best = &other;
  if (best == nullptr)
    return nullptr;
  current_ = {best->where, best->next, best->mask & ready};
  registers_.place(bank::frame, current_.where->registers.data());
  best->mask &= ~ready;
  if (best->mask == 0) {
    *best = paths_.back();
    paths_.pop_back();
  }
  const instruction *stop = std::to_address(current_.where->code->steps.end());
  for (const path &other : paths_)
    if ((other.mask & ready) != 0 && other.where == current_.where)
      stop = std::min(stop, other.next);
  return stop;
}

bool warp::may_loop_again(lanes looping) {
  if (!pacer_.note_iteration(alive_ & ~suspended_ & ~looping))
    return !pacer_.is_turn_over();
  resting_ |= looping;
  return false;
}

/// Runs the current path until it splits, waits or comes to `stop`.
void warp::follow(const instruction *stop) {
  const instruction *const first = current_.where->code->steps.data();
  const instruction *next = current_.next;
  const lanes mask = current_.mask;
  const lanes suspended = suspended_;
  const unsigned width = std::popcount(mask);
  statistics &counts = owner_.counts();
  while (next < stop) {
    const instruction &now = *next++;
    counts.instructions += now.instructions * width;
    lanes active = mask;
    if (now.is_guarded) {
      active &= test(now.guard) ^ (now.is_guard_negated ? all_lanes : 0);
      if (active == 0)
        continue;
    }
    if (now.kind == flow::branch) {
      const instruction *target = first + now.target;
      if ((target >= next || may_loop_again(active)) && active == mask) {
        next = target;
        continue;
      }
      divert(active, current_.where, target);
      break;
    }
    if ((now.fp64 | now.conversions | now.divisions) != 0) {
      const unsigned threads = active == mask ? width : std::popcount(active);
      counts.fp64 += now.fp64 * threads;
      counts.conversions += now.conversions * threads;
      counts.divisions += now.divisions * threads;
      counts.fp64_divisions += (now.divisions & now.fp64) * threads;
    }
    current_.next = next;
    now.run(now.state, *this, active);
    if (now.kind != flow::plain &&
        (current_.mask != mask || suspended_ != suspended))
      break;
  }
  current_.next = next;
}

progress warp::run() {
  while (const instruction *stop = pick_path()) {
    follow(stop);
    if (current_.mask != 0)
      add_path(current_);
    if (pacer_.is_turn_over())
      return pacer_.end_turn();
  }
  if (std::exchange(resting_, 0) != 0)
    return progress::polling;
  return alive_ != 0 ? progress::waiting : progress::finished;
}

void warp::call(const function_code &callee, const call_site &site,
                lanes callers) {
  frame &made =
      stack_.push(callee, *current_.where, site, current_.next, callers);
  if (const std::size_t limit = owner_.work().stack_size;
      made.recursion_size > limit)
    fail(first_of(callers), status::illegal_address,
         "recursion overflows the thread's stack of " + std::to_string(limit) +
             " bytes; cudaDeviceSetLimit(cudaLimitStackSize, n) enlarges it");
  pacer_.note_call();
  divert(callers, &made, callee.steps.data());
}

void warp::leave_function(lanes returning) {
  frame &callee = *current_.where;
  if (callee.caller == nullptr) {
    exit(returning);
    return;
  }
  divert(returning, callee.caller, callee.resume_at);
  stack_.pop(callee, returning);
}

void warp::exit(lanes exiting) {
  current_.mask &= ~exiting;
  alive_ &= ~exiting;
  resume(meetings_.settle(alive_));
  owner_.barriers().note_exit(*this);
}

void warp::fail(unsigned lane, status code, const std::string &cause) const {
  throw failure(code, cause + describe_thread(*this, lane) +
                          describe_place(*current_.where, current_.next[-1],
                                         owner_.work().code));
}

} // namespace gpurw::emulator
