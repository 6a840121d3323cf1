//===- cpu_device.cpp - Runs kernels on CPU threads -----------------------===//

#include "../core/devices.h"
#include "../core/settings.h"
#include "thread_pool.h"

#include <csetjmp>
#include <gpu-rewrite/device.h>
#include <immintrin.h>

namespace gpurw {
namespace {

constexpr unsigned flush_to_zero_bits =
    _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;

/// Where a fault in the kernel that this thread is running goes.
thread_local std::jmp_buf fault_exit;
thread_local const char *fault_message;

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

/// Compiled kernels call this in place of throwing or aborting.
extern "C" [[noreturn]] void gpurw_kernel_fault(const char *message) {
  fault_message = message;
  std::longjmp(fault_exit, 1); // NOLINT(modernize-avoid-setjmp-longjmp)
}

} // namespace gpurw
