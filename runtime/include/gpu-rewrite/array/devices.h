//===- devices.h - Lists devices, and knows the current one -----*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_DEVICES_H
#define GPU_REWRITE_RUNTIME_ARRAY_DEVICES_H

#include <gpu-rewrite/array/host.h>
#include <gpu-rewrite/array/pool.h>
#include <string_view>

namespace gpurw {

/// A back end, with its pool and its streams. It is never destroyed, so arrays
/// with static storage may outlive `main`.
class device {
public:
  static device &open(std::unique_ptr<backend> source) {
    auto *opened = new device(std::move(source));
    opened->older_ = newest();
    while (!newest().compare_exchange_weak(opened->older_, opened)) {
    }
    return *opened;
  }

  const char *name() const { return info_.name; }
  int index() const { return info_.index; }
  /// Such as "cpu" or "cuda:1".
  std::string full_name() const {
    return uses_host_memory() ? name()
                              : name() + (":" + std::to_string(index()));
  }
  const std::string &description() const { return info_.description; }
  bool uses_host_memory() const { return info_.uses_host_memory; }

  memory_statistics statistics() { return memory_.statistics(); }
  /// Bounds the bytes in use and cached together.
  void set_memory_limit(std::size_t bytes) { memory_.set_limit(bytes); }
  /// Gives all cached memory back.
  void trim() {
    memory_.trim();
    pinned_.trim();
  }

  /// Waits for all streams, and throws if work on one has failed.
  void synchronize() {
    default_queue_.synchronize();
    for (std::size_t index = 0; detail::queue *each = find_queue(index);
         ++index)
      each->synchronize();
  }

  // The rest is for the library itself.

  static void synchronize_all() {
    for (device *each = newest(); each != nullptr; each = each->older_)
      each->synchronize();
  }

  const device_info &info() const { return info_; }
  backend &get_backend() const { return *backend_; }
  detail::pool &get_pool(memory_kind kind) {
    return kind == memory_kind::device ? memory_ : pinned_;
  }
  detail::queue &default_queue() { return default_queue_; }

  /// When its last holder lets go, the queue is kept for the next caller.
  std::shared_ptr<detail::queue> lend_queue() {
    return {take_queue(), [this](detail::queue *old) {
              const detail::lock guard(mutex_);
              idle_.push_back(old);
            }};
  }

private:
  explicit device(std::unique_ptr<backend> source)
      : backend_(std::move(source)), info_(backend_->describe()),
        default_queue_(*this, *backend_, /*is_default=*/true),
        memory_(*this, *backend_, memory_kind::device, full_name()),
        pinned_(*this, *backend_, memory_kind::pinned, "the host") {}

  static std::atomic<device *> &newest() {
    static std::atomic<device *> opened{nullptr};
    return opened;
  }

  detail::queue *find_queue(std::size_t index) {
    const detail::lock guard(mutex_);
    return index < queues_.size() ? queues_[index].get() : nullptr;
  }

  detail::queue *take_queue() {
    const detail::lock guard(mutex_);
    if (idle_.empty()) {
      idle_.reserve(queues_.size() + 1);
      return queues_
          .emplace_back(std::make_unique<detail::queue>(*this, *backend_,
                                                        /*is_default=*/false))
          .get();
    }
    detail::queue *found = idle_.back();
    idle_.pop_back();
    return found;
  }

  std::unique_ptr<backend> backend_;
  device_info info_;
  detail::queue default_queue_;
  detail::pool memory_;
  detail::pool pinned_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<detail::queue>> queues_;
  std::vector<detail::queue *> idle_;
  device *older_ = nullptr;
};

namespace detail {

/// Where a new array goes.
struct place {
  device *where;
  bool is_floating;
};

/// The devices that one kind of build has.
class platform {
public:
  /// It runs every kernel of this kind of build.
  virtual device &cpu() = 0;
  virtual std::vector<device *> list() = 0;
  /// Opens a device that is only listed once it is asked for.
  virtual void request(std::string_view /*name*/) {}
  virtual place choose(std::size_t bytes) = 0;

protected:
  ~platform() = default;
};

class host_platform final : public platform {
public:
  device &cpu() override { return host_; }
  std::vector<device *> list() override { return {&host_}; }
  place choose(std::size_t) override { return {&host_, true}; }

private:
  device &host_ = device::open(std::make_unique<host_backend>());
};

/// In the runtime library, which gpu-rewrite links.
extern "C" platform *gpurw_runtime();

/// gpu-rewrite gives each object its own copy of the inline functions that lead
/// here or to a kernel. So the linker never takes one kind for the other.
inline platform &get_platform() {
#ifdef __GPU_REWRITE__
  return *gpurw_runtime();
#else
  static host_platform only;
  return only;
#endif
}

/// The queue of this thread's innermost `scope`, or null.
inline queue *&scoped_queue() {
  thread_local queue *innermost = nullptr;
  return innermost;
}

inline queue &current_queue(device &where) {
  queue *scoped = scoped_queue();
  return scoped != nullptr && &scoped->get_device() == &where
             ? *scoped
             : where.default_queue();
}

inline place default_place(std::size_t bytes) {
  if (const queue *scoped = scoped_queue())
    return {&scoped->get_device(), false};
  return get_platform().choose(bytes);
}

inline bool share_memory(const device &a, const device &b) {
  return &a == &b || (a.uses_host_memory() && b.uses_host_memory());
}

inline block_ref allocate(place at, std::size_t bytes,
                          memory_kind kind = memory_kind::device) {
  block &memory =
      at.where->get_pool(kind).take(bytes, current_queue(*at.where));
  memory.is_floating = at.is_floating;
  return block_ref(memory);
}

} // namespace detail

/// The CPU comes first.
inline std::vector<device *> devices() { return detail::get_platform().list(); }

/// "cpu", "cuda", "cuda:1" or "emulator". In a plain build, "cpu" is the host.
inline device &get_device(std::string_view name) {
  if (name == "cpu")
    return detail::get_platform().cpu();
  detail::get_platform().request(name);
  std::string known;
  for (device *each : devices()) {
    if (name == each->name() || name == each->full_name())
      return *each;
    known += (known.empty() ? "" : ", ") + each->full_name();
  }
  throw error("gpurw: there is no device '" + std::string(name) +
              "'; this program has " + known);
}

/// Where a large new array goes.
inline device &default_device() {
  return *detail::default_place(std::numeric_limits<std::size_t>::max()).where;
}

/// Waits for all work on all devices, and throws if any of it failed.
inline void synchronize() { device::synchronize_all(); }

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_DEVICES_H
