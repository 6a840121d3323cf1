//===- select_device.cpp - Chooses where a program runs -------------------===//

#include "devices.h"

#include <cstdlib>
#include <gpu-rewrite/device.h>
#include <string_view>

/// Defined by each object that has kernels and was built without a toolkit.
extern "C" __attribute__((weak)) const char gpurw_lacks_cuda_code;

namespace gpurw {

static std::unique_ptr<device> make_requested_device() {
  const char *setting = std::getenv("GPU_REWRITE_DEVICE");
  const std::string_view choice =
      setting != nullptr && *setting != '\0' ? setting : "auto";
  if (choice == "cuda" ||
      (choice == "auto" && &gpurw_lacks_cuda_code == nullptr &&
       probe_cuda().is_usable))
    return make_cuda_device();
  if (choice == "cpu" || choice == "auto")
    return make_cpu_device();
  throw error("gpurw: GPU_REWRITE_DEVICE is '" + std::string(choice) +
              "'; it takes auto, cuda or cpu");
}

device &select_device() {
  // Never destroyed, so that arrays with static storage may outlive `main`.
  static device *const chosen = make_requested_device().release();
  return *chosen;
}

} // namespace gpurw
