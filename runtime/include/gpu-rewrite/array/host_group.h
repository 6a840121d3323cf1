//===- host_group.h - Barriers in a plain build -----------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_HOST_GROUP_H
#define GPU_REWRITE_RUNTIME_ARRAY_HOST_GROUP_H

#include <exception>
#include <gpu-rewrite/array/fiber.h>
#include <gpu-rewrite/array/host.h>
#include <utility>
#include <vector>

namespace gpurw::detail {

/// Runs the items of a group in turn, each up to its next barrier. An item that
/// waits keeps its fiber, and the next one gets another.
class host_group {
public:
  using item_function = void (*)(const void *closure, std::size_t column,
                                 std::size_t row);

  static void run(item_function item, const void *closure, std::size_t columns,
                  std::size_t row) {
    auto &group = per_thread<host_group>();
    group.work_ = {item, closure, 0, columns, row, host_group_memory()};
    group.run_items();
  }

  static void barrier() { fiber::current()->suspend(); }

  static void *memory() {
    return fiber::current() != nullptr ? running()->work_.memory
                                       : host_group_memory();
  }

private:
  struct worker {
    host_group *group;
    bool is_busy;
    std::unique_ptr<fiber> context;
  };

  static host_group *&running() {
    thread_local host_group *group = nullptr;
    return group;
  }

  static void serve(void *argument) {
    worker &self = *static_cast<worker *>(argument);
    running() = self.group;
    auto &work = self.group->work_;
    for (;; self.context->suspend()) {
      self.is_busy = true;
      while (work.next < work.columns) {
        try {
          work.item(work.closure, work.next++, work.row);
        } catch (...) {
          self.group->failure_ = std::current_exception();
        }
      }
      self.is_busy = false;
    }
  }

  void run_items() {
    std::size_t used = 0;
    for (; work_.next < work_.columns; ++used) {
      if (used == workers_.size())
        add_worker();
      workers_[used]->context->resume();
    }
    for (bool is_waiting = true; std::exchange(is_waiting, false);) {
      for (std::size_t index = 0; index < used; ++index) {
        if (workers_[index]->is_busy) {
          workers_[index]->context->resume();
          is_waiting = true;
        }
      }
    }
    if (failure_)
      std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void add_worker() {
    auto added = std::make_unique<worker>(worker{this, false, nullptr});
    added->context = std::make_unique<best_fiber>(serve, added.get());
    workers_.push_back(std::move(added));
  }

  struct {
    item_function item;
    const void *closure;
    std::size_t next;
    std::size_t columns;
    std::size_t row;
    void *memory;
  } work_{};
  std::exception_ptr failure_;
  std::vector<std::unique_ptr<worker>> workers_;
};

} // namespace gpurw::detail

#endif // GPU_REWRITE_RUNTIME_ARRAY_HOST_GROUP_H
