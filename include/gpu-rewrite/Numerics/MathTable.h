//===- MathTable.h - The math functions that we understand ------*- C++ -*-===//

#ifndef GPU_REWRITE_NUMERICS_MATHTABLE_H
#define GPU_REWRITE_NUMERICS_MATHTABLE_H

#include "gpu-rewrite/Numerics/Interval.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <array>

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
  /// About one over its largest argument.
  InverseNorm,
  MultiplyAdd,
  /// Multiplies by a power of two.
  Scale,
  /// Asks what kind of value it is given.
  Classify,
  /// Means something else in each format.
  Representation,
  /// Reads memory, whose type has to stay.
  Pointer,
  Other,
};

/// The largest documented errors of libdevice, from the correctly rounded
/// result. A result is within the units in the last place or within the
/// absolute error. Infinite where NVIDIA gives no bound.
struct Accuracy {
  double doubleUlps = 0;
  double floatUlps = 0;
  double doubleAbsolute = 0;
  double floatAbsolute = 0;
};

/// A result is within the largest of these.
struct IntrinsicError {
  double ulps = 0;
  /// Adds to `ulps` for each unit of the argument's size.
  double ulpsPerUnit = 0;
  double absolute = 0;
  double relative = 0;
};

struct MathIntrinsic {
  /// The function that it replaces, or `/`.
  llvm::StringLiteral function;
  /// Its name in CUDA source. Empty for an instruction that has none.
  llvm::StringLiteral spelling;
  /// Where `--math=fast` uses it: the first argument, or the divisor, lies in
  /// one of these.
  Interval domain[2];
  llvm::StringLiteral objection;
  IntrinsicError error;
  /// The same for the exponent of a power.
  Interval exponents = {};

  /// A function of libdevice, or an intrinsic of LLVM.
  std::string getCalleeName() const;
  /// Returns why it may be wrong over `arguments`, or nothing if it is within
  /// its error there.
  std::optional<llvm::StringRef>
  checkDomain(llvm::ArrayRef<Interval> arguments) const;
};

struct MathFunction {
  /// The C name of the double form. The float form adds `f`, and libdevice
  /// puts `__nv_` before either.
  llvm::StringLiteral name;
  /// `f` is floating point, `i` is `int`, `l` is `long long`, `b` is a truth
  /// value and `v` is none.
  char result;
  /// One letter a parameter: `f` and `i`, `F` and `I` for pointers to further
  /// results, and `A` for an array.
  llvm::StringLiteral parameters;
  MathFamily family;
  /// Rough counts of arithmetic instructions in the two forms.
  unsigned doubleCost;
  unsigned floatCost;
  Accuracy accuracy;
  /// Bounds on the result, whatever the arguments.
  Interval range = {};
  /// The operation of MLIR's `math` dialect, if there is one.
  llvm::StringLiteral operation = "";

  /// Evaluates a function that never decreases, so that it maps intervals.
  double (*increasing)(double) = nullptr;

  std::string getName(bool isFloat) const;
  std::string getLibdeviceName(bool isFloat) const;
  const MathIntrinsic *getIntrinsic() const;
  /// The sine and the cosine that a `sincos` stands for. Otherwise null.
  std::array<const MathFunction *, 2> getParts() const;
};

llvm::ArrayRef<MathFunction> getMathFunctions();
llvm::ArrayRef<MathIntrinsic> getMathIntrinsics();
const MathIntrinsic &getFastDivision();

/// Looks up a C or libdevice name of either form.
const MathFunction *findMathFunction(llvm::StringRef name);

/// Looks up what a call in source may mean, which adds the overloaded C++
/// names `abs`, `min` and `max` to the C names.
const MathFunction *findMathFunctionInSource(llvm::StringRef name);

const MathFunction *findMathOperation(llvm::StringRef operationName);

/// Bounds on `function` over its floating-point `arguments`, which an integer
/// one follows.
Interval evaluate(const MathFunction &function,
                  llvm::ArrayRef<Interval> arguments);

} // namespace gpurw

#endif // GPU_REWRITE_NUMERICS_MATHTABLE_H
