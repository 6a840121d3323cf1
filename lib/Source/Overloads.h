//===- Overloads.h - What a call would choose after an edit -----*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_OVERLOADS_H
#define GPU_REWRITE_LIB_SOURCE_OVERLOADS_H

#include "clang/AST/ExprCXX.h"

namespace gpurw {

/// Whether a call of the name of `function` with floats would find a float
/// form.
bool hasFloatOverload(const clang::FunctionDecl *function);

/// Whether another function of the same name takes as many arguments.
bool isOverloaded(const clang::FunctionDecl *function);

/// Whether `function` takes one of CUDA's vectors, and the places and lengths
/// of its vectors tell it from its overloads in either precision.
bool isChosenByVectors(const clang::FunctionDecl *function);

/// Whether `function` or another instance of its template is written out. Such
/// a specialisation would no longer match an edited template, or would catch a
/// call that passes other types.
bool isSpecialized(const clang::FunctionDecl *function);

/// Whether a call might choose something else once the argument for parameter
/// `index` is a float and no longer a double.
bool isSwayedByFloat(const clang::FunctionDecl *function, unsigned index);

/// Whether `call` takes only numbers, and would find an overload or an
/// instantiation for float if each double among them were one.
bool hasFloatForm(const clang::CallExpr *call);

/// The position among its template's parameters of the one that parameter
/// `index` of `function` is deduced into, if that is the whole of its type.
std::optional<unsigned> getDeducedParameter(const clang::FunctionDecl *function,
                                            unsigned index);

/// The template arguments that are written in `call`.
llvm::ArrayRef<clang::TemplateArgumentLoc>
getTemplateArguments(const clang::CallExpr *call);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_OVERLOADS_H
