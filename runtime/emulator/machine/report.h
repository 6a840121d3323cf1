//===- report.h - Says where a kernel went wrong ----------------*- C++ -*-===//
//
// Each description is a few indented lines, to follow the line with the cause.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_REPORT_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_REPORT_H

#include "warp.h"

namespace gpurw::emulator {

std::string describe_thread(const warp &in, unsigned lane);

/// The source line, the calls that led there, and the PTX.
std::string describe_place(const frame &in, const instruction &at,
                           const kernel &code);

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_REPORT_H
