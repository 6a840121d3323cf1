//===- stream.h - Streams, events and scopes --------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_STREAM_H
#define GPU_REWRITE_RUNTIME_ARRAY_STREAM_H

#include <gpu-rewrite/array/devices.h>

namespace gpurw {

class event;

/// Work on different streams may overlap, unless it shares an array. Copies of
/// a stream are the same stream.
class stream {
public:
  explicit stream(device &where = default_device())
      : queue_(where.lend_queue()) {}

  device &get_device() const { return queue_->get_device(); }
  /// Waits for the work given so far, and throws if any of it failed.
  void synchronize() const { queue_->synchronize(); }
  /// Later work waits for `place`. The host does not.
  void wait(const event &place) const;
  /// On a GPU, the `cudaStream_t`.
  void *native_handle() const { return queue_->stream().native_handle(); }

private:
  friend class event;
  friend class scope;

  std::shared_ptr<detail::queue> queue_;
};

/// While it lives, this thread's new arrays go to its device, and the work on
/// that device goes to its stream.
class scope {
public:
  explicit scope(device &where)
      : outer_(std::exchange(detail::scoped_queue(), &where.default_queue())) {}
  explicit scope(const stream &on)
      : held_(on.queue_),
        outer_(std::exchange(detail::scoped_queue(), held_.get())) {}
  scope(const scope &) = delete;
  scope &operator=(const scope &) = delete;
  ~scope() { detail::scoped_queue() = outer_; }

private:
  std::shared_ptr<detail::queue> held_;
  detail::queue *outer_;
};

/// A place in a stream, and the time at which the stream reached it.
class event {
public:
  /// Marks the end of the work given so far.
  void record(const stream &on) { record(*on.queue_); }
  /// The same, on this thread's stream for the device.
  void record(device &where = default_device()) {
    record(detail::current_queue(where));
  }

  bool is_done() const { return on_ == nullptr || place_->is_done(); }

  /// Waits for the work before it, and throws if any of that failed.
  void synchronize() const {
    if (on_ == nullptr)
      return;
    place_->synchronize();
    on_->conclude(work_);
  }

  /// Waits for both events.
  double seconds_since(const event &start) const {
    if (on_ == nullptr || start.on_ == nullptr)
      throw error("gpurw: an event is timed before it was recorded");
    if (&on_->get_device() != &start.on_->get_device())
      throw error("gpurw: the events are on different devices");
    start.synchronize();
    synchronize();
    return place_->seconds_since(*start.place_);
  }

  event() = default;
  event(event &&other) noexcept { *this = std::move(other); }
  event &operator=(event &&other) noexcept {
    std::swap(on_, other.on_);
    std::swap(place_, other.place_);
    std::swap(work_, other.work_);
    return *this;
  }
  ~event() = default;

private:
  friend class stream;

  void record(detail::queue &on) {
    if (on_ == nullptr || &on_->get_device() != &on.get_device())
      place_ = on.get_device().get_backend().make_event();
    on_ = &on;
    work_ = on.take_ticket();
    on.stream().record(*place_);
  }

  detail::queue *on_ = nullptr;
  std::unique_ptr<backend_event> place_;
  detail::ticket work_ = 0;
};

inline void stream::wait(const event &place) const {
  if (place.on_ != nullptr && &place.on_->get_device() == &get_device())
    queue_->follow(*place.on_, place.work_, *place.place_);
  else
    place.synchronize();
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_STREAM_H
