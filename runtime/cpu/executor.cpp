//===- executor.cpp - Does one launch or copy on CPU threads --------------===//
//
// Waking other threads costs about as much as a small kernel. So each kernel
// remembers what its items cost, and a launch that should be short starts on
// the calling thread alone.
//
//===----------------------------------------------------------------------===//

#include "executor.h"

#include <algorithm>
#include <csetjmp>
#include <gpu-rewrite/array/host.h>
#include <x86intrin.h>

namespace gpurw {
namespace {

constexpr unsigned flush_to_zero_bits =
    _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;

/// Of the time-stamp counter, which has two or three in a nanosecond.
constexpr float ticks_worth_sharing = 4000;
constexpr float ticks_worth_balancing = 400000;

/// Where a fault in the kernel that this thread is running goes.
thread_local std::jmp_buf fault_exit;
thread_local const char *fault_message;

/// Its units are groups if it has them, and otherwise items.
class running_launch {
public:
  running_launch(const launch_request &request, cpu_isa isa)
      : request_(request),
        code_(request.code.image->cpu[static_cast<int>(isa)]) {}

  std::size_t count() const {
    return request_.rows * (request_.code.has_groups ? 1 : request_.columns);
  }
  std::size_t granule() const {
    return request_.code.has_groups ? 1 : thread_pool::vector_granule;
  }

  bool takes_under(float ticks, std::size_t units) const {
    const float cost = request_.code.cost->load(std::memory_order_relaxed);
    return cost >= 0 && cost * weigh(units) < ticks;
  }

  void run(std::size_t begin, std::size_t end) {
    if (fault_.load(std::memory_order_relaxed) != nullptr)
      return;
    const unsigned callers_mode = _mm_getcsr();
    if (request_.code.image->flushes_subnormals)
      _mm_setcsr(callers_mode | flush_to_zero_bits);
    const std::uint64_t start = begin == 0 ? __rdtsc() : 0;
    // Compiled kernels have no unwind tables, and nothing to destroy.
    if (setjmp(fault_exit) == 0) // NOLINT(modernize-avoid-setjmp-longjmp)
      run_rows(begin, end);
    else
      fault_ = fault_message;
    if (begin == 0)
      request_.code.cost->store(static_cast<float>(__rdtsc() - start) /
                                    weigh(end),
                                std::memory_order_relaxed);
    _mm_setcsr(callers_mode);
  }

  void check() const {
    if (fault_ != nullptr)
      throw error(fault_.load());
  }

private:
  float weigh(std::size_t units) const {
    return static_cast<float>(units * (request_.code.has_groups
                                           ? request_.columns
                                           : request_.weight));
  }

  void run_rows(std::size_t begin, std::size_t end) const {
    const std::size_t columns = request_.columns;
    if (request_.code.has_groups) {
      for (std::size_t row = begin; row < end; ++row)
        code_(request_.closure, 0, columns, row);
      return;
    }
    for (std::size_t row = begin < columns ? 0 : begin / columns; begin < end;
         ++row) {
      const std::size_t first = row * columns;
      const std::size_t last = std::min(end, first + columns);
      code_(request_.closure, begin - first, last - first, row);
      begin = last;
    }
  }

  const launch_request &request_;
  row_function code_;
  std::atomic<const char *> fault_ = nullptr;
};

} // namespace

void executor::launch(const launch_request &request) {
  running_launch work(request, isa_);
  const std::size_t count = work.count();
  std::size_t done = 0;
  if (work.takes_under(ticks_worth_sharing, count)) {
    // A first piece shows whether this launch is as cheap as the last.
    done = std::min(count, (count / work.granule() / 4 + 1) * work.granule());
    work.run(0, done);
  }
  if (done > 0 && work.takes_under(ticks_worth_sharing, count - done)) {
    work.run(done, count);
  } else {
    const auto run = [&](std::size_t begin, std::size_t end) {
      work.run(done + begin, done + end);
    };
    pool_.run(count - done, work.granule(), std::cref(run),
              work.takes_under(ticks_worth_balancing, count)
                  ? thread_pool::schedule::fixed
                  : thread_pool::schedule::balanced);
  }
  work.check();
}

void executor::copy(void *to, const void *from, std::size_t bytes) {
  const auto run = [&](std::size_t begin, std::size_t end) {
    std::memcpy(static_cast<char *>(to) + begin,
                static_cast<const char *>(from) + begin, end - begin);
  };
  pool_.run(bytes, 256 << 10, std::cref(run));
}

// Compiled kernels call the rest.

/// In place of throwing or aborting.
extern "C" [[noreturn]] void gpurw_kernel_fault(const char *message) {
  fault_message = message;
  std::longjmp(fault_exit, 1); // NOLINT(modernize-avoid-setjmp-longjmp)
}

/// Where a group's items keep their values across a barrier. It moves only if
/// `bytes` grows.
extern "C" void *gpurw_group_frames(std::size_t bytes) noexcept {
  struct alignas(4096) page {
    char bytes[4096];
  };
  auto &pages = detail::per_thread<std::vector<page>>();
  if (pages.size() * sizeof(page) < bytes)
    pages.resize((bytes / sizeof(page)) + 1);
  return pages.data();
}

} // namespace gpurw
