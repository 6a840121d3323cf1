//===- MathTable.h - The math functions that we understand ------*- C++ -*-===//

#ifndef GPU_REWRITE_NUMERICS_MATHTABLE_H
#define GPU_REWRITE_NUMERICS_MATHTABLE_H

#include "gpu-rewrite/Numerics/Interval.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace gpurw {

/// Functions of one family answer the numerical rules in the same way.
enum class MathFamily : uint8_t {
  Exponential,
  Logarithm,
  /// Loses its phase when a large argument is rounded.
  Periodic,
  Power,
  SquareRoot,
  InverseSquareRoot,
  /// Approaches 0 or 1 at the ends of its domain.
  Saturating,
  /// Jumps, so that a rounding error can change the result by a whole step.
  Step,
  Absolute,
  Minimum,
  Maximum,
  /// About as large as its largest argument.
  Norm,
  MultiplyAdd,
  Other,
};

struct MathFunction {
  /// The C name of the double form. The float form adds `f`, and libdevice
  /// puts `__nv_` before either.
  llvm::StringLiteral name;
  /// One letter a parameter: `f` is floating point, `i` is `int`.
  llvm::StringLiteral parameters;
  MathFamily family;
  /// Rough counts of arithmetic instructions in the two forms.
  unsigned doubleCost;
  unsigned floatCost;
  /// Bounds on the result, whatever the arguments.
  Interval range = {};
  /// The operation of MLIR's `math` dialect, if there is one.
  llvm::StringLiteral operation = "";
  bool hasIntrinsic = false;
  /// Evaluates a function that never decreases, so that it maps intervals.
  double (*increasing)(double) = nullptr;

  std::string getName(bool isFloat) const;
  std::string getLibdeviceName(bool isFloat) const;
  /// The spelling in CUDA source, such as `__expf`.
  std::string getIntrinsicName() const;
  std::string getLibdeviceIntrinsicName() const;
};

llvm::ArrayRef<MathFunction> getMathFunctions();

/// Looks up a C or libdevice name of either form.
const MathFunction *findMathFunction(llvm::StringRef name);

/// Looks up what a call in source may mean, which adds the overloaded C++
/// names `abs`, `min` and `max` to the C names.
const MathFunction *findMathFunctionInSource(llvm::StringRef name);

const MathFunction *findMathOperation(llvm::StringRef operationName);

/// The libdevice name of a C math function that has no row, and that kernels
/// may call all the same. Empty for any other name.
std::string getLibdeviceNameOfOther(llvm::StringRef name);

/// Bounds on `function` over `arguments`.
Interval evaluate(const MathFunction &function,
                  llvm::ArrayRef<Interval> arguments);

/// Returns why the intrinsic of `function` may be wrong over `arguments`, or
/// nothing if it is within its documented error there.
std::optional<llvm::StringRef>
checkIntrinsicDomain(const MathFunction &function,
                     llvm::ArrayRef<Interval> arguments);

/// The same for `__fdividef`.
std::optional<llvm::StringRef> checkFastDivisionDomain(Interval divisor);

} // namespace gpurw

#endif // GPU_REWRITE_NUMERICS_MATHTABLE_H
