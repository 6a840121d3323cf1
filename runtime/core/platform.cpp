//===- platform.cpp - The devices of a program that gpu-rewrite built -----===//

#include "crossover.h"
#include "devices.h"
#include "settings.h"

#include <gpu-rewrite/array/devices.h>
#include <gpu-rewrite/array/kernel.h>

/// Defined by each object that has kernels and was built without a toolkit.
extern "C" __attribute__((weak)) const char gpurw_lacks_cuda_code;

namespace gpurw {
namespace {

/// Each part is opened when it is first needed, as opening a driver takes long.
class runtime_platform final : public detail::platform {
public:
  device &cpu() override {
    static device &opened = device::open(make_cpu_backend());
    return opened;
  }

  std::vector<device *> list() override {
    std::vector<device *> all{&cpu()};
    if (probe_cuda().is_usable)
      all.insert(all.end(), gpus().begin(), gpus().end());
    if (has_emulator_ || choice_ == device_choice::emulator)
      all.push_back(&emulator());
    return all;
  }

  void request(std::string_view name) override {
    if (name.starts_with("cuda"))
      gpus();
    if (name.starts_with("emulator")) {
      emulator();
      has_emulator_ = true;
    }
  }

  detail::place choose(std::size_t bytes) override {
    if (choice_ == device_choice::automatic) {
      static const bool has_gpu =
          &gpurw_lacks_cuda_code == nullptr && probe_cuda().is_usable;
      if (!has_gpu || bytes < crossover())
        return {&cpu(), /*is_floating=*/true};
    }
    if (choice_ == device_choice::cpu)
      return {&cpu(), /*is_floating=*/false};
    return {choice_ == device_choice::emulator ? &emulator() : gpus().front(),
            /*is_floating=*/false};
  }

private:
  static const std::vector<device *> &gpus() {
    static const auto *const opened = [] {
      auto all = std::make_unique<std::vector<device *>>();
      for (std::unique_ptr<backend> &each : make_cuda_backends())
        all->push_back(&device::open(std::move(each)));
      return all.release();
    }();
    return *opened;
  }

  static device &emulator() {
    static device &opened = device::open(make_emulated_backend());
    return opened;
  }

  std::size_t crossover() {
    static const std::size_t bytes = find_crossover(cpu(), *gpus().front());
    return bytes;
  }

  device_choice choice_ = read_device_choice();
  std::atomic<bool> has_emulator_ = false;
};

} // namespace

detail::platform *detail::gpurw_runtime() {
  static runtime_platform only;
  return &only;
}

} // namespace gpurw

// A function that gpu-rewrite compiled may be called by a plain build's kernel.
void gpurw_barrier() noexcept { gpurw::detail::host_group::barrier(); }
void *gpurw_group_memory() noexcept {
  return gpurw::detail::host_group::memory();
}
