//===- thread_pool.h - Shares a range of work among threads -----*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_CPU_THREAD_POOL_H
#define GPU_REWRITE_RUNTIME_CPU_THREAD_POOL_H

#include <atomic>
#include <cstddef>
#include <cstdint>

#include <mutex>
#include <thread>
#include <vector>

namespace gpurw {

class thread_pool {
public:
  /// Refers to a function of a piece's begin and end. A worker's every step to
  /// reach it is a miss of its cache, so there is no `std::function` between.
  class task {
  public:
    task() = default;
    template <class Work>
    task(const Work &work) // NOLINT(google-explicit-constructor)
        : work_(&work),
          call_([](const void *own, std::size_t begin, std::size_t end) {
            (*static_cast<const Work *>(own))(begin, end);
          }) {}
    void operator()(std::size_t begin, std::size_t end) const {
      call_(work_, begin, end);
    }

  private:
    const void *work_ = nullptr;
    void (*call_)(const void *, std::size_t, std::size_t) = nullptr;
  };

  /// A multiple of any vector.
  static constexpr std::size_t vector_granule = 64;

  /// `fixed` gives each thread one piece, the same one every time, so that it
  /// finds its data in its own cache. `balanced` copes with uneven work.
  enum class schedule : std::uint8_t { fixed, balanced };

  /// `count` includes the thread that calls `run`.
  explicit thread_pool(unsigned count);
  ~thread_pool();

  /// Calls `work` on pieces that cover [0, count), and returns when all are
  /// done. All but the last are multiples of `granule`. `work` must not throw.
  /// Callers on several threads take turns.
  void run(std::size_t count, std::size_t granule, const task &work,
           schedule kind = schedule::balanced);

private:
  void serve(std::size_t number);
  void take_share(std::size_t number);
  void take_pieces();

  unsigned forks_at_start_;
  std::mutex turn_;
  // Apart, so that waiting on one does not slow down updates of another. A
  // round brings its description with it.
  alignas(64) std::atomic<std::uint32_t> round_{0};
  schedule schedule_ = schedule::balanced;
  bool is_stopping_ = false;
  task work_;
  std::size_t count_ = 0;
  std::size_t granule_ = 1;
  alignas(64) std::atomic<std::size_t> next_{0};
  alignas(64) std::atomic<std::uint32_t> busy_{0};
  alignas(64) std::vector<std::thread> workers_;
};

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_CPU_THREAD_POOL_H
