//===- FloatNames.h - How code names its float type -------------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_FLOATNAMES_H
#define GPU_REWRITE_SOURCE_FLOATNAMES_H

#include "gpu-rewrite/Source/Promotions.h"

namespace gpurw {

struct FloatName {
  /// Empty for plain `float`.
  std::string name;
  bool isTemplateParameter = false;
};

/// A name for the floats of `accident` that follows them if a template
/// argument, a typedef or a macro makes them doubles.
FloatName findFloatName(const DoubleExpression &accident);

/// The expression of `body` that has the text and the kind of `value`, or null.
const clang::Expr *findCounterpart(const clang::Stmt *body,
                                   const clang::Expr *value);

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_FLOATNAMES_H
