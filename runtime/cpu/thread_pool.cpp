//===- thread_pool.cpp - Shares a range of work among threads -------------===//

#include "thread_pool.h"

#include <algorithm>
#include <immintrin.h>
#include <pthread.h>

namespace gpurw {

/// Long enough to bridge the gap between launches in a loop, where waking a
/// sleeping thread would cost more than many kernels do.
static constexpr unsigned spins_before_sleep = 4096;

/// Returns the value of `word` once it is no longer `old`.
static std::uint32_t await_change(const std::atomic<std::uint32_t> &word,
                                  std::uint32_t old) {
  for (unsigned spin = 0; spin < spins_before_sleep && word.load() == old;
       ++spin)
    _mm_pause();
  word.wait(old);
  return word.load();
}

/// How many forks lie between the first process and this one. Unlike the
/// process id, this costs a launch no system call.
static unsigned forks = 0;

thread_pool::thread_pool(unsigned count) : forks_at_start_(forks) {
  static std::once_flag once;
  std::call_once(once,
                 [] { pthread_atfork(nullptr, nullptr, [] { ++forks; }); });
  for (unsigned index = 1; index < count; ++index)
    workers_.emplace_back([this, index] { serve(index); });
}

thread_pool::~thread_pool() {
  is_stopping_ = true;
  ++round_;
  round_.notify_all();
  for (std::thread &worker : workers_)
    worker.join();
}

void thread_pool::serve(std::size_t number) {
  for (std::uint32_t seen = await_change(round_, 0); !is_stopping_;
       seen = await_change(round_, seen)) {
    take_share(number);
    if (--busy_ == 0)
      busy_.notify_one();
  }
}

void thread_pool::take_share(std::size_t number) {
  if (schedule_ == schedule::balanced) {
    take_pieces();
    return;
  }
  const std::size_t share =
      (((count_ - 1) / granule_ / (workers_.size() + 1)) + 1) * granule_;
  if (number * share < count_)
    work_(number * share, std::min(count_, (number + 1) * share));
}

/// Pieces shrink as the work runs out: early ones stream well, and late ones
/// let the threads finish together.
void thread_pool::take_pieces() {
  const std::size_t shares = 2 * (workers_.size() + 1);
  std::size_t begin = next_.load();
  while (begin < count_) {
    const std::size_t share =
        std::max((count_ - begin) / shares, count_ / shares / 16);
    const std::size_t end =
        std::min(count_, begin + ((share / granule_ + 1) * granule_));
    if (next_.compare_exchange_weak(begin, end)) {
      work_(begin, end);
      begin = next_.load();
    }
  }
}

void thread_pool::run(std::size_t count, std::size_t granule, const task &work,
                      schedule kind) {
  // The child of a fork has none of the workers.
  if (workers_.empty() || count <= granule || forks != forks_at_start_) {
    work(0, count);
    return;
  }
  const std::scoped_lock lock(turn_);
  busy_.store(workers_.size(), std::memory_order_relaxed);
  if (kind == schedule::balanced)
    next_ = 0;
  work_ = work;
  count_ = count;
  granule_ = granule;
  schedule_ = kind;
  ++round_;
  round_.notify_all();
  take_share(0);
  for (std::uint32_t busy = busy_.load(); busy != 0;)
    busy = await_change(busy_, busy);
}

} // namespace gpurw
