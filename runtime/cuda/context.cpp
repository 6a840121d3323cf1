//===- context.cpp - One GPU, and the kernels loaded on it ----------------===//

#include "context.h"

namespace gpurw {

// From cuda.h.
static constexpr int multiprocessor_count = 16;
static constexpr int max_threads_per_block = 0;

cuda_context::cuda_context(const cuda_driver &loaded, int index)
    : driver(loaded) {
  driver.check(driver.get_device(&gpu_, index), "find a GPU");
  driver.check(
      driver.get_attribute(&multiprocessors_, multiprocessor_count, gpu_),
      "describe the GPU");
}

int cuda_context::push() {
  // Threads that race here are given the same context.
  void *context = context_;
  if (context == nullptr) {
    if (const int result = driver.retain_context(&context, gpu_); result != 0)
      return result;
    context_ = context;
  }
  return driver.push_context(context);
}

const cuda_context::function &cuda_context::load(const kernel_image &image) {
  const std::scoped_lock lock(loading_);
  if (const auto known = functions_.find(&image); known != functions_.end())
    return known->second;
  if (image.cuda_module == nullptr)
    throw error("gpurw: this kernel has no GPU code; build it with gpu-rewrite "
                "and a CUDA toolkit, or set GPU_REWRITE_DEVICE=cpu");
  void *&module = modules_[image.cuda_module];
  if (module == nullptr)
    call("load the program's GPU code (is this card's architecture, or an "
         "older one, in --arch?)",
         driver.load_module, &module, image.cuda_module);
  void *handle = nullptr;
  call("find a kernel", driver.get_function, &handle, module, image.cuda_name);
  const function loaded{handle, choose_block_size(handle, 0, 0)};
  return functions_[&image] = loaded;
}

std::size_t
cuda_context::choose_block_size(void *kernel, std::size_t shared_bytes,
                                std::size_t shared_bytes_per_thread) {
  int largest = 0;
  call("describe a kernel", driver.get_function_attribute, &largest,
       max_threads_per_block, kernel);
  int best = 1;
  int most_resident = 0;
  // Of equals, the earlier one wins.
  for (const int size : {256, 128, 512, 64, 1024, 32, 16, 8, 4, 2}) {
    const std::size_t bytes = shared_bytes + (size * shared_bytes_per_thread);
    if (size > largest || bytes > max_shared_bytes ||
        (size < 32 && most_resident > 0))
      continue;
    int blocks = 0;
    call("compute a kernel's occupancy", driver.count_resident_blocks, &blocks,
         kernel, size, bytes);
    if (blocks * size > most_resident) {
      best = size;
      most_resident = blocks * size;
    }
  }
  return best;
}

} // namespace gpurw
