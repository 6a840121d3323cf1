//===- device.cpp - The state that both of CUDA's APIs share --------------===//

#include "device.h"
#include "../../core/settings.h"
#include "messages.h"

#include <charconv>
#include <cstring>
#include <driver_types.h>
#include <fstream>

namespace gpurw::emulator {

/// In the order of `cudaLimit`.
static constexpr std::array<std::size_t, 7> default_limits{
    1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
/// Holds the barrier of a cooperative launch.
static constexpr std::size_t workspace_size = 8;

static std::optional<std::chrono::duration<double>> choose_timeout() {
  const std::string_view setting = read_setting("GPU_REWRITE_TIMEOUT");
  if (setting.empty())
    return std::nullopt;
  double seconds = 0;
  if (std::from_chars(setting.begin(), setting.end(), seconds).ptr !=
          setting.end() ||
      !(seconds > 0))
    throw error("gpurw: GPU_REWRITE_TIMEOUT is '" + std::string(setting) +
                "'; it takes a positive number of seconds");
  return std::chrono::duration<double>(seconds);
}

device::device()
    : limits_(default_limits.begin(), default_limits.end()),
      timeout_(choose_timeout()),
      log_path_(read_setting("GPU_REWRITE_LAUNCH_LOG")),
      thread_count_(choose_thread_count()) {
  // A wrong setting is better found now than in the middle of a launch.
  choose_isa();
}

static device *only_device = nullptr;

device &device::get() {
  if (only_device == nullptr)
    only_device = new device;
  return *only_device;
}

bool device::exists() { return only_device != nullptr; }

std::vector<module *> device::load(const std::vector<ptx::image> &images) {
  std::list<module> added;
  std::vector<module *> all;
  for (const ptx::image &image : images)
    all.push_back(&added.emplace_back(image, global_));
  module::link(all);
  modules_.splice(modules_.end(), added);
  for (const ptx::image &image : images)
    note_image(image);
  return all;
}

module &device::check(const void *handle) {
  for (module &loaded : modules_)
    if (&loaded == handle)
      return loaded;
  throw failure(status::invalid_handle,
                "the module was never loaded, or is unloaded");
}

void device::unload(const module &loaded) {
  synchronize();
  modules_.remove_if([&](const module &other) { return &other == &loaded; });
}

std::vector<std::byte> device::pack(const kernel &code,
                                    const launch_request &request) const {
  if (request.arguments == nullptr) {
    require(request.packed_arguments.size() >= code.parameter_size);
    return {request.packed_arguments.begin(),
            request.packed_arguments.begin() + code.parameter_size};
  }
  std::vector<std::byte> bytes(code.parameter_size);
  void **argument = request.arguments;
  for (const auto [offset, size] : code.parameters) {
    require(*argument != nullptr);
    std::memcpy(bytes.data() + offset, *argument++, size);
  }
  return bytes;
}

heap *device::provide_heap() {
  if (!heap_)
    heap_.emplace(*allocations_.find(allocations_.allocate(
        std::max<std::size_t>(limits_[cudaLimitMallocHeapSize], 1),
        memory_kind::heap)));
  return &*heap_;
}

/// One line a launch, written at once, so that a crash loses nothing.
void device::log(const kernel &code, const statistics &counts) const {
  if (log_path_.empty())
    return;
  std::string line;
  for (const std::uint64_t count : counts.list())
    line += std::to_string(count) + " ";
  std::ofstream(log_path_, std::ios::app) << line + code.name + "\n";
}

void device::run(const kernel &code, const launch_request &request) {
  streams_.check(request.stream);
  const card limits = model();
  limits.check_launch(code, request.grid, request.block,
                      request.dynamic_shared_size);
  const std::uint64_t resident_blocks =
      std::uint64_t{multiprocessor_count} *
      std::max(limits.occupancy(code, request.block.count(),
                                request.dynamic_shared_size),
               1U);
  if (request.is_cooperative && request.grid.count() > resident_blocks)
    throw failure(status::cooperative_launch_too_large,
                  "kernel '" + code.name + "' has " +
                      std::to_string(request.grid.count()) +
                      " blocks, and the device holds " +
                      std::to_string(resident_blocks));
  launch work{code,
              request.grid,
              request.block,
              request.dynamic_shared_size,
              pack(code, request),
              global_,
              code.uses_heap ? provide_heap() : nullptr,
              limits_[cudaLimitStackSize],
              0,
              resident_blocks,
              timeout_};
  if (request.is_cooperative)
    work.workspace =
        global_.allocate(workspace_size, memory_kind::variable).address;
  if (!threads_)
    threads_.emplace(thread_count_);

  synchronize();
  launch_record record = run_grid(work, *threads_, thread_count_);
  if (request.is_cooperative)
    global_.release(work.workspace);
  log(code, record.counts);
  // With a perfect cache, each byte is read once and written once.
  record.counts.bytes = std::min<std::uint64_t>(
      record.counts.bytes, 2 * (global_.capacity() - global_.available()));
  work_ += record.counts;
  output_ = std::move(record.output);
  has_printed_ |= !output_.empty();
  if (record.fault) {
    synchronize();
    fault_ = report(record.fault, "");
  }
}

void device::synchronize() {
  if (output_.empty())
    return;
  std::fwrite(output_.data(), 1, output_.size(), stdout);
  std::fflush(stdout);
  output_.clear();
}

void device::copy(block_of_memory to, block_of_memory from, shape size,
                  std::optional<CUstream_st *> stream) {
  if (stream)
    streams_.check(*stream);
  else
    synchronize();
  allocations_.copy(to, from, size);
}

void device::reset() {
  synchronize();
  heap_.reset();
  allocations_.release_all();
  streams_.destroy_all();
  for (module &loaded : modules_)
    loaded.reset();
  limits_.assign(default_limits.begin(), default_limits.end());
  fault_ = status::success;
  has_printed_ = false;
  flags = 0;
}

std::size_t device::limit(int which) const {
  require(static_cast<std::size_t>(which) < limits_.size(),
          status::unsupported_limit);
  return limits_[which];
}

void device::set_limit(int which, std::size_t value) {
  limit(which);
  require(which != cudaLimitMallocHeapSize || !heap_);
  require(which != cudaLimitPrintfFifoSize || !has_printed_);
  require(which != cudaLimitStackSize || value <= card::local_per_thread);
  limits_[which] = value;
}

} // namespace gpurw::emulator
