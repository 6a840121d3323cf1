//===- launch.cpp - Runs a grid -------------------------------------------===//
//
// Host threads take blocks in order, and each runs its block to the end. Only a
// block that waits for memory to change makes its host thread take on another,
// which is what lets blocks wait for one another as they do on a GPU.
//
//===----------------------------------------------------------------------===//

#include "launch.h"
#include "../../cpu/thread_pool.h"
#include "block.h"

#include <cfenv>
#include <list>
#include <sstream>

namespace gpurw::emulator {
namespace {

/// The program may have changed the rounding mode, or be flushing subnormals.
class default_floating_point {
public:
  default_floating_point() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~default_floating_point() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_{};
};

class grid {
public:
  explicit grid(const launch &work) : work_(work) {}

  /// What one host thread does.
  void work() noexcept {
    const default_floating_point environment;
    statistics counts;
    std::list<block> resident;
    try {
      run_blocks(resident, counts);
    } catch (...) {
      const std::scoped_lock hold(lock_);
      const std::uint64_t index =
          resident.empty() ? 0 : resident.front().index();
      if (!is_stopping_.exchange(true) || index < faulting_block_) {
        record_.fault = std::current_exception();
        faulting_block_ = index;
      }
    }
    for (block &unfinished : resident)
      keep_output(unfinished);
    const std::scoped_lock hold(lock_);
    record_.counts += counts;
  }

  launch_record finish() {
    for (const auto &[index, text] : outputs_)
      record_.output += text;
    return std::move(record_);
  }

private:
  using clock = std::chrono::steady_clock;

  /// The block that runs is always the first.
  void run_blocks(std::list<block> &resident, statistics &counts) {
    admit(resident, counts);
    while (!resident.empty() && !is_stopping_) {
      block &current = resident.front();
      const progress made = current.run();
      if (made == progress::finished) {
        keep_output(current);
        if (!start_next(current)) {
          resident.pop_front();
          continue;
        }
      }
      check_time(current);
      if (made == progress::polling) {
        resident.splice(resident.end(), resident, resident.begin());
        if (!admit(resident, counts))
          std::this_thread::yield();
      }
    }
  }

  /// Adds a block to this thread's, if there is one and the device has room.
  bool admit(std::list<block> &resident, statistics &counts) {
    if (next_ >= work_.grid.count())
      return false;
    if (++admitted_ > work_.resident_blocks) {
      --admitted_;
      return false;
    }
    if (start_next(resident.emplace_front(work_, counts)))
      return true;
    resident.pop_front();
    return false;
  }

  bool start_next(block &place) {
    const std::uint64_t index = next_++;
    if (index >= work_.grid.count())
      return false;
    place.start(index);
    return true;
  }

  void check_time(const block &current) const {
    if (!work_.timeout || clock::now() - start_ < *work_.timeout)
      return;
    std::ostringstream cause;
    cause << "the kernel is still running at the timeout of "
          << work_.timeout->count() << " s";
    current.fail_somewhere(status::launch_timeout, cause.str());
  }

  void keep_output(block &source) {
    std::string text = source.take_output();
    if (text.empty())
      return;
    const std::scoped_lock hold(lock_);
    outputs_[source.index()] = std::move(text);
  }

  const launch &work_;
  const clock::time_point start_ = clock::now();
  std::atomic<bool> is_stopping_ = false;
  alignas(64) std::atomic<std::uint64_t> next_ = 0;
  std::atomic<std::uint64_t> admitted_ = 0;
  std::mutex lock_;
  launch_record record_;
  std::uint64_t faulting_block_ = 0;
  std::map<std::uint64_t, std::string> outputs_;
};

} // namespace

launch_record run_grid(const launch &work, thread_pool &threads,
                       unsigned thread_count) {
  grid running(work);
  // The pool then makes one piece of work for each thread.
  threads.run(std::min<std::uint64_t>(thread_count, work.grid.count()),
              /*granule=*/1, [&](std::size_t, std::size_t) { running.work(); });
  return running.finish();
}

} // namespace gpurw::emulator
