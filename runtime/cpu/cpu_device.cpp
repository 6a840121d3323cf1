//===- cpu_device.cpp - Runs kernels on CPU threads -----------------------===//

#include "../core/devices.h"
#include "thread_pool.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <csetjmp>
#include <cstdlib>
#include <gpu-rewrite/device.h>
#include <immintrin.h>
#include <sched.h>
#include <string_view>

namespace gpurw {
namespace {

constexpr std::array<std::string_view, 3> isa_names{"baseline", "avx2",
                                                    "avx512"};
constexpr unsigned most_threads = 4096;
constexpr unsigned flush_to_zero_bits =
    _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;

/// Where a fault in the kernel that this thread is running goes.
thread_local std::jmp_buf fault_exit;
thread_local const char *fault_message;

std::string_view read_setting(const char *name) {
  const char *value = std::getenv(name);
  return value != nullptr ? value : "";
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

/// Returns the message of the fault that ended the kernel, or null.
const char *run_piece(range_function code, const void *closure,
                      std::size_t begin, std::size_t end) {
  // Compiled kernels have no unwind tables, and nothing to destroy.
  if (setjmp(fault_exit) != 0) // NOLINT(modernize-avoid-setjmp-longjmp)
    return fault_message;
  code(closure, begin, end);
  return nullptr;
}

class cpu_device final : public host_device {
public:
  const char *name() const override { return "cpu"; }

  void launch(const kernel &code, const void *closure,
              std::size_t count) override {
    if (code.image == nullptr) {
      host_device::launch(code, closure, count);
      return;
    }
    std::atomic<const char *> fault = nullptr;
    const auto work = [&](std::size_t begin, std::size_t end) {
      const unsigned callers_mode = _mm_getcsr();
      if (code.image->flushes_subnormals)
        _mm_setcsr(callers_mode | flush_to_zero_bits);
      if (const char *message = run_piece(
              code.image->cpu[static_cast<int>(isa_)], closure, begin, end))
        fault = message;
      _mm_setcsr(callers_mode);
    };
    pool_.run(count, std::cref(work));
    if (fault != nullptr)
      throw error(fault.load());
  }

private:
  cpu_isa isa_ = choose_isa();
  thread_pool pool_{choose_thread_count()};
};

} // namespace

std::unique_ptr<device> make_cpu_device() {
  return std::make_unique<cpu_device>();
}

std::string describe_cpu() noexcept {
  try {
    return std::to_string(choose_thread_count()) + " threads, " +
           std::string(isa_names[static_cast<std::size_t>(choose_isa())]);
  } catch (const std::exception &problem) {
    return problem.what();
  }
}

/// Compiled kernels call this in place of throwing or aborting.
extern "C" [[noreturn]] void gpurw_kernel_fault(const char *message) {
  fault_message = message;
  std::longjmp(fault_exit, 1); // NOLINT(modernize-avoid-setjmp-longjmp)
}

} // namespace gpurw
