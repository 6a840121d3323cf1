//===- fiber.h - A function that can be left and resumed --------*- C++ -*-===//
//
// A sanitizer loses track of a stack that is switched, so there, and where the
// C library cannot switch one, a fiber is a thread that takes turns with its
// caller.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_FIBER_H
#define GPU_REWRITE_RUNTIME_ARRAY_FIBER_H

#include <cstdlib>
#include <memory>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||           \
    !defined(__GLIBC__)
#define GPURW_FIBERS_ARE_THREADS
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define GPURW_FIBERS_ARE_THREADS
#endif
#endif

#ifdef GPURW_FIBERS_ARE_THREADS
#include <condition_variable>
#include <mutex>
#include <thread>
#else
#include <ucontext.h>
#endif

namespace gpurw::detail {

/// `resume` runs `work` until that calls `suspend`. `work` never returns.
class fiber {
public:
  virtual ~fiber() = default;
  virtual void resume() = 0;
  virtual void suspend() = 0;

  /// The fiber that the caller runs in, or null.
  static fiber *&current() {
    thread_local fiber *running = nullptr;
    return running;
  }

  using task = void (*)(void *argument);
};

#ifdef GPURW_FIBERS_ARE_THREADS

class thread_fiber final : public fiber {
public:
  thread_fiber(task work, void *argument)
      : thread_([this, work, argument] {
          current() = this;
          try {
            await_turn();
            work(argument);
          } catch (const ended &) {
            current() = nullptr;
          }
        }) {}
  ~thread_fiber() override {
    is_ending_ = true;
    pass(true);
    thread_.join();
  }

  void resume() override {
    pass(true);
    await(false);
  }
  void suspend() override {
    pass(false);
    await_turn();
  }

private:
  struct ended {};

  void pass(bool inside) {
    const std::lock_guard<std::mutex> guard(mutex_);
    is_inside_ = inside;
    changed_.notify_one();
  }
  void await(bool inside) {
    std::unique_lock<std::mutex> guard(mutex_);
    changed_.wait(guard, [&] { return is_inside_ == inside; });
  }
  void await_turn() {
    await(true);
    if (is_ending_)
      throw ended();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_inside_ = false;
  bool is_ending_ = false;
  std::thread thread_;
};

using best_fiber = thread_fiber;

#else

class context_fiber final : public fiber {
public:
  context_fiber(task work, void *argument) : work_(work), argument_(argument) {
    getcontext(&inside_);
    inside_.uc_stack.ss_sp = stack_.get();
    inside_.uc_stack.ss_size = stack_size;
    inside_.uc_link = nullptr;
    makecontext(&inside_, start, 0);
  }

  void resume() override {
    current() = this;
    swapcontext(&outside_, &inside_);
    current() = nullptr;
  }
  void suspend() override { swapcontext(&inside_, &outside_); }

private:
  /// As much as a GPU allows a thread. Only the part in use is ever touched.
  static constexpr std::size_t stack_size = 576 << 10;

  static void start() {
    auto *self = static_cast<context_fiber *>(current());
    self->work_(self->argument_);
  }

  task work_;
  void *argument_;
  std::unique_ptr<char[]> stack_{new char[stack_size]};
  ucontext_t inside_{};
  ucontext_t outside_{};
};

using best_fiber = context_fiber;

#endif

} // namespace gpurw::detail

#endif // GPU_REWRITE_RUNTIME_ARRAY_FIBER_H
