//===- entry.cpp - What every call of CUDA's goes through -----------------===//

#include "entry.h"

#include <cstdlib>
#include <dlfcn.h>
#include <pthread.h>

namespace gpurw::emulator {

std::mutex &device_lock() {
  static std::mutex lock;
  return lock;
}

static void flush_output() {
  if (const std::unique_lock hold(device_lock(), std::try_to_lock);
      hold && device::exists())
    device::get().synchronize();
}

/// Programs often ignore what CUDA returns. One whose work was left undone for
/// a reason that a GPU would not have had must not pass for a success.
static void finish(int status, void *) {
  flush_output();
  if (status != 0 || overriding_exit_status() == 0)
    return;
  std::fprintf(stderr,
               "gpu-rewrite: emulator: the exit status is %d and not 0, "
               "because of the error above\n",
               overriding_exit_status());
  // glibc lets a handler do this, and still runs the others.
  std::exit(overriding_exit_status());
}

[[gnu::constructor]] static void watch_exit() {
  on_exit(finish, nullptr);
  // Or the child would print what kernels have printed a second time.
  pthread_atfork(flush_output, nullptr, nullptr);
}

static std::string explain_refusal(std::string_view name) {
  if (name == "cuGetExportTable")
    return "the emulator cannot stand behind NVIDIA's own libraries, such as "
           "cuBLAS or the static runtime; give nvcc -cudart shared "
           "-no-compress";
  const auto mentions = [&](std::string_view part) {
    return name.find(part) != std::string_view::npos;
  };
  std::string refusal = "the emulator does not support this function";
  if (mentions("Graph") || mentions("Capture"))
    return refusal + ", or graphs at all";
  if (mentions("Tex") || mentions("Surf") || mentions("Array"))
    return refusal + ", or textures and surfaces at all";
  return refusal;
}

status refuse_call(const char *name) {
  return enter(name, needs::nothing, [&](device &) {
    static auto *const named = new std::set<std::string_view>;
    throw failure(status::not_supported,
                  named->insert(name).second ? explain_refusal(name) : "");
  });
}

void *find_driver_function(const char *name, unsigned version) {
  static void *const self = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void *>(&finish), &library);
    return dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  }();
  require(name != nullptr);
  // Of those that the emulator has, these have changed their parameters lately.
  const std::string_view wanted = name;
  if (((wanted == "cuCtxSynchronize" || wanted == "cuCtxGetDevice") &&
       version < 13000) ||
      (wanted == "cuCtxCreate" && version < 12050))
    return dlsym(self, name);
  for (const char *suffix : {"_v4", "_v3", "_v2", ""})
    if (void *found = dlsym(self, (name + std::string(suffix)).c_str()))
      return found;
  return nullptr;
}

} // namespace gpurw::emulator
