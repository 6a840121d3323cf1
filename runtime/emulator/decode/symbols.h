//===- symbols.h - Gives each name in a function its place ------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_DECODE_SYMBOLS_H
#define GPU_REWRITE_RUNTIME_EMULATOR_DECODE_SYMBOLS_H

#include "linker.h"

namespace gpurw::emulator {

/// Thrown by what decodes an instruction. It stops a kernel only if a thread
/// comes to that instruction.
struct refusal {
  std::string cause;
};

/// The value of a name: a slot's, if there is one, plus an offset.
struct symbol {
  std::optional<slot> base;
  /// Of the slot, in bytes for each thread.
  unsigned size = 4;
  std::uint64_t offset = 0;
  /// Where a variable lives. Generic for a register.
  ptx::space where = ptx::space::generic;
};

class symbols {
public:
  /// Places the function's parameters.
  symbols(linker &link, function_code &code);

  /// Nothing if the function and the module declare no such name.
  std::optional<symbol> find(std::string_view name, std::uint32_t scope);
  /// A call's argument or result.
  extent find_parameter(std::string_view name, std::uint32_t scope);

  /// Room for `size` bytes in each thread.
  slot add_register(unsigned size);

private:
  symbol place(const ptx::variable &variable);
  extent place_in_frame(const ptx::variable &variable);

  linker &link_;
  function_code &code_;
  std::map<std::pair<const ptx::declaration *, std::string_view>, slot>
      registers_;
  std::map<const ptx::variable *, std::size_t> frame_;
  std::map<const ptx::variable *, std::size_t> kernel_parameters_;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_DECODE_SYMBOLS_H
