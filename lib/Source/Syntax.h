//===- Syntax.h - Questions about syntax ------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_SYNTAX_H
#define GPU_REWRITE_LIB_SOURCE_SYNTAX_H

#include "gpu-rewrite/Source/Sites.h"
#include "clang/AST/ExprCXX.h"

namespace gpurw {

/// Skips the conversions and temporaries that have no text.
const clang::Expr *getWritten(const clang::Expr *expression);

/// The use of a variable that `expression` is, or is an element or a vector's
/// member of. A parameter that is a pointer counts as an array.
const clang::DeclRefExpr *getAccessedVariable(const clang::Expr *expression);

/// The use of the variable that the pointer `argument` leads to, if it does.
const clang::DeclRefExpr *getAddressedVariable(const clang::Expr *argument);

/// The type of the numbers that a variable is, holds, refers or points to.
clang::QualType getNumberType(const clang::VarDecl *variable);

/// Whether `variable` is a double, or an array of them, that holds only
/// constants.
bool isDoubleConstant(const clang::VarDecl *variable);

/// Whether `expression` is made of nothing but literals and operators.
bool isLiteralArithmetic(const clang::Expr *expression);

/// The divisor of `op` if that is a call of `sqrt`.
const clang::CallExpr *getRootDivisor(const clang::BinaryOperator *op);

/// Where the name stands in `ns::name`, `object.name` or `name`.
clang::SourceLocation getNameLocation(const clang::Expr *reference);

/// The arguments of `call` that its callee has parameters for.
llvm::ArrayRef<const clang::Expr *> getArguments(const clang::CallExpr *call);

/// Where the line tables have `call`.
SourcePosition getCallPosition(const clang::Expr *call,
                               const clang::ASTContext &context);

/// Whether the compiler works `call` out, so that it must stay as it is.
bool isConstantCall(const clang::CallExpr *call,
                    const clang::ASTContext &context);

/// The declaration that holds the text of `function`.
const clang::FunctionDecl *getPattern(const clang::FunctionDecl *function);

/// Whether the `return` statements decide the type of the result.
bool hasDeducedResult(const clang::FunctionDecl *function);

/// Whether `initializer` is a list of nothing but zeros.
bool isAllZero(const clang::Expr *initializer,
               const clang::ASTContext &context);

bool runsOnHost(const clang::FunctionDecl *function);

/// Whether a C compiler may also read `function`, whose text is in the file at
/// `path`.
bool mayBeReadAsC(const clang::FunctionDecl *function, llvm::StringRef path);

/// Spells `value` as a float literal that reads back as `value` rounded once.
std::string spellAsFloat(llvm::StringRef spelling, llvm::APFloat value);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_SYNTAX_H
