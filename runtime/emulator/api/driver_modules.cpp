//===- driver_modules.cpp - The driver's modules and launches -------------===//

#include "driver.h"

#include <fstream>
#include <sstream>

using namespace gpurw::emulator;

/// The kernels that the program has been given.
static std::map<CUfunction, kernel *> &handed_out() {
  static auto *const all = new std::map<CUfunction, kernel *>;
  return *all;
}

static kernel &check_function(CUfunction handle) {
  const auto found = handed_out().find(handle);
  require(found != handed_out().end(), status::invalid_handle);
  return *found->second;
}

static void load(device &gpu, CUmodule *handle, const ptx::image &image) {
  require(handle != nullptr);
  *handle = reinterpret_cast<CUmodule>(gpu.load({image}).front());
}

/// `extra` is a list of keys and values.
static std::span<const std::byte> find_packed_arguments(void **extra) {
  const void *data = nullptr;
  size_t size = 0;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      data = extra[1];
    } else {
      require(extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE);
      size = result_at(static_cast<size_t *>(extra[1]));
    }
  }
  return {static_cast<const std::byte *>(data), data != nullptr ? size : 0};
}

extern "C" {

CUresult cuModuleLoadData(CUmodule *handle, const void *data) {
  return driver_call([&](device &gpu) {
    require(data != nullptr);
    load(gpu, handle, ptx::image(data));
  });
}

/// The options steer the compiler and ask for its log, which is empty.
CUresult cuModuleLoadDataEx(CUmodule *handle, const void *data, unsigned count,
                            CUjit_option *options, void **values) {
  for (unsigned i = 0; i < count; ++i)
    if ((options[i] == CU_JIT_INFO_LOG_BUFFER ||
         options[i] == CU_JIT_ERROR_LOG_BUFFER) &&
        values[i] != nullptr)
      *static_cast<char *>(values[i]) = '\0';
  return cuModuleLoadData(handle, data);
}

CUresult cuModuleLoadFatBinary(CUmodule *handle, const void *data) {
  return cuModuleLoadData(handle, data);
}

CUresult cuModuleLoad(CUmodule *handle, const char *path) {
  return driver_call([&](device &gpu) {
    require(path != nullptr);
    const std::ifstream file(path, std::ios::binary);
    require(file.is_open(), status::file_not_found);
    std::ostringstream contents;
    contents << file.rdbuf();
    load(gpu, handle,
         ptx::image(contents.view().data(), contents.view().size()));
  });
}

CUresult cuModuleUnload(CUmodule handle) {
  return driver_call([&](device &gpu) {
    const module &loaded = gpu.check(handle);
    std::erase_if(handed_out(), [&](const auto &entry) {
      return entry.second->owner == &loaded;
    });
    gpu.unload(loaded);
  });
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule handle,
                             const char *name) {
  return driver_call([&](device &gpu) {
    require(name != nullptr);
    kernel *code = gpu.check(handle).find_kernel(name);
    require(code != nullptr, status::not_found);
    result_at(function) = reinterpret_cast<CUfunction>(code);
    handed_out()[*function] = code;
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr *pointer, size_t *size, CUmodule handle,
                           const char *name) {
  return driver_call([&](device &gpu) {
    require(name != nullptr && (pointer != nullptr || size != nullptr));
    const region *place = gpu.check(handle).find_variable(name);
    require(place != nullptr, status::not_found);
    if (pointer != nullptr)
      *pointer = place->address;
    if (size != nullptr)
      *size = place->size;
  });
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which,
                            CUfunction function) {
  return driver_call([&](device &gpu) {
    result_at(value) = gpu.model().attribute(check_function(function), which);
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which,
                            int value) {
  return driver_call([&](device &gpu) {
    gpu.model().set_attribute(check_function(function), which, value);
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
                                                     CUfunction function,
                                                     int threads,
                                                     size_t shared) {
  return driver_call([&](device &gpu) {
    require(threads > 0);
    result_at(blocks) =
        gpu.model().occupancy(check_function(function), threads, shared);
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                        unsigned grid_z, unsigned x, unsigned y, unsigned z,
                        unsigned shared, CUstream stream, void **arguments,
                        void **extra) {
  return driver_call([&](device &gpu) {
    require(arguments == nullptr || extra == nullptr);
    gpu.run(check_function(function), {{grid_x, grid_y, grid_z},
                                       {x, y, z},
                                       shared,
                                       stream,
                                       arguments,
                                       find_packed_arguments(extra)});
  });
}

/// For the probe of `check` and `tune`. A name with `gpurw_` is not exported.
// NOLINTNEXTLINE(misc-use-internal-linkage,readability-identifier-naming)
void gpurwCountWork(std::uint64_t *counts) {
  const std::scoped_lock hold(device_lock());
  std::ranges::copy(device::get().work().list(), counts);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x,
                                   unsigned grid_y, unsigned grid_z, unsigned x,
                                   unsigned y, unsigned z, unsigned shared,
                                   CUstream stream, void **arguments) {
  return driver_call([&](device &gpu) {
    gpu.run(check_function(function), {{grid_x, grid_y, grid_z},
                                       {x, y, z},
                                       shared,
                                       stream,
                                       arguments,
                                       {},
                                       true});
  });
}
}
