//===- failure.h - What the emulator throws ---------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_FAILURE_H
#define GPU_REWRITE_RUNTIME_EMULATOR_FAILURE_H

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace gpurw::emulator {

/// CUDA's error codes. Its driver and its runtime agree on those that both use.
enum class status : std::uint16_t {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  invalid_configuration = 9,
  invalid_pitch = 12,
  invalid_symbol = 13,
  invalid_copy_direction = 21,
  missing_configuration = 52,
  invalid_device_function = 98,
  invalid_device = 101,
  invalid_image = 200,
  invalid_context = 201,
  unsupported_limit = 215,
  invalid_ptx = 218,
  file_not_found = 301,
  invalid_handle = 400,
  not_found = 500,
  illegal_address = 700,
  launch_out_of_resources = 701,
  launch_timeout = 702,
  assertion_failed = 710,
  host_memory_already_registered = 712,
  host_memory_not_registered = 713,
  illegal_instruction = 715,
  misaligned_address = 716,
  invalid_address_space = 717,
  invalid_program_counter = 718,
  launch_failure = 719,
  cooperative_launch_too_large = 720,
  not_supported = 801,
};

/// The message is printed, unless it is empty.
class failure : public std::runtime_error {
public:
  explicit failure(status code, const std::string &message = "")
      : std::runtime_error(message), code_(code) {}

  status code() const { return code_; }

private:
  status code_;
};

inline void require(bool holds, status code = status::invalid_value) {
  if (!holds)
    throw failure(code);
}

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_FAILURE_H
