//===- devices.h - The back ends --------------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_CORE_DEVICES_H
#define GPU_REWRITE_RUNTIME_CORE_DEVICES_H

#include <memory>
#include <string>

namespace gpurw {

class device;

std::unique_ptr<device> make_cpu_device();

/// The threads and the instruction set that the CPU device would use.
std::string describe_cpu() noexcept;

/// Throws if there is no driver or no GPU.
std::unique_ptr<device> make_cuda_device();

/// The same back end, with the emulator as its driver.
std::unique_ptr<device> make_emulated_device();

struct cuda_status {
  bool is_usable;
  /// The first GPU's name, or why there is none.
  std::string description;
};

cuda_status probe_cuda() noexcept;

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_CORE_DEVICES_H
