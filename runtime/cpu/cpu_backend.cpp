//===- cpu_backend.cpp - Streams of work for CPU threads ------------------===//

#include "../core/devices.h"
#include "executor.h"

#include <array>
#include <condition_variable>
#include <gpu-rewrite/array/host.h>
#include <sys/mman.h>
#include <utility>

namespace gpurw {
namespace {

/// The default stream, whose caller joins in the work.
class immediate_stream final : public host_stream {
public:
  explicit immediate_stream(executor &threads) : threads_(threads) {}

  void copy(void *to, const void *from, std::size_t bytes, copy_kind) override {
    threads_.copy(to, from, bytes);
  }
  void launch(const launch_request &request) override {
    if (request.code.image != nullptr)
      threads_.launch(request);
    else
      host_stream::launch(request);
  }

private:
  executor &threads_;
};

class queued_stream;

/// The number of a stream's tasks that must be done.
struct position {
  queued_stream *stream = nullptr;
  std::uint64_t tasks = 0;

  bool is_reached() const;
  void await() const;
};

class cpu_event final : public host_event {
public:
  ~cpu_event() override { place.await(); }
  bool is_done() override { return place.is_reached(); }
  void synchronize() override { place.await(); }

  position place;
};

/// Has a thread of its own. A caller waits only if the ring of tasks is full.
class queued_stream final : public backend_stream {
public:
  explicit queued_stream(executor &threads) : direct_(threads) {}
  ~queued_stream() override {
    add([](task &next) { next.kind = task::stop; });
    worker_.join();
  }

  bool is_immediate() const override { return false; }

  void copy(void *to, const void *from, std::size_t bytes, copy_kind) override {
    add([&](task &next) {
      next.kind = task::copy;
      next.to = to;
      next.from = from;
      next.bytes = bytes;
    });
  }

  void launch(const launch_request &request) override {
    // A plain build's closure may own memory, and cannot be copied by bytes.
    const bool is_copied = request.code.image != nullptr;
    const position end = add([&](task &next) {
      next.kind = task::launch;
      next.request = request;
      if (is_copied)
        next.request.closure = std::memcpy(next.closure, request.closure,
                                           request.code.closure_size);
    });
    if (!is_copied)
      end.await();
  }

  void record(backend_event &event) override {
    auto &own = static_cast<cpu_event &>(event);
    if (own.place.stream != this)
      own.place.await();
    own.place = add([&](task &next) {
      next.kind = task::stamp;
      next.event = &own;
    });
  }

  void wait(backend_event &event) override {
    add([&](task &next) {
      next.kind = task::wait;
      next.awaited = static_cast<cpu_event &>(event).place;
    });
  }

  void synchronize() override { await(given_); }

  void check() override {
    const std::scoped_lock lock(mutex_);
    if (failure_)
      std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  bool has_done(std::uint64_t tasks) const { return done_ >= tasks; }
  void await(std::uint64_t tasks) {
    std::unique_lock lock(mutex_);
    has_progressed_.wait(lock, [&] { return has_done(tasks); });
  }

private:
  struct task {
    alignas(max_closure_alignment) char closure[max_closure_size];
    enum : std::uint8_t { launch, copy, stamp, wait, stop } kind;
    launch_request request;
    void *to;
    const void *from;
    std::size_t bytes;
    cpu_event *event;
    position awaited;
  };

  template <class Fill> position add(Fill fill) {
    std::unique_lock lock(mutex_);
    has_progressed_.wait(lock, [&] { return given_ - done_ < ring_.size(); });
    fill(ring_[given_ % ring_.size()]);
    has_work_.notify_one();
    return {this, ++given_};
  }

  void run(const task &next) {
    if (next.kind == task::launch)
      direct_.launch(next.request);
    else if (next.kind == task::copy)
      direct_.copy(next.to, next.from, next.bytes, copy_kind::within);
    else if (next.kind == task::stamp)
      next.event->stamp();
    else
      next.awaited.await();
  }

  void serve() {
    for (std::unique_lock lock(mutex_);; has_progressed_.notify_all()) {
      has_work_.wait(lock, [&] { return done_ < given_; });
      const task &next = ring_[done_ % ring_.size()];
      if (next.kind == task::stop)
        return;
      lock.unlock();
      std::exception_ptr thrown;
      try {
        run(next);
      } catch (...) {
        thrown = std::current_exception();
      }
      lock.lock();
      if (!failure_)
        failure_ = std::move(thrown);
      ++done_;
    }
  }

  immediate_stream direct_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_progressed_;
  std::array<task, 128> ring_;
  std::atomic<std::uint64_t> given_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
  std::exception_ptr failure_;
  std::thread worker_{[this] { serve(); }};
};

bool position::is_reached() const {
  return stream == nullptr || stream->has_done(tasks);
}

void position::await() const {
  if (!is_reached())
    stream->await(tasks);
}

class cpu_backend final : public host_backend {
public:
  device_info describe() override {
    // The items that the compiler's code does at a time.
    const std::size_t lanes = threads_.isa() == cpu_isa::avx512 ? 64 : 32;
    return {"cpu", 0, describe_cpu(), true, lanes, 8192};
  }
  bool can_run(const kernel &) const override { return true; }

  void *allocate(std::size_t bytes, memory_kind kind) override {
    constexpr std::size_t huge_page = 2 << 20;
    void *memory = host_backend::allocate(bytes, kind);
    void *inside = memory;
    // Only a hint, which saves faults and walks of the page table.
    if (memory != nullptr &&
        std::align(huge_page, huge_page, inside, bytes) != nullptr)
      madvise(inside, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    return memory;
  }

  std::unique_ptr<backend_stream> make_stream(bool is_default) override {
    if (is_default)
      return std::make_unique<immediate_stream>(threads_);
    return std::make_unique<queued_stream>(threads_);
  }
  std::unique_ptr<backend_event> make_event() override {
    return std::make_unique<cpu_event>();
  }

private:
  executor threads_;
};

} // namespace

std::unique_ptr<backend> make_cpu_backend() {
  return std::make_unique<cpu_backend>();
}

} // namespace gpurw
