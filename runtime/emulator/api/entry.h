//===- entry.h - What every call of CUDA's goes through ---------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_API_ENTRY_H
#define GPU_REWRITE_RUNTIME_EMULATOR_API_ENTRY_H

#include "../device/device.h"
#include "../device/messages.h"

namespace gpurw::emulator {

enum class needs : std::uint8_t {
  /// The call works even after a kernel's fault.
  nothing,
  context,
};

std::mutex &device_lock();

/// Runs `body` on the device, alone, and turns what it throws into a status.
template <class Body>
status enter(const char *name, needs need, Body body) noexcept {
  const std::scoped_lock hold(device_lock());
  try {
    device &gpu = device::get();
    if (need == needs::context && gpu.fault() != status::success)
      return gpu.fault();
    body(gpu);
    return status::success;
  } catch (...) {
    return report(std::current_exception(), name);
  }
}

/// Where a call's result goes. Throws if that is nowhere.
template <class T> T &result_at(T *place) {
  require(place != nullptr);
  return *place;
}

/// There is one device.
inline void check_ordinal(int ordinal) {
  require(ordinal == 0, status::invalid_device);
}

/// Names a function that the emulator lacks, the first time that it is called.
status refuse_call(const char *name);

/// The driver's function of this name as of a version of CUDA, or null.
void *find_driver_function(const char *name, unsigned version);

/// Starts the driver and makes the primary context current, as the runtime
/// does.
void start_driver_for_runtime();

/// Sets the runtime's last error, unless all went well, and passes it on.
int remember(status result);

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_API_ENTRY_H
