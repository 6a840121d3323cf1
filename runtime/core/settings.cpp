//===- settings.cpp - What the environment asks for -----------------------===//

#include "settings.h"
#include "devices.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <sched.h>
#include <thread>

namespace gpurw {

static constexpr std::array<std::string_view, 3> isa_names{"baseline", "avx2",
                                                           "avx512"};
static constexpr unsigned most_threads = 4096;

std::string_view read_setting(const char *name) {
  const char *value = std::getenv(name);
  return value != nullptr ? value : "";
}

device_choice read_device_choice() {
  static constexpr std::array<std::string_view, 4> names{"auto", "cuda", "cpu",
                                                         "emulator"};
  const std::string_view setting = read_setting("GPU_REWRITE_DEVICE");
  const auto *found =
      std::ranges::find(names, setting.empty() ? "auto" : setting);
  if (found == names.end())
    throw error("gpurw: GPU_REWRITE_DEVICE is '" + std::string(setting) +
                "'; it takes auto, cuda, cpu or emulator");
  return static_cast<device_choice>(found - names.begin());
}

unsigned choose_thread_count() {
  const std::string_view setting = read_setting("GPU_REWRITE_THREADS");
  if (setting.empty()) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0
               ? CPU_COUNT(&allowed)
               : std::thread::hardware_concurrency();
  }
  unsigned count = 0;
  if (std::from_chars(setting.begin(), setting.end(), count).ptr !=
          setting.end() ||
      count == 0 || count > most_threads)
    throw error("gpurw: GPU_REWRITE_THREADS is '" + std::string(setting) +
                "'; it takes a number from 1 to " +
                std::to_string(most_threads));
  return count;
}

std::optional<std::size_t> read_crossover() {
  const std::string_view setting = read_setting("GPU_REWRITE_CROSSOVER");
  if (setting.empty())
    return std::nullopt;
  std::size_t bytes = 0;
  if (const auto [end, problem] =
          std::from_chars(setting.begin(), setting.end(), bytes);
      end != setting.end() || problem != std::errc())
    throw error("gpurw: GPU_REWRITE_CROSSOVER is '" + std::string(setting) +
                "'; it takes a number of bytes");
  return bytes;
}

cpu_isa choose_isa() {
  __builtin_cpu_init();
  cpu_isa best = cpu_isa::baseline;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2"))
    best = cpu_isa::avx2;
  if (best == cpu_isa::avx2 && __builtin_cpu_supports("avx512f") &&
      __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
    best = cpu_isa::avx512;

  const std::string_view setting = read_setting("GPU_REWRITE_CPU_ISA");
  if (setting.empty())
    return best;
  const auto index = std::ranges::find(isa_names, setting) - isa_names.begin();
  if (index > static_cast<int>(best))
    throw error("gpurw: GPU_REWRITE_CPU_ISA is '" + std::string(setting) +
                "'; it takes baseline, avx2 or avx512, and the best that this "
                "CPU has is " +
                std::string(isa_names[static_cast<std::size_t>(best)]));
  return static_cast<cpu_isa>(index);
}

std::string describe_cpu() noexcept {
  try {
    return std::to_string(choose_thread_count()) + " threads, " +
           std::string(isa_names[static_cast<std::size_t>(choose_isa())]);
  } catch (const std::exception &problem) {
    return problem.what();
  }
}

} // namespace gpurw
