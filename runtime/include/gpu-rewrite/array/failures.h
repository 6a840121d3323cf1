//===- failures.h - Who must hear of a kernel's failure ---------*- C++ -*-===//
//
// A stream reports a failure once, and cannot say whose kernel it was. So when
// threads share a stream, each that has a kernel in doubt gets the error at its
// next wait.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_FAILURES_H
#define GPU_REWRITE_RUNTIME_ARRAY_FAILURES_H

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <vector>

namespace gpurw::detail {

using ticket = std::uint64_t;
using lock = std::lock_guard<std::mutex>;

/// The threads that launch on one queue.
class launchers {
public:
  /// This thread's last kernel. It is not known while the launch is under way.
  void note(ticket work = ~ticket()) {
    const lock guard(debts().mutex);

    const auto own =
        std::find_if(all_.begin(), all_.end(), [&](const launch &each) {
          return each.thread == this_thread();
        });
    if (own == all_.end())
      all_.push_back({this_thread(), work});
    else
      own->work = work;
  }

  /// The kernels up to `work` have succeeded.
  void clear(ticket work) {
    const lock guard(debts().mutex);
    all_.erase(
        std::remove_if(all_.begin(), all_.end(),
                       [&](const launch &each) { return each.work <= work; }),
        all_.end());
  }

  /// This thread has the failure already.
  void tell_others(const std::exception_ptr &failure) {
    const lock guard(debts().mutex);
    for (const launch &each : all_)
      if (each.thread != this_thread())
        debts().owed.emplace_back(each.thread, failure);
    debts().count = debts().owed.size();
    all_.clear();
  }

  static void throw_if_told() {
    if (debts().count == 0)
      return;
    const lock guard(debts().mutex);
    auto &owed = debts().owed;
    for (auto each = owed.begin(); each != owed.end(); ++each) {
      if (each->first == this_thread()) {
        const std::exception_ptr failure = each->second;
        owed.erase(each);
        --debts().count;
        std::rethrow_exception(failure);
      }
    }
  }

private:
  struct launch {
    std::uint64_t thread;
    ticket work;
  };
  struct ledger {
    std::mutex mutex;
    std::vector<std::pair<std::uint64_t, std::exception_ptr>> owed;
    std::atomic<std::size_t> count{0};
  };

  static ledger &debts() {
    static auto *const all = new ledger;
    return *all;
  }

  /// Unlike a `std::thread::id`, it is never used again.
  static std::uint64_t this_thread() {
    static std::atomic<std::uint64_t> count{0};
    thread_local const std::uint64_t number = ++count;
    return number;
  }

  std::vector<launch> all_;
};

} // namespace gpurw::detail

#endif // GPU_REWRITE_RUNTIME_ARRAY_FAILURES_H
