//===- settings.h - What the environment asks for ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_CORE_SETTINGS_H
#define GPU_REWRITE_RUNTIME_CORE_SETTINGS_H

#include <gpu-rewrite/device.h>
#include <optional>
#include <string_view>

namespace gpurw {

/// Empty if the variable is not set.
std::string_view read_setting(const char *name);

enum class device_choice : std::uint8_t { automatic, cuda, cpu, emulator };

// These throw if the setting is not valid.
device_choice read_device_choice();
unsigned choose_thread_count();
cpu_isa choose_isa();
std::optional<std::size_t> read_crossover();

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_CORE_SETTINGS_H
