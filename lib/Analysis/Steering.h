//===- Steering.h - What the user asks for at a place -----------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_STEERING_H
#define GPU_REWRITE_ANALYSIS_STEERING_H

#include "gpu-rewrite/Analysis/Planner.h"
#include "gpu-rewrite/Analysis/Program.h"

namespace gpurw {

class Steering {
public:
  /// Without `trustsRanges`, the user's promises of ranges are left out.
  Steering(const Program &program, const PlanRequest &request,
           bool trustsRanges);

  /// A directive covers what its lines call, too. The closest one around a line
  /// holds there, and `keep` on any line of the call path outweighs `narrow`.
  std::optional<Action> getAction(mlir::Location location,
                                  mlir::Block *block) const;

  /// What `tune` has chosen for the line, which any directive outweighs.
  LineChoice getTuned(mlir::Location location) const;
  /// The run's policy, as the contexts around a place change it.
  Policy getPolicy(mlir::Location location, mlir::Block *block) const;
  /// What asks for a choice of that policy: `option`, or a context.
  std::string describePolicy(mlir::Location location, mlir::Block *block,
                             llvm::StringRef option) const;

  /// The promise whose mark `op` is, or null.
  const RangePromise *getPromise(mlir::Operation *op) const;

private:
  bool admits(const KernelFilter &kernels, mlir::Block *block) const;

  /// The innermost context's name, and what all of them say.
  std::pair<llvm::StringRef, ContextPolicy>
  findContext(mlir::Location location, mlir::Block *block) const;

  const Program &program;
  const Policy &policy;
  const SourceFacts &facts;
  bool trustsRanges;
  /// What functions that were not inlined inherit from their calls.
  llvm::DenseMap<mlir::Operation *, Action> inherited;
};

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_STEERING_H
