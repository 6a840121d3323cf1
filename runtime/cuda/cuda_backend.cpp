//===- cuda_backend.cpp - Runs kernels on an NVIDIA GPU -------------------===//

#include "../core/devices.h"
#include "context.h"

#include <algorithm>
#include <array>

namespace gpurw {
namespace {

// From cuda.h.
constexpr int result_out_of_memory = 2;
constexpr int result_not_ready = 600;
constexpr unsigned non_blocking_stream = 1;
constexpr unsigned portable_and_mapped = 3;

/// Kernels stride over the grid, so a longer range needs no more blocks.
constexpr std::size_t most_blocks = 0x7fffffff;

class cuda_event final : public backend_event {
public:
  explicit cuda_event(cuda_context &gpu) : gpu_(gpu) {
    gpu_.call("create an event", gpu_.driver.create_event, &handle_, 0U);
  }
  ~cuda_event() override { gpu_.try_call(gpu_.driver.destroy_event, handle_); }

  /// A failure counts as done, and is thrown by the wait.
  bool is_done() override {
    return gpu_.try_call(gpu_.driver.query_event, handle_) != result_not_ready;
  }
  void synchronize() override {
    gpu_.call("finish a kernel", gpu_.driver.synchronize_event, handle_);
  }
  double seconds_since(backend_event &start) override {
    float milliseconds = 0;
    gpu_.call("time an event", gpu_.driver.time_events, &milliseconds,
              get_handle(start), handle_);
    return milliseconds / 1000.0;
  }

  static void *get_handle(backend_event &event) {
    return static_cast<cuda_event &>(event).handle_;
  }

private:
  cuda_context &gpu_;
  void *handle_ = nullptr;
};

/// The default one is CUDA's own, so that other code's work on it is in order.
class cuda_stream final : public backend_stream {
public:
  cuda_stream(cuda_context &gpu, bool is_default)
      : gpu_(gpu), driver_(gpu.driver) {
    if (!is_default)
      gpu_.call("create a stream", driver_.create_stream, &handle_,
                non_blocking_stream);
  }

  bool is_immediate() const override { return false; }
  void *native_handle() override { return handle_; }

  void copy(void *to, const void *from, std::size_t bytes,
            copy_kind kind) override {
    if (kind == copy_kind::upload)
      gpu_.call("copy to the GPU", driver_.upload, to, from, bytes, handle_);
    else if (kind == copy_kind::download)
      gpu_.call("copy from the GPU", driver_.download, to, from, bytes,
                handle_);
    else
      gpu_.call("copy on the GPU", driver_.copy, to, from, bytes, handle_);
  }

  void launch(const launch_request &request) override {
    const cuda_context::function &code = gpu_.load(*request.code.image);
    std::size_t columns = request.columns;
    std::size_t rows = request.rows;
    std::size_t threads = columns;
    std::size_t blocks = rows;
    if (!request.code.has_groups) {
      // A small launch is spread over the multiprocessors.
      for (threads = code.block_size;
           threads > 64 && columns * rows < threads * gpu_.multiprocessors();)
        threads /= 2;
      blocks = std::min((((columns * rows) - 1) / threads) + 1, most_blocks);
    }
    void *fault = get_fault();
    std::array<void *, 4> parameters{const_cast<void *>(request.closure),
                                     &columns, &rows,
                                     static_cast<void *>(&fault)};
    gpu_.call("launch a kernel", driver_.launch, code.handle,
              static_cast<unsigned>(blocks), 1U, 1U,
              static_cast<unsigned>(threads), 1U, 1U,
              static_cast<unsigned>(request.shared_bytes), handle_,
              parameters.data(), nullptr);
  }

  void record(backend_event &event) override {
    gpu_.call("record an event", driver_.record_event,
              cuda_event::get_handle(event), handle_);
  }
  void wait(backend_event &event) override {
    gpu_.call("wait for an event", driver_.await_event, handle_,
              cuda_event::get_handle(event), 0U);
  }
  void synchronize() override {
    gpu_.call("finish a kernel", driver_.synchronize_stream, handle_);
  }

  void check() override {
    const char *text = fault_ != nullptr ? fault_.load()->load() : nullptr;
    if (text == nullptr)
      return;
    // The kernel's other threads may yet fault too.
    synchronize();
    text = fault_.load()->exchange(nullptr);
    std::string message;
    for (char next = 0;; message += next) {
      copy(&next, text++, 1, copy_kind::download);
      synchronize();
      if (next == 0)
        throw error(message);
    }
  }

private:
  /// A thread that faults writes its message's device address here, and exits.
  /// A trap would take the context, and all arrays, with it.
  using fault_slot = std::atomic<const char *>;

  fault_slot *get_fault() {
    std::call_once(has_fault_, [&] {
      void *memory = nullptr;
      gpu_.call("allocate pinned memory", driver_.allocate_pinned, &memory,
                sizeof(fault_slot), portable_and_mapped);
      fault_ = new (memory) fault_slot(nullptr);
    });
    return fault_;
  }

  cuda_context &gpu_;
  const cuda_driver &driver_;
  void *handle_ = nullptr;
  std::once_flag has_fault_;
  std::atomic<fault_slot *> fault_ = nullptr;
};

class cuda_backend final : public backend {
public:
  cuda_backend(const char *name, const cuda_driver &driver, int index)
      : name_(name), index_(index), gpu_(driver, index) {}

  device_info describe() override {
    return {name_, index_, gpu_.name(), false, 256, 1 << 18};
  }

  void *allocate(std::size_t bytes, memory_kind kind) override {
    void *memory = nullptr;
    const int result = kind == memory_kind::device
                           ? gpu_.try_call(gpu_.driver.allocate, &memory, bytes)
                           : gpu_.try_call(gpu_.driver.allocate_pinned, &memory,
                                           bytes, portable_and_mapped);
    if (result == result_out_of_memory)
      return nullptr;
    gpu_.driver.check(result, "allocate an array");
    return memory;
  }
  /// An error here is sticky, or comes from a process that is exiting.
  void release(void *memory, memory_kind kind) noexcept override {
    gpu_.try_call(kind == memory_kind::device ? gpu_.driver.release
                                              : gpu_.driver.release_pinned,
                  memory);
  }

  bool can_run(const kernel &code) const override {
    return code.image != nullptr;
  }
  std::size_t choose_group_size(const kernel &code, std::size_t shared_bytes,
                                std::size_t shared_bytes_per_item) override {
    const cuda_context::function &loaded = gpu_.load(*code.image);
    if (shared_bytes + shared_bytes_per_item == 0)
      return loaded.block_size;
    return gpu_.choose_block_size(loaded.handle, shared_bytes,
                                  shared_bytes_per_item);
  }

  std::unique_ptr<backend_stream> make_stream(bool is_default) override {
    return std::make_unique<cuda_stream>(gpu_, is_default);
  }
  std::unique_ptr<backend_event> make_event() override {
    return std::make_unique<cuda_event>(gpu_);
  }

private:
  const char *name_;
  int index_;
  cuda_context gpu_;
};

} // namespace

std::vector<std::unique_ptr<backend>> make_cuda_backends() {
  const cuda_driver &driver = cuda_driver::get();
  int count = 0;
  driver.check(driver.count_devices(&count), "count the GPUs");
  std::vector<std::unique_ptr<backend>> all;
  // With no GPU, the first one throws.
  for (int index = 0; index < std::max(count, 1); ++index)
    all.push_back(std::make_unique<cuda_backend>("cuda", driver, index));
  return all;
}

std::unique_ptr<backend> make_emulated_backend() {
  return std::make_unique<cuda_backend>("emulator", cuda_driver::get_emulator(),
                                        0);
}

kernel get_empty_cuda_kernel() {
  static constexpr kernel_image image{
      {},
      ".version 7.0\n.target sm_50\n.address_size 64\n"
      ".visible .entry gpurw_empty(.param .b8 closure[8], .param .u64 "
      "columns,\n"
      "  .param .u64 rows, .param .u64 fault) { ret; }\n",
      "gpurw_empty",
      false};
  return {nullptr, &image, 8, false, nullptr};
}

} // namespace gpurw
