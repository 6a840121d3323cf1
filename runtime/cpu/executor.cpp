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

/// An ordinary store first reads its line, which is wasted on a result that the
/// caches do not hold. The C library's figure for them can be a whole socket's.
constexpr std::size_t bytes_worth_streaming = 48 << 20;

/// Its units are groups if it has them, and otherwise items.
class running_launch {
public:
  running_launch(const launch_request &request, cpu_isa isa)
      : request_(request),
        code_(request.code.image->cpu[static_cast<int>(isa)]),
        streams_(request.fresh_bytes > bytes_worth_streaming) {}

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

  void run(std::size_t begin, std::size_t end) const {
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
    if (streams_)
      _mm_sfence();
  }

  /// Runs the first units here and now.
  void start(std::size_t units) {
    run(0, units);
    done_ = units;
  }
  std::size_t left() const { return count() - done_; }
  /// Runs a piece of what is left.
  void operator()(std::size_t begin, std::size_t end) const {
    run(done_ + begin, done_ + end);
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
        code_(request_.closure, 0, columns, row, streams_);
      return;
    }
    for (std::size_t row = begin < columns ? 0 : begin / columns; begin < end;
         ++row) {
      const std::size_t first = row * columns;
      const std::size_t last = std::min(end, first + columns);
      code_(request_.closure, begin - first, last - first, row, streams_);
      begin = last;
    }
  }

  launch_request request_;
  std::size_t done_ = 0;
  compiled_row_function code_;
  bool streams_;
  mutable std::atomic<const char *> fault_ = nullptr;
};

} // namespace

void executor::launch(const launch_request &request) {
  running_launch work(request, isa_);
  const std::size_t count = work.count();
  const bool seems_short = work.takes_under(ticks_worth_sharing, count);
  // A first piece shows whether this launch is as cheap as the last.
  if (seems_short)
    work.start(
        std::min(count, (count / work.granule() / 4 + 1) * work.granule()));
  if (seems_short && work.takes_under(ticks_worth_sharing, work.left()))
    work(0, work.left());
  else
    pool_.run(work.left(), work.granule(), work,
              work.takes_under(ticks_worth_balancing, count)
                  ? thread_pool::schedule::fixed
                  : thread_pool::schedule::balanced);
  work.check();
}

void executor::copy(void *to, const void *from, std::size_t bytes) {
  const auto run = [&](std::size_t begin, std::size_t end) {
    std::memcpy(static_cast<char *>(to) + begin,
                static_cast<const char *>(from) + begin, end - begin);
  };
  pool_.run(bytes, 256 << 10, run);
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
