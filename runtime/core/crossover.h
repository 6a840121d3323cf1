//===- crossover.h - The size from which a GPU pays -------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_CORE_CROSSOVER_H
#define GPU_REWRITE_RUNTIME_CORE_CROSSOVER_H

#include <cstddef>

namespace gpurw {

class device;

/// In bytes of an array: `GPU_REWRITE_CROSSOVER`, or else what was measured on
/// this machine.
std::size_t find_crossover(device &cpu, device &gpu);

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_CORE_CROSSOVER_H
