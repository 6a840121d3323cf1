//===- image.h - Finds the PTX in what a program loads ----------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_PTX_IMAGE_H
#define GPU_REWRITE_RUNTIME_EMULATOR_PTX_IMAGE_H

#include <cstddef>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpurw::emulator::ptx {

/// PTX text, or a fat binary with or without the wrapper that compilers add.
class image {
public:
  /// CUDA passes most images without a size. The data must outlive this object.
  explicit image(const void *data,
                 std::size_t size = std::numeric_limits<std::size_t>::max());

  /// The images that the device linker made `data` from, since it keeps no PTX.
  /// Otherwise that one.
  static std::vector<image> split(const void *data);

  /// Of several, the PTX for the oldest architecture, which asks the least of
  /// the emulator. Throws if there is none that can be read.
  std::string_view text() const;

  /// 0 if there is no PTX.
  unsigned arch() const { return arch_; }

  /// What ptxas gave each kernel, if machine code lies beside the PTX.
  std::map<std::string, unsigned, std::less<>> register_counts() const;

private:
  void read_fat_binary(std::span<const std::byte> entries);

  std::string_view text_;
  std::span<const std::byte> machine_code_;
  unsigned arch_ = 0;
  bool is_compressed_ = false;
};

} // namespace gpurw::emulator::ptx

#endif // GPU_REWRITE_RUNTIME_EMULATOR_PTX_IMAGE_H
