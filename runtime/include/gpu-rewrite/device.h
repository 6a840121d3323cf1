//===- device.h - What a back end provides ----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_DEVICE_H
#define GPU_REWRITE_RUNTIME_DEVICE_H

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <stdexcept>
#include <string>

namespace gpurw {

/// What the runtime throws.
class error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Does the work-items from `begin` up to `end`.
using range_function = void (*)(const void *closure, std::size_t begin,
                                std::size_t end);

/// The instruction sets that a CPU kernel is compiled for.
enum class cpu_isa : std::uint8_t { baseline, avx2, avx512 };

/// The code that gpu-rewrite embeds for one kernel.
struct kernel_image {
  /// Indexed by `cpu_isa`.
  range_function cpu[3];
  /// A fat binary, and the kernel's name in it. Null if built without a
  /// toolkit.
  const void *cuda_module;
  const char *cuda_name;
  /// Whether the CPU code is meant to run with subnormals flushed to zero.
  bool flushes_subnormals;
};

struct kernel {
  /// The kernel as the host compiler made it, not rewritten.
  range_function host;
  /// Null for a kernel that gpu-rewrite did not compile.
  const kernel_image *image;
};

/// Work runs in the order in which it was given. A download waits for it.
class device {
public:
  virtual ~device() = default;

  /// "cpu", "cuda", "emulator", or "host" in a program that gpu-rewrite did not
  /// build.
  virtual const char *name() const = 0;
  virtual bool uses_host_memory() const = 0;

  virtual void *allocate(std::size_t bytes) = 0;
  virtual void release(void *memory) noexcept = 0;
  virtual void upload(void *to, const void *from, std::size_t bytes) = 0;
  virtual void download(void *to, const void *from, std::size_t bytes) = 0;
  virtual void copy(void *to, const void *from, std::size_t bytes) = 0;

  /// Runs `count` work-items. The closure need not outlive the call.
  virtual void launch(const kernel &code, const void *closure,
                      std::size_t count) = 0;
  virtual void synchronize() = 0;
};

/// Runs kernels as plain loops on the calling thread.
class host_device : public device {
public:
  const char *name() const override { return "host"; }
  bool uses_host_memory() const override { return true; }

  void *allocate(std::size_t bytes) override {
    void *memory = ::operator new(bytes, alignment, std::nothrow);
    if (memory == nullptr)
      throw error("gpurw: out of memory for an array of " +
                  std::to_string(bytes) + " bytes");
    return memory;
  }
  void release(void *memory) noexcept override {
    ::operator delete(memory, alignment);
  }
  void upload(void *to, const void *from, std::size_t bytes) override {
    copy(to, from, bytes);
  }
  void download(void *to, const void *from, std::size_t bytes) override {
    copy(to, from, bytes);
  }
  void copy(void *to, const void *from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  void launch(const kernel &code, const void *closure,
              std::size_t count) override {
    code.host(closure, 0, count);
  }
  void synchronize() override {}

private:
  /// A cache line, and the widest vector.
  static constexpr std::align_val_t alignment{64};
};

/// The device that `GPU_REWRITE_DEVICE` names, or else a GPU if there is one,
/// or else the CPU. This is in the runtime library, which gpu-rewrite links.
device &select_device();

// The two kinds of build give these names different meanings.
#ifdef __GPU_REWRITE__
inline namespace rewritten {
inline device &default_device() { return select_device(); }
} // namespace rewritten
#else
inline namespace plain {
inline device &default_device() {
  // Never destroyed, so that arrays with static storage may outlive `main`.
  static auto *const host = new host_device;
  return *host;
}
} // namespace plain
#endif

/// Waits for all work on the default device, and throws if any of it failed.
static inline void synchronize() { default_device().synchronize(); }

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_DEVICE_H
