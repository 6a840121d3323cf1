//===- pool.h - Keeps freed memory for the next array -----------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_POOL_H
#define GPU_REWRITE_RUNTIME_ARRAY_POOL_H

#include <functional>
#include <gpu-rewrite/array/queue.h>
#include <limits>
#include <utility>

namespace gpurw {

struct memory_statistics {
  /// In bytes: held by arrays, kept for reuse, and the most that arrays held.
  std::size_t in_use = 0;
  std::size_t cached = 0;
  std::size_t peak = 0;
  /// Requests that went to the back end, and those that the cache served.
  std::size_t allocations = 0;
  std::size_t reuses = 0;
};

namespace detail {

class pool;

struct block {
  void *data = nullptr;
  std::size_t capacity = 0;
  /// The part that was asked for.
  std::size_t bytes = 0;
  device *where = nullptr;
  /// Whether nobody chose `where`, so that work elsewhere may use a copy.
  bool is_floating = false;
  history work;

  std::atomic<std::size_t> holders{0};
  /// Null for wrapped memory, which `on_release` gives back.
  pool *home = nullptr;
  std::function<void()> on_release;
  block *next_cached = nullptr;
};

class pool {
public:
  pool(device &owner, backend &source, memory_kind kind, std::string name)
      : owner_(owner), source_(source), kind_(kind), name_(std::move(name)) {}

  /// The block keeps its history, so its next use waits for its last.
  block &take(std::size_t bytes, const queue &user) {
    const lock guard(mutex_);
    block *found = take_cached(bytes, user);
    if (found == nullptr)
      found = allocate(bytes);
    found->bytes = bytes;
    counts_.in_use += found->capacity;
    counts_.peak = std::max(counts_.peak, counts_.in_use);
    return *found;
  }

  void give_back(block &old) noexcept {
    const lock guard(mutex_);
    old.next_cached = std::exchange(cached_[classify(old.capacity)], &old);
    counts_.in_use -= old.capacity;
    counts_.cached += old.capacity;
    // Arrays of ever new sizes must not fill the machine.
    shrink_to(std::min(room(0), (2 * counts_.peak) + spare_bytes));
  }

  memory_statistics statistics() {
    const lock guard(mutex_);
    return counts_;
  }

  void set_limit(std::size_t bytes) {
    const lock guard(mutex_);
    limit_ = bytes;
    shrink_to(room(0));
  }

  void trim() {
    const lock guard(mutex_);
    shrink_to(0);
  }

private:
  static constexpr std::size_t spare_bytes = 64 << 20;
  static constexpr std::size_t class_count = 257;

  /// Four classes for each power of two.
  static std::size_t classify(std::size_t bytes) {
    std::size_t shifts = 0;
    for (; bytes >= 8; bytes /= 2)
      ++shifts;
    return (4 * shifts) + bytes;
  }

  /// What the limit leaves to the cache once `bytes` more are in use.
  std::size_t room(std::size_t bytes) const {
    return limit_ - std::min(limit_, counts_.in_use + bytes);
  }

  block *take_cached(std::size_t bytes, const queue &user) {
    block **chosen = find_cached(bytes, user);
    if (chosen == nullptr)
      return nullptr;
    block *found = std::exchange(*chosen, (*chosen)->next_cached);
    counts_.cached -= found->capacity;
    ++counts_.reuses;
    return found;
  }

  /// At most a quarter too large, and if possible not in use on another queue.
  block **find_cached(std::size_t bytes, const queue &user) {
    block **busy = nullptr;
    const std::size_t own = classify(bytes);
    for (const std::size_t each : {own, own + 1, own + 2}) {
      for (block **at = &cached_[each]; *at != nullptr;
           at = &(*at)->next_cached) {
        if ((*at)->capacity < bytes || (*at)->capacity - bytes > bytes / 4)
          continue;
        if ((*at)->work.is_ready_for(user))
          return at;
        busy = at;
      }
    }
    return busy;
  }

  block *allocate(std::size_t bytes) {
    if (bytes > room(0))
      fail(bytes, ", and the limit is " + std::to_string(limit_));
    shrink_to(room(bytes));
    auto fresh = std::make_unique<block>();
    fresh->capacity = bytes;
    fresh->where = &owner_;
    fresh->home = this;
    if (bytes == 0)
      return fresh.release();
    fresh->data = source_.allocate(bytes, kind_);
    if (fresh->data == nullptr && counts_.cached > 0) {
      shrink_to(0);
      fresh->data = source_.allocate(bytes, kind_);
    }
    if (fresh->data == nullptr)
      fail(bytes, "");
    ++counts_.allocations;
    return fresh.release();
  }

  [[noreturn]] void fail(std::size_t bytes, const std::string &more) const {
    throw out_of_memory("gpurw: " + name_ + " is out of memory for " +
                        std::to_string(bytes) + " bytes; arrays hold " +
                        std::to_string(counts_.in_use) + more);
  }

  /// Frees the largest blocks first.
  void shrink_to(std::size_t bytes) noexcept {
    for (std::size_t each = class_count - 1; counts_.cached > bytes;) {
      if (cached_[each] == nullptr) {
        --each;
        continue;
      }
      const std::unique_ptr<block> old(
          std::exchange(cached_[each], cached_[each]->next_cached));
      old->work.drain();
      source_.release(old->data, kind_);
      counts_.cached -= old->capacity;
    }
  }

  device &owner_;
  backend &source_;
  memory_kind kind_;
  std::string name_;
  std::mutex mutex_;
  std::size_t limit_ = std::numeric_limits<std::size_t>::max();
  memory_statistics counts_;
  block *cached_[class_count] = {};
};

inline void hold(block &memory) {
  memory.holders.fetch_add(1, std::memory_order_relaxed);
}

inline void let_go(block &memory) noexcept {
  if (--memory.holders != 0)
    return;
  if (memory.home != nullptr) {
    memory.home->give_back(memory);
    return;
  }
  const std::unique_ptr<block> wrapped(&memory);
  wrapped->work.drain();
  if (wrapped->on_release)
    wrapped->on_release();
}

/// A share in a block.
class block_ref {
public:
  block_ref() = default;
  explicit block_ref(block &memory) : block_(&memory) { hold(memory); }
  block_ref(const block_ref &other) : block_(other.block_) {
    if (block_ != nullptr)
      hold(*block_);
  }
  block_ref(block_ref &&other) noexcept
      : block_(std::exchange(other.block_, nullptr)) {}
  block_ref &operator=(block_ref other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~block_ref() {
    if (block_ != nullptr)
      let_go(*block_);
  }

  block *get() const { return block_; }
  block *operator->() const { return block_; }
  block &operator*() const { return *block_; }

private:
  block *block_ = nullptr;
};

} // namespace detail
} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_POOL_H
