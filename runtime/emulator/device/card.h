//===- card.h - The GPU that the emulator claims to be ----------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_CARD_H
#define GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_CARD_H

#include "../machine/launch.h"

namespace gpurw::emulator {

/// The limits of one compute capability.
struct card {
  static constexpr const char *name = "gpu-rewrite emulator";
  static constexpr unsigned oldest_arch = 75;
  static constexpr unsigned threads_per_block = 1024;
  static constexpr dimensions largest_block{1024, 1024, 64};
  static constexpr dimensions largest_grid{0x7fffffff, 65535, 65535};
  static constexpr unsigned registers = 65536;
  /// Unless a kernel has opted into more.
  static constexpr std::size_t shared_per_block = 48 << 10;
  static constexpr std::size_t local_per_thread = 512 << 10;

  /// For sm_86, 86.
  explicit card(unsigned wanted);

  std::size_t most_shared_per_block() const {
    return shared_per_multiprocessor - reserved_shared;
  }
  std::size_t most_dynamic_shared(const kernel &code) const;
  unsigned most_threads(const kernel &code) const;
  /// How many such blocks one multiprocessor holds.
  unsigned occupancy(const kernel &code, unsigned threads,
                     std::size_t dynamic_shared) const;
  /// Throws what CUDA returns for such a launch.
  void check_launch(const kernel &code, dimensions grid, dimensions block,
                    std::size_t dynamic_shared) const;

  /// By the numbers that `cudaDeviceAttr` and `CUdevice_attribute` share.
  int attribute(int which) const;
  /// By the numbers of `CUfunction_attribute`, which `cudaFuncAttribute`
  /// shares.
  int attribute(const kernel &code, int which) const;
  void set_attribute(kernel &code, int which, int value) const;

  unsigned arch;
  unsigned threads_per_multiprocessor;
  unsigned blocks_per_multiprocessor;
  std::size_t shared_per_multiprocessor;
  /// What the system takes for each block.
  std::size_t reserved_shared;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_CARD_H
