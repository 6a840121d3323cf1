//===- Bounds.h - Intervals whose ends are formulas -------------*- C++ -*-===//

#ifndef GPU_REWRITE_ANALYSIS_GUARDS_BOUNDS_H
#define GPU_REWRITE_ANALYSIS_GUARDS_BOUNDS_H

#include "Terms.h"

#include "mlir/IR/Operation.h"
#include "llvm/IR/InstrTypes.h"

namespace gpurw {

/// Bounds on an integer, read as signed, in the launches where `needs` holds. A
/// null end is unknown. With both ends the value fits `int`, so that it has not
/// wrapped round in 32 bits or in 64.
struct Bounds {
  const Term *lo = nullptr;
  const Term *hi = nullptr;
  const Term *needs = nullptr;

  bool isClosed() const { return lo && hi; }
  bool isExact() const { return lo && lo == hi; }
  bool isNotNegative() const { return lo && lo->least >= 0; }
};

class BoundsArithmetic {
public:
  explicit BoundsArithmetic(Terms &terms) : terms(terms) {}

  /// Adds the ends themselves to `needs`. Unknown if that is implausible.
  Bounds make(const Term *lo, const Term *hi, const Term *needs) const;

  Bounds join(Bounds a, Bounds b) const;
  Bounds add(Bounds a, Bounds b) const;
  Bounds negate(Bounds a) const;
  Bounds multiply(Bounds a, Bounds b) const;
  /// `a` in the launches where it cannot be negative.
  Bounds makeNotNegative(Bounds a) const;
  /// `a` where `a predicate b` holds.
  Bounds restrict(Bounds a, llvm::CmpInst::Predicate predicate, Bounds b) const;
  /// The result of an `arith` operation with two operands.
  Bounds apply(mlir::Operation *op, Bounds a, Bounds b) const;

private:
  const Term *getLargestSize(Bounds a) const;
  Bounds divide(Bounds a, Bounds b) const;
  Bounds getRemainder(Bounds a, Bounds b) const;
  Bounds getPowerOfTwo(Bounds a) const;
  Bounds shiftRight(Bounds a, Bounds b) const;
  Bounds mask(Bounds a, Bounds b) const;

  Terms &terms;
};

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_GUARDS_BOUNDS_H
