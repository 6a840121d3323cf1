//===- Vectors.h - CUDA's double2 and its kin -------------------*- C++ -*-===//
//
// There is no conversion between `double2` and `float2`. So the variables,
// parameters and results that hand such a value to each other change together,
// and a value is taken apart only where it comes from memory or goes there.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_SOURCE_VECTORS_H
#define GPU_REWRITE_LIB_SOURCE_VECTORS_H

#include "Inventory.h"

namespace gpurw {

/// The number of doubles in one of CUDA's vectors of them, or else zero.
unsigned countDoubles(clang::QualType type);

/// The length of one of CUDA's vectors of floats or of doubles, or else zero.
unsigned countReals(clang::QualType type);

/// Skips the copies, temporaries and parentheses around a vector.
const clang::Expr *getVectorSource(const clang::Expr *value);

/// Whether `source` makes its vector from numbers: `make_double2(x, y)` or `{x,
/// y}`.
bool isVectorMaker(const clang::Expr *source);

/// Whether `source` can be written once for each of its members.
bool canTakeApart(const clang::Expr *source, const SourceText &text);

/// The assignment of one vector to another that `expression` is, or null.
const clang::CXXOperatorCallExpr *
getVectorAssignment(const clang::Expr *expression);

/// Adds the links that the vectors of `function` need.
void linkVectors(const clang::FunctionDecl *function, const SourceUnit &unit,
                 const SourceText &text, FunctionRecord &record);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_VECTORS_H
