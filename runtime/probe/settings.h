//===- settings.h - What the probe is told ----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_PROBE_SETTINGS_H
#define GPU_REWRITE_RUNTIME_PROBE_SETTINGS_H

#include <cstdlib>
#include <dlfcn.h>
#include <string>

namespace gpurw::probe {

inline std::string read_setting(const char *name) {
  const char *value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// A real path. Empty outside a trial.
inline const std::string &get_run_folder() {
  static const auto *const folder =
      new std::string(read_setting("GPU_REWRITE_PROBE"));
  return *folder;
}

/// Null unless the program has loaded it by its first launch.
inline void *open_loaded_emulator() {
  static void *const library =
      dlopen("libgpurwEmulator.so", RTLD_NOW | RTLD_NOLOAD);
  return library;
}

} // namespace gpurw::probe

#endif // GPU_REWRITE_RUNTIME_PROBE_SETTINGS_H
