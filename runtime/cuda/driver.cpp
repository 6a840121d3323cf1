//===- driver.cpp - CUDA's driver API, opened at run time -----------------===//

#include "driver.h"
#include "../core/devices.h"

#include <array>
#include <dlfcn.h>
#include <gpu-rewrite/device.h>

namespace gpurw {

static void *find_symbol(void *library, const char *symbol) {
  void *address = dlsym(library, symbol);
  // Drivers before CUDA 12.8 have this one under its first name only.
  if (address == nullptr && std::string_view(symbol) == "cuEventElapsedTime_v2")
    address = dlsym(library, "cuEventElapsedTime");
  if (address == nullptr)
    throw error(std::string("the NVIDIA driver lacks ") + symbol +
                "; update it");
  return address;
}

static void *open_nvidia_driver() {
  void *library = dlopen(nvidia_driver, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw error(
        "no NVIDIA driver is installed (libcuda.so.1 cannot be loaded)");
  return library;
}

void *open_emulator() {
  void *library = dlopen(emulator_library, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw error(
        std::string("gpurw: the emulator cannot be loaded (") + dlerror() +
        "); put gpu-rewrite's folder lib/gpu-rewrite on LD_LIBRARY_PATH");
  return library;
}

static cuda_driver load_driver(void *library) {
  cuda_driver driver;
#define GPURW_LOAD(name, symbol, parameters)                                   \
  driver.name =                                                                \
      reinterpret_cast<decltype(driver.name)>(find_symbol(library, #symbol));
  GPURW_CUDA_FUNCTIONS(GPURW_LOAD)
#undef GPURW_LOAD
  driver.check(driver.init(0), "start");
  return driver;
}

const cuda_driver &cuda_driver::get() {
  static const cuda_driver driver = load_driver(open_nvidia_driver());
  return driver;
}

const cuda_driver &cuda_driver::get_emulator() {
  static const cuda_driver driver = load_driver(open_emulator());
  return driver;
}

void cuda_driver::check(int result, const char *action) const {
  if (result == 0)
    return;
  const char *text = nullptr;
  get_error_string(result, &text);
  throw error(std::string("CUDA could not ") + action + ": " +
              (text != nullptr ? text : "unknown error") + " (error " +
              std::to_string(result) + ")");
}

std::string cuda_driver::get_name(int gpu) const {
  std::array<char, 256> name{};
  check(get_device_name(name.data(), name.size(), gpu), "name the GPU");
  return name.data();
}

cuda_status probe_cuda() noexcept {
  try {
    const cuda_driver &driver = cuda_driver::get();
    int gpu = 0;
    driver.check(driver.get_device(&gpu, 0), "find a GPU");
    return {true, driver.get_name(gpu)};
  } catch (const std::exception &problem) {
    return {false, problem.what()};
  }
}

} // namespace gpurw
