//===- devices.h - The back ends --------------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_CORE_DEVICES_H
#define GPU_REWRITE_RUNTIME_CORE_DEVICES_H

#include <memory>
#include <string>
#include <vector>

namespace gpurw {

class backend;
struct kernel;

std::unique_ptr<backend> make_cpu_backend();

/// The threads and the instruction set that the CPU device would use.
std::string describe_cpu() noexcept;

/// One for each GPU. Throws if there is no driver or no GPU.
std::vector<std::unique_ptr<backend>> make_cuda_backends();

/// The same back end, with the emulator as its driver.
std::unique_ptr<backend> make_emulated_backend();

/// It does nothing, on any GPU.
kernel get_empty_cuda_kernel();

struct cuda_status {
  bool is_usable;
  /// The first GPU's name, or why there is none.
  std::string description;
};

cuda_status probe_cuda() noexcept;

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_CORE_DEVICES_H
