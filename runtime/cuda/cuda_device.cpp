//===- cuda_device.cpp - Runs kernels on an NVIDIA GPU --------------------===//

#include "../core/devices.h"
#include "driver.h"

#include <algorithm>
#include <array>
#include <gpu-rewrite/device.h>
#include <map>
#include <mutex>

namespace gpurw {
namespace {

/// The compiler bounds each kernel's registers so that a block of this size
/// fits.
constexpr std::size_t block_size = 256;
/// Kernels stride over the grid, so a longer range needs no more blocks.
constexpr std::size_t most_blocks = 0x7fffffff;

class cuda_device final : public device {
public:
  cuda_device(const char *name, const cuda_driver &driver)
      : name_(name), driver_(driver) {
    int gpu = 0;
    driver_.check(driver_.get_device(&gpu, 0), "find a GPU");
    driver_.check(driver_.retain_context(&context_, gpu), "open the GPU");
  }

  const char *name() const override { return name_; }
  bool uses_host_memory() const override { return false; }

  void *allocate(std::size_t bytes) override {
    void *memory = nullptr;
    call("allocate an array", driver_.allocate, &memory, bytes);
    return memory;
  }
  /// An error here is sticky, or comes from a process that is exiting.
  void release(void *memory) noexcept override {
    try_call(driver_.release, memory);
  }

  void upload(void *to, const void *from, std::size_t bytes) override {
    call("copy to the GPU", driver_.upload, to, from, bytes);
  }
  void download(void *to, const void *from, std::size_t bytes) override {
    call("copy from the GPU", driver_.download, to, from, bytes);
  }
  void copy(void *to, const void *from, std::size_t bytes) override {
    call("copy on the GPU", driver_.copy, to, from, bytes);
  }

  void launch(const kernel &code, const void *closure,
              std::size_t count) override {
    if (code.image == nullptr || code.image->cuda_module == nullptr)
      throw error("gpurw: this kernel has no GPU code; build it with "
                  "gpu-rewrite and a CUDA "
                  "toolkit, or set GPU_REWRITE_DEVICE=cpu");
    const auto blocks = static_cast<unsigned>(
        std::min(((count - 1) / block_size) + 1, most_blocks));
    std::array<void *, 2> parameters{const_cast<void *>(closure), &count};
    call("launch a kernel", driver_.launch, get_function(*code.image), blocks,
         1U, 1U, unsigned{block_size}, 1U, 1U, 0U, nullptr, parameters.data(),
         nullptr);
  }

  void synchronize() override { call("finish a kernel", driver_.synchronize); }

private:
  /// The context is pushed and popped, since the caller may use CUDA too.
  template <class Function, class... Arguments>
  int try_call(Function function, Arguments... arguments) const {
    if (const int result = driver_.push_context(context_); result != 0)
      return result;
    const int result = function(arguments...);
    void *popped = nullptr;
    driver_.pop_context(&popped);
    return result;
  }

  template <class Function, class... Arguments>
  void call(const char *action, Function function,
            Arguments... arguments) const {
    driver_.check(try_call(function, arguments...), action);
  }

  void *get_function(const kernel_image &image) {
    const std::scoped_lock lock(loading_);
    void *&module = modules_[image.cuda_module];
    if (module == nullptr)
      call("load the program's GPU code (is this card's architecture, or an "
           "older one, in --arch?)",
           driver_.load_module, &module, image.cuda_module);
    void *&function = functions_[&image];
    if (function == nullptr)
      call("find a kernel", driver_.get_function, &function, module,
           image.cuda_name);
    return function;
  }

  const char *name_;
  const cuda_driver &driver_;
  void *context_ = nullptr;
  std::mutex loading_;
  std::map<const void *, void *> modules_;
  std::map<const kernel_image *, void *> functions_;
};

} // namespace

std::unique_ptr<device> make_cuda_device() {
  return std::make_unique<cuda_device>("cuda", cuda_driver::get());
}

std::unique_ptr<device> make_emulated_device() {
  return std::make_unique<cuda_device>("emulator", cuda_driver::get_emulator());
}

} // namespace gpurw
