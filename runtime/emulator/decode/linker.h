//===- linker.h - Decodes a kernel and all that it calls --------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_DECODE_LINKER_H
#define GPU_REWRITE_RUNTIME_EMULATOR_DECODE_LINKER_H

#include "../machine/module.h"

namespace gpurw::emulator {

/// Holds what the functions of one kernel share while they are decoded.
class linker {
public:
  explicit linker(kernel &result) : kernel_(result) {}

  void link(const ptx::function &entry);

  kernel &result() const { return kernel_; }
  /// That of the function being decoded.
  const module &owner() const { return *owner_; }

  /// The code is complete when `link` returns.
  const function_code &code_for(const ptx::function &callee);
  void add_indirect_callees();

  slot constant(std::uint64_t value, bool is_wide);
  slot constant(const row &values);
  std::size_t shared_address(const ptx::variable &variable);

  /// A copy that lasts as long as the kernel.
  template <class T> const T *keep(const T &value) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (kernel_.arena.allocate(sizeof(T), alignof(T))) T(value);
  }
  template <class T> std::span<const T> keep(const std::vector<T> &values) {
    T *copy = std::pmr::polymorphic_allocator<T>(&kernel_.arena)
                  .allocate(values.size() + 1);
    return {copy, std::uninitialized_copy(values.begin(), values.end(), copy)};
  }

private:
  kernel &kernel_;
  const module *owner_ = nullptr;
  std::map<const ptx::function *, const function_code *> functions_;
  std::map<std::pair<std::uint64_t, bool>, slot> constants_;
  std::map<const ptx::variable *, std::size_t> shared_;
  bool has_indirect_callees_ = false;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_DECODE_LINKER_H
