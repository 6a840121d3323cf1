//===- driver_contexts.cpp - The driver's devices and contexts ------------===//
//
// Every context is a handle on the same memory.
//
//===----------------------------------------------------------------------===//

#include "driver.h"

#include <cstring>

namespace gpurw::emulator {
namespace {

struct contexts {
  static contexts &get() {
    static auto *const only = new contexts;
    return *only;
  }

  void check(CUcontext handle) const {
    require(handle == primary || created.contains(handle),
            status::invalid_context);
  }

  bool is_started = false;
  CUcontext primary = reinterpret_cast<CUcontext>(this);
  unsigned primary_users = 0;
  std::set<CUcontext> created;
  std::uint64_t last_handle = 0x1000;
};

std::vector<CUcontext> &current_contexts() {
  // Never destroyed, since a static object's destructor may still use CUDA.
  static thread_local auto *const stack = new std::vector<CUcontext>;
  return *stack;
}

} // namespace

void start_driver_for_runtime() {
  contexts::get().is_started = true;
  if (current_contexts().empty())
    current_contexts().push_back(contexts::get().primary);
}

void check_driver(needs need) {
  require(contexts::get().is_started, status::not_initialized);
  require(need == needs::nothing || !current_contexts().empty(),
          status::invalid_context);
}

} // namespace gpurw::emulator

using namespace gpurw::emulator;

/// For calls about a device, which need no context.
template <class Body>
static CUresult device_call(CUdevice ordinal, Body body,
                            const char *name = __builtin_FUNCTION()) {
  return driver_call(
      [&](device &gpu) {
        check_ordinal(ordinal);
        body(gpu);
      },
      needs::nothing, name);
}

/// A null context stands for the current one.
template <class Call> static CUresult in_context(CUcontext context, Call call) {
  if (context == nullptr)
    return call();
  if (const CUresult pushed = cuCtxPushCurrent(context); pushed != CUDA_SUCCESS)
    return pushed;
  const CUresult result = call();
  cuCtxPopCurrent(nullptr);
  return result;
}

static CUresult give_text(const char **place, const char *text) {
  if (place != nullptr)
    *place = text;
  return place != nullptr && text != nullptr ? CUDA_SUCCESS
                                             : CUDA_ERROR_INVALID_VALUE;
}

extern "C" {

CUresult cuInit(unsigned flags) {
  return static_cast<CUresult>(enter("cuInit", needs::nothing, [&](device &) {
    require(flags == 0);
    contexts::get().is_started = true;
  }));
}

CUresult cuDriverGetVersion(int *version) {
  if (version == nullptr)
    return CUDA_ERROR_INVALID_VALUE;
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult code, const char **name) {
  return give_text(name, driver_error_name(code));
}

CUresult cuGetErrorString(CUresult code, const char **text) {
  const char *name = driver_error_name(code);
  return give_text(text, name != nullptr && error_text(code) != nullptr
                             ? error_text(code)
                             : name);
}

CUresult cuGetProcAddress(const char *name, void **function, int version,
                          cuuint64_t, CUdriverProcAddressQueryResult *outcome) {
  return static_cast<CUresult>(
      enter("cuGetProcAddress", needs::nothing, [&](device &) {
        result_at(function) = find_driver_function(name, version);
        if (outcome != nullptr)
          *outcome = *function != nullptr
                         ? CU_GET_PROC_ADDRESS_SUCCESS
                         : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
      }));
}

CUresult cuDeviceGetCount(int *count) {
  return device_call(0, [&](device &) { result_at(count) = 1; });
}

CUresult cuDeviceGet(CUdevice *handle, int ordinal) {
  return device_call(ordinal, [&](device &) { result_at(handle) = 0; });
}

CUresult cuDeviceGetName(char *name, int size, CUdevice ordinal) {
  return device_call(ordinal, [&](device &) {
    require(size > 0);
    std::snprintf(&result_at(name), size, "%s", card::name);
  });
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice ordinal) {
  return device_call(ordinal, [&](device &gpu) {
    result_at(bytes) = gpu.global().capacity();
  });
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which,
                              CUdevice ordinal) {
  return device_call(ordinal, [&](device &gpu) {
    result_at(value) = gpu.model().attribute(which);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice ordinal) {
  return device_call(ordinal, [&](device &) {
    result_at(context) = contexts::get().primary;
    ++contexts::get().primary_users;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice ordinal) {
  return device_call(ordinal, [](device &gpu) {
    require(contexts::get().primary_users > 0, status::invalid_context);
    --contexts::get().primary_users;
    gpu.synchronize();
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice ordinal) {
  return device_call(ordinal, [](device &gpu) { gpu.reset(); });
}

CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *, unsigned,
                     CUdevice ordinal) {
  return device_call(ordinal, [&](device &) {
    contexts &all = contexts::get();
    result_at(context) = std::bit_cast<CUcontext>(all.last_handle += 16);
    all.created.insert(*context);
    current_contexts().push_back(*context);
  });
}

CUresult cuCtxDestroy(CUcontext context) {
  return device_call(0, [&](device &gpu) {
    require(contexts::get().created.erase(context) == 1,
            status::invalid_context);
    std::erase(current_contexts(), context);
    gpu.synchronize();
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return device_call(0, [&](device &) {
    contexts::get().check(context);
    current_contexts().push_back(context);
  });
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  return device_call(0, [&](device &) {
    check_driver(needs::context);
    if (context != nullptr)
      *context = current_contexts().back();
    current_contexts().pop_back();
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return device_call(0, [&](device &) {
    std::vector<CUcontext> &stack = current_contexts();
    if (context != nullptr)
      contexts::get().check(context);
    if (!stack.empty())
      stack.pop_back();
    if (context != nullptr)
      stack.push_back(context);
  });
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  return device_call(0, [&](device &) {
    result_at(context) =
        current_contexts().empty() ? nullptr : current_contexts().back();
  });
}

CUresult cuCtxGetDevice(CUdevice *ordinal) {
  return driver_call([&](device &) { result_at(ordinal) = 0; });
}

CUresult cuCtxSynchronize() {
  return driver_call([](device &gpu) { gpu.synchronize(); });
}

CUresult cuCtxGetDevice_v2(CUdevice *ordinal, CUcontext context) {
  return in_context(context, [&] { return cuCtxGetDevice(ordinal); });
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
  return in_context(context, cuCtxSynchronize);
}

CUresult cuCtxGetLimit(size_t *value, CUlimit which) {
  return driver_call([&](device &gpu) { result_at(value) = gpu.limit(which); });
}

CUresult cuCtxSetLimit(CUlimit which, size_t value) {
  return driver_call([&](device &gpu) { gpu.set_limit(which, value); });
}
}
