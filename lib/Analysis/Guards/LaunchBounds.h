//===- LaunchBounds.h - Integers in terms of the launch ---------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_GUARDS_LAUNCHBOUNDS_H
#define GPU_REWRITE_ANALYSIS_GUARDS_LAUNCHBOUNDS_H

#include "../IntegerRanges.h"
#include "../Slots.h"
#include "Bounds.h"

namespace gpurw {

/// Bounds each integer by formulas over its kernel's arguments and shape.
class LaunchBounds {
public:
  LaunchBounds(const Program &program, const IntegerRanges &integers,
               const Slots &slots, const HostFacts &host, Terms &terms);

  Bounds get(mlir::Value value);
  /// Bounds on `value` in `block`, or on the way from there to a successor.
  Bounds getAt(mlir::Value value, mlir::Block *block,
               std::optional<unsigned> successor = std::nullopt);

private:
  Bounds getProven(mlir::Value value) const;
  Bounds evaluate(mlir::Value value);
  Bounds evaluate(mlir::Operation *op);
  Bounds evaluateInput(mlir::Value value, llvm::ArrayRef<Slot> places);
  Bounds joinIncoming(mlir::BlockArgument argument,
                      llvm::function_ref<bool(mlir::Block *)> isWanted);
  Bounds solveLoop(mlir::BlockArgument carried, mlir::CFGLoop *loop);
  Bounds getStride(mlir::BlockArgument carried, mlir::CFGLoop *loop);
  Bounds countTrips(mlir::CFGLoop *loop, mlir::BlockArgument except);
  /// Runs `compute` as if `value` had `bounds`, and forgets all it learnt.
  Bounds suppose(mlir::Value value, Bounds bounds,
                 llvm::function_ref<Bounds()> compute);

  const Program &program;
  const IntegerRanges &integers;
  const Slots &slots;
  const HostFacts &host;
  Terms &terms;
  BoundsArithmetic arithmetic;
  llvm::DenseMap<mlir::Value, Bounds> known;
  /// The keys of `known`, oldest first.
  std::vector<mlir::Value> learnt;
  unsigned depth = 0;
  unsigned evaluations = 0;
};

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_GUARDS_LAUNCHBOUNDS_H
