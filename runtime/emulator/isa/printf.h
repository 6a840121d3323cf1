//===- printf.h - A kernel's printf -----------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_ISA_PRINTF_H
#define GPU_REWRITE_RUNTIME_EMULATOR_ISA_PRINTF_H

#include "../machine/warp.h"

namespace gpurw::emulator {

/// Reads a string that ends in a zero byte, at a generic address.
std::string read_string(warp &in, unsigned lane, std::uint64_t place,
                        std::size_t most = std::string::npos);

/// Prints for one thread, and returns what `vprintf` does: the number of
/// arguments.
int print_formatted(warp &in, unsigned lane, std::uint64_t format,
                    std::uint64_t arguments);

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_ISA_PRINTF_H
