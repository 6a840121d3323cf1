//===- select_device.cpp - Chooses where a program runs -------------------===//

#include "devices.h"
#include "settings.h"

/// Defined by each object that has kernels and was built without a toolkit.
extern "C" __attribute__((weak)) const char gpurw_lacks_cuda_code;

namespace gpurw {

static std::unique_ptr<device> make_requested_device() {
  const device_choice choice = read_device_choice();
  if (choice == device_choice::emulator)
    return make_emulated_device();
  if (choice == device_choice::cuda ||
      (choice == device_choice::automatic &&
       &gpurw_lacks_cuda_code == nullptr && probe_cuda().is_usable))
    return make_cuda_device();
  return make_cpu_device();
}

device &select_device() {
  // Never destroyed, so that arrays with static storage may outlive `main`.
  static device *const chosen = make_requested_device().release();
  return *chosen;
}

} // namespace gpurw
