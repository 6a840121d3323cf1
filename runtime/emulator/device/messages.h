//===- messages.h - Names errors, and reports them --------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_MESSAGES_H
#define GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_MESSAGES_H

#include "../failure.h"

#include <exception>
#include <string_view>

namespace gpurw::emulator {

// Each is null for a code that CUDA does not have.
const char *runtime_error_name(int code);
const char *driver_error_name(int code);
/// The text that CUDA has for an error that the emulator can give.
const char *error_text(int code);

/// Prints an exception's message, if it has one, and returns its code. `call`
/// is the function of CUDA's that fails, or empty for a kernel.
status report(const std::exception_ptr &problem, std::string_view call);

/// The status with which a program that would exit with 0 must exit instead,
/// because some of its work was refused or timed out. 0 if none was.
int overriding_exit_status();

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_MESSAGES_H
