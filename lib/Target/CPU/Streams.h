//===- Streams.h - Accesses that stream well --------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TARGET_CPU_STREAMS_H
#define GPU_REWRITE_LIB_TARGET_CPU_STREAMS_H

#include "gpu-rewrite/Target/CPU.h"

namespace gpurw {

/// Splits each access of several registers into ones that ascend, and
/// prefetches as `isa` asks. The code generator would issue the parts in any
/// order, which a processor does not take for a stream. Stores pass the caches
/// by when the entry's last argument asks for it.
void orderAccesses(llvm::Function &entry, const CpuIsa &isa);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TARGET_CPU_STREAMS_H
