//===- queue.h - Keeps work on several streams in order ---------*- C++ -*-===//
//
// Each piece of work gets a rising ticket from its queue, and each block of
// memory remembers the tickets that touch it. So a queue waits for another only
// where they share memory, and only if that work may still be running.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_QUEUE_H
#define GPU_REWRITE_RUNTIME_ARRAY_QUEUE_H

#include <algorithm>
#include <gpu-rewrite/array/failures.h>
#include <gpu-rewrite/device.h>
#include <mutex>
#include <vector>

namespace gpurw {

class device;

namespace detail {

/// A back end's stream. It is never destroyed, so blocks may point to it.
class queue {
public:
  queue(device &owner, backend &source, bool is_default)
      : owner_(owner), source_(source), stream_(source.make_stream(is_default)),
        is_immediate_(stream_->is_immediate()) {}

  device &get_device() const { return owner_; }
  backend_stream &stream() const { return *stream_; }
  bool is_immediate() const { return is_immediate_; }

  /// Stands for all work that was given before the call.
  ticket take_ticket() { return ++given_; }
  bool has_finished(ticket work) const { return work <= finished_; }

  void launch(const launch_request &request) {
    if (is_immediate_) {
      stream_->launch(request);
      return;
    }
    launchers_.note();
    stream_->launch(request);
    launchers_.note(take_ticket());
  }

  /// Makes later work here wait for `work` on `other`.
  void follow(queue &other, ticket work) {
    if (&other == this || other.has_finished(work))
      return;
    if (is_immediate_ || &other.owner_ != &owner_) {
      other.synchronize();
      return;
    }
    const lock guard(linking());
    if (get_link(other).covered >= work)
      return;
    std::unique_ptr<backend_event> &marker = get_link(other).marker;
    if (!marker)
      marker = source_.make_event();
    const ticket covered = other.take_ticket();
    other.stream_->record(*marker);
    stream_->wait(*marker);
    add_link(other, covered);
  }

  /// The same, with an event that `other` recorded just after `work`.
  void follow(queue &other, ticket work, backend_event &event) {
    stream_->wait(event);
    const lock guard(linking());
    add_link(other, work);
  }

  void synchronize() {
    if (is_immediate_) {
      launchers::throw_if_told();
      return;
    }
    const ticket work = take_ticket();
    stream_->synchronize();
    conclude(work);
  }

  /// `work` is done. Throws if it, or work that it waited for, has failed.
  void conclude(ticket work) {
    const lock guard(linking());
    for (const link &each : links_)
      if (each.made > finished_)
        each.to->check();
    check();
    launchers_.clear(work);
    finished_ = std::max<ticket>(finished_, work);
    launchers::throw_if_told();
  }

private:
  struct link {
    queue *to;
    /// The ticket there that is waited for, and the one here that waits.
    ticket covered;
    ticket made;
    std::unique_ptr<backend_event> marker;
  };

  static std::mutex &linking() {
    static auto *const mutex = new std::mutex;
    return *mutex;
  }

  void check() {
    try {
      stream_->check();
    } catch (const error &) {
      launchers_.tell_others(std::current_exception());
      throw;
    }
  }

  link &get_link(queue &other) {
    for (link &each : links_)
      if (each.to == &other)
        return each;
    return links_.emplace_back(link{&other, 0, 0, nullptr});
  }

  void add_link(queue &other, ticket covered) {
    if (&other == this)
      return;
    const ticket now = take_ticket();
    link &direct = get_link(other);
    direct.covered = std::max(direct.covered, covered);
    direct.made = now;
    for (const link &earlier : other.links_)
      if (earlier.made > other.finished_ && earlier.to != this)
        get_link(*earlier.to).made = now;
  }

  device &owner_;
  backend &source_;
  std::unique_ptr<backend_stream> stream_;
  bool is_immediate_;
  launchers launchers_;
  std::atomic<ticket> given_{0};
  std::atomic<ticket> finished_{0};
  std::vector<link> links_;
};

/// The work that may still be using a block.
class history {
public:
  /// Readies the block for work on `next`, or for the host if that is null.
  void admit(queue *next, bool writes) {
    if (next == nullptr)
      launchers::throw_if_told();
    if (is_empty_)
      return;
    const lock guard(mutex_);
    for (const use &each : uses_) {
      const ticket work = writes ? each.last : each.written;
      if (next != nullptr)
        next->follow(*each.on, work);
      else if (!each.on->has_finished(work))
        each.on->synchronize();
    }
    forget([](const use &each) { return each.on->has_finished(each.last); });
  }

  void note(queue &on, ticket work, bool writes) {
    const lock guard(mutex_);
    // A writer has waited for all others.
    if (writes)
      forget([](const use &) { return true; });
    auto own = std::find_if(uses_.begin(), uses_.end(),
                            [&](const use &each) { return each.on == &on; });
    if (own == uses_.end())
      uses_.push_back({&on, writes ? work : 0, work});
    else
      own->last = std::max(own->last, work);
    is_empty_ = false;
  }

  /// Whether `next` could write the block without waiting for another queue.
  bool is_ready_for(const queue &next) {
    const lock guard(mutex_);
    return std::all_of(uses_.begin(), uses_.end(), [&](const use &each) {
      return each.on == &next || each.on->has_finished(each.last);
    });
  }

  /// Waits before the memory is freed. A failure is left for the next wait,
  /// which meets it again.
  void drain() noexcept {
    for (const use &each : uses_) {
      try {
        if (!each.on->has_finished(each.last))
          each.on->stream().synchronize();
      } catch (const error &) {
        continue;
      }
    }
  }

private:
  struct use {
    queue *on;
    ticket written;
    ticket last;
  };

  template <class Test> void forget(Test test) {
    uses_.erase(std::remove_if(uses_.begin(), uses_.end(), test), uses_.end());
    is_empty_ = uses_.empty();
  }

  std::mutex mutex_;
  std::vector<use> uses_;
  std::atomic<bool> is_empty_{true};
};

} // namespace detail
} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_QUEUE_H
