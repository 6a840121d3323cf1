//===- Steering.h - What the user asks for at a place -----------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_STEERING_H
#define GPU_REWRITE_ANALYSIS_STEERING_H

#include "gpu-rewrite/Analysis/Program.h"
#include "gpu-rewrite/Plan/Facts.h"

namespace gpurw {

class Steering {
public:
  /// Without `trustsRanges`, the user's promises of ranges are left out.
  Steering(const Program &program, const SourceFacts &facts, bool trustsRanges);

  /// A directive covers what its lines call, too. The closest one around a line
  /// holds there, and `keep` on any line of the call path outweighs `narrow`.
  std::optional<Action> getAction(mlir::Location location,
                                  mlir::Block *block) const;

  /// The promise whose mark `op` is, or null.
  const RangePromise *getPromise(mlir::Operation *op) const;

private:
  bool admits(const KernelFilter &kernels, mlir::Block *block) const;

  const Program &program;
  const SourceFacts &facts;
  bool trustsRanges;
  /// What functions that were not inlined inherit from their calls.
  llvm::DenseMap<mlir::Operation *, Action> inherited;
};

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_STEERING_H
