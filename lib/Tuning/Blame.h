//===- Blame.h - Reads the tables of shadow runs ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TUNING_BLAME_H
#define GPU_REWRITE_LIB_TUNING_BLAME_H

#include "Run.h"

namespace gpurw {

/// One for each line. Those that move results come first, the worst at the
/// head.
std::vector<Culprit> findCulprits(llvm::ArrayRef<Run> runs,
                                  llvm::ArrayRef<UnitRecord> units);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TUNING_BLAME_H
