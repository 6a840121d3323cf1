//===- layout.h - Orders code so that threads meet again --------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_DECODE_LAYOUT_H
#define GPU_REWRITE_RUNTIME_EMULATOR_DECODE_LAYOUT_H

#include "../machine/code.h"

namespace gpurw::emulator {

/// Moves each block after all that lead to it, and gives each loop one piece of
/// the code with one branch back. A warp that always runs its earliest threads
/// then joins them wherever their paths meet. The last step must not run on.
std::vector<instruction>
order_for_convergence(const std::vector<instruction> &steps);

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_DECODE_LAYOUT_H
