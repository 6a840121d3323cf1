//===- cuda.cpp - Watches the launches of CUDA's runtime ------------------===//
//
// The probe asks the driver, which shares the runtime's context and leaves its
// last error alone.
//
//===----------------------------------------------------------------------===//

#include "probe.h"
#include "settings.h"
#include <map>
#include <memory>
#include <mutex>

namespace gpurw::probe {
namespace {

constexpr int result_not_supported = 801;

template <class... Arguments>
int call(const char *name, Arguments... arguments) {
  static void *const driver = open_loaded_emulator() != nullptr
                                  ? open_loaded_emulator()
                                  : dlopen("libcuda.so.1", RTLD_NOW);
  void *function = driver != nullptr ? dlsym(driver, name) : nullptr;
  return function != nullptr
             ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...)
             : result_not_supported;
}

class cuda_launch final : public memory {
public:
  cuda_launch(const char *description, void *const *arguments, void *stream)
      : stream_(stream) {
    // The runtime gives a thread this context only within its first call.
    if (void *context = nullptr;
        call("cuInit", 0U) == 0 && call("cuCtxGetCurrent", &context) == 0 &&
        context == nullptr &&
        call("cuDevicePrimaryCtxRetain", &context, 0) == 0)
      call("cuCtxSetCurrent", context);
    call("cuCtxSynchronize");
    call("cuEventCreate", &start_, 0U);
    call("cuEventCreate", &stop_, 0U);
    recorded_ = gpurw_probe_begin(description, arguments, *this);
    call("cuEventRecord", start_, stream_);
  }

  ~cuda_launch() override {
    call("cuEventRecord", stop_, stream_);
    call("cuCtxSynchronize");
    float milliseconds = 0;
    // Drivers before CUDA 12.8 have only the second.
    if (call("cuEventElapsedTime_v2", &milliseconds, start_, stop_) ==
        result_not_supported)
      call("cuEventElapsedTime", &milliseconds, start_, stop_);
    call("cuEventDestroy_v2", start_);
    call("cuEventDestroy_v2", stop_);
    gpurw_probe_end(recorded_, milliseconds / 1000.0);
  }

  extent find(const void *pointer) override {
    const char *base = nullptr;
    std::size_t size = 0;
    return call("cuMemGetAddressRange_v2", &base, &size, pointer) == 0
               ? extent{base, base + size}
               : extent{};
  }

  bool read(void *to, const void *from, std::size_t bytes) override {
    return call("cuMemcpy", to, from, bytes) == 0;
  }

private:
  void *stream_;
  void *start_ = nullptr;
  void *stop_ = nullptr;
  void *recorded_ = nullptr;
};

struct registry {
  static registry &get() {
    static auto *const only = new registry;
    return *only;
  }

  std::mutex mutex;
  std::map<const void *, const char *> descriptions;
};

const char *describe(const void *handle) {
  registry &all = registry::get();
  const std::scoped_lock hold(all.mutex);
  const auto found = all.descriptions.find(handle);
  return found != all.descriptions.end() ? found->second : nullptr;
}

/// A launch that goes into a graph runs later, and out of sight.
bool is_captured(void *stream) {
  int status = 0;
  return open_loaded_emulator() == nullptr &&
         call("cuStreamIsCapturing", stream, &status) == 0 && status != 0;
}

} // namespace
} // namespace gpurw::probe

using namespace gpurw::probe;

void gpurw_probe_kernel(const void *handle, const char *description) {
  registry &all = registry::get();
  const std::scoped_lock hold(all.mutex);
  all.descriptions[handle] = description;
}

void *gpurw_probe_begin_cuda(const void *handle, void *const *arguments,
                             void *stream) {
  const char *description = describe(handle);
  return description == nullptr || is_captured(stream)
             ? nullptr
             : new cuda_launch(description, arguments, stream);
}

void gpurw_probe_end_cuda(void *launch) {
  delete static_cast<cuda_launch *>(launch);
}
