//===- messages.cpp - Names errors, and reports them ----------------------===//

#include "messages.h"

#include <atomic>
#include <cstdio>
#include <gpu-rewrite/device.h>

#include <cuda.h>
#include <driver_types.h>

namespace gpurw::emulator {

/// As gpu-rewrite exits on bad input, and `timeout` on a command that is late.
static constexpr int refused_status = 2;
static constexpr int timed_out_status = 124;

static std::atomic<int> exit_status = 0;

#define GPURW_ERROR(name)                                                      \
  if (code == (name))                                                          \
    return #name;

const char *runtime_error_name(int code) {
#include "runtime_errors.inc"
  return nullptr;
}

const char *driver_error_name(int code) {
#include "driver_errors.inc"
  return nullptr;
}

#undef GPURW_ERROR

const char *error_text(int code) {
  switch (code) {
  case cudaSuccess:
    return "no error";
  case cudaErrorInvalidValue:
    return "invalid argument";
  case cudaErrorMemoryAllocation:
    return "out of memory";
  case cudaErrorInitializationError:
    return "initialization error";
  case cudaErrorInvalidConfiguration:
    return "invalid configuration argument";
  case cudaErrorInvalidPitchValue:
    return "invalid pitch argument";
  case cudaErrorInvalidSymbol:
    return "invalid device symbol";
  case cudaErrorInvalidMemcpyDirection:
    return "invalid copy direction for memcpy";
  case cudaErrorMissingConfiguration:
    return "__global__ function call is not configured";
  case cudaErrorInvalidDeviceFunction:
    return "invalid device function";
  case cudaErrorInvalidDevice:
    return "invalid device ordinal";
  case cudaErrorInvalidKernelImage:
    return "device kernel image is invalid";
  case cudaErrorDeviceUninitialized:
    return "invalid device context";
  case cudaErrorUnsupportedLimit:
    return "limit is not supported on this architecture";
  case cudaErrorInvalidPtx:
    return "a PTX JIT compilation failed";
  case cudaErrorFileNotFound:
    return "file not found";
  case cudaErrorInvalidResourceHandle:
    return "invalid resource handle";
  case cudaErrorSymbolNotFound:
    return "named symbol not found";
  case cudaErrorIllegalAddress:
    return "an illegal memory access was encountered";
  case cudaErrorLaunchOutOfResources:
    return "too many resources requested for launch";
  case cudaErrorLaunchTimeout:
    return "the launch timed out and was terminated";
  case cudaErrorAssert:
    return "device-side assert triggered";
  case cudaErrorHostMemoryAlreadyRegistered:
    return "part or all of the requested memory range is already mapped";
  case cudaErrorHostMemoryNotRegistered:
    return "pointer does not correspond to a registered memory region";
  case cudaErrorIllegalInstruction:
    return "an illegal instruction was encountered";
  case cudaErrorMisalignedAddress:
    return "misaligned address";
  case cudaErrorInvalidAddressSpace:
    return "operation not supported on global/shared address space";
  case cudaErrorInvalidPc:
    return "invalid program counter";
  case cudaErrorLaunchFailure:
    return "unspecified launch failure";
  case cudaErrorCooperativeLaunchTooLarge:
    return "too many blocks in cooperative launch";
  case cudaErrorNotSupported:
    return "operation not supported";
  default:
    return nullptr;
  }
}

static status print(status code, std::string_view call,
                    std::string_view cause) {
  if (code == status::not_supported || code == status::invalid_ptx)
    exit_status = refused_status;
  else if (code == status::launch_timeout && exit_status == 0)
    exit_status = timed_out_status;
  if (cause.empty())
    return code;
  // The name of the error ends the first line.
  std::string text = "gpu-rewrite: emulator: error: " + std::string(call) +
                     (call.empty() ? "" : ": ") + std::string(cause) + "\n";
  text.insert(text.find('\n'), std::string(" [") +
                                   runtime_error_name(static_cast<int>(code)) +
                                   "]");
  std::fputs(text.c_str(), stderr);
  return code;
}

status report(const std::exception_ptr &problem, std::string_view call) {
  try {
    std::rethrow_exception(problem);
  } catch (const failure &known) {
    return print(known.code(), call, known.what());
  } catch (const error &setting) {
    // Every call fails in this way, and the first has said why.
    if (exit_status.exchange(refused_status) == 0)
      std::fprintf(stderr, "%s\n", setting.what());
    return status::not_initialized;
  } catch (const std::exception &other) {
    return print(status::out_of_memory, call,
                 std::string("the host has run out of memory or threads: ") +
                     other.what());
  }
}

int overriding_exit_status() { return exit_status; }

} // namespace gpurw::emulator
