//===- BodyRewriter.h - Retypes the statements of one function --*- C++ -*-===//
//
// Each expression is edited bottom-up and reports the type that its text now
// has. Its parent then adds a cast only if C++ would otherwise compute in
// another type than the plan says, or pick another overload. So any plan gives
// text that means what the plan means.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_SOURCE_BODYREWRITER_H
#define GPU_REWRITE_LIB_SOURCE_BODYREWRITER_H

#include "NewTypes.h"

namespace gpurw {

class BodyRewriter {
public:
  BodyRewriter(const clang::ASTContext &context, const NewTypes &types,
               EditList &edits)
      : context(context), file(context), types(types), edits(edits) {}

  void rewriteBody(const clang::FunctionDecl *function);

private:
  using Expr = clang::Expr;
  using QualType = clang::QualType;

  // Statements.cpp
  void rewriteStatement(const clang::Stmt *statement);
  void rewriteVariable(const clang::VarDecl *variable);
  void rewriteInitializer(const Expr *initializer, QualType type,
                          bool mustBeExact);
  void rewriteReturn(const Expr *value);

  // Expressions.cpp
  /// Edits `expression` and returns its new type. With a `wish`, literals and
  /// casts take that type; the value must then be meant to be narrowed.
  QualType rewrite(const Expr *expression, QualType wish = {});
  QualType rewriteAccess(const Expr *access);
  QualType rewriteLiteral(const Expr *literal, QualType wish);
  QualType rewriteCast(const clang::ExplicitCastExpr *cast, QualType wish);
  QualType rewriteChoice(const clang::ConditionalOperator *choice,
                         QualType wish);
  void rewriteChildren(const Expr *expression);

  // Operators.cpp
  QualType rewriteUnary(const clang::UnaryOperator *op, QualType wish);
  QualType rewriteBinary(const clang::BinaryOperator *op, QualType wish);
  QualType rewriteUpdate(const clang::CompoundAssignOperator *op);
  QualType rewriteArithmetic(const clang::BinaryOperator *op);
  void rewriteAsFastDivision(const clang::BinaryOperator *op);
  QualType rewriteAsReciprocalRoot(const clang::BinaryOperator *op);

  // Calls.cpp
  QualType rewriteCall(const clang::CallExpr *call);
  QualType rewriteMathCall(const clang::CallExpr *call,
                           const MathFunction &function);
  bool rewriteAsProduct(const clang::CallExpr *call, int exponent);

  // Conversions.cpp
  /// Edits `expression`, which must end up with the type it had.
  void restore(const Expr *expression);
  /// Edits `expression`, whose value is stored as a `target` that stays.
  void assign(const Expr *expression, QualType target);
  /// Edits `expression` so that it converts to `narrow` without widening what
  /// it meets, and returns its type after promotion.
  QualType narrowTo(const Expr *expression, QualType narrow);
  void makeExactly(const Expr *expression, QualType type);
  /// Casts one of two operands, if need be, for them to meet in `wide` still.
  void keepWide(const Expr *left, QualType leftType, const Expr *right,
                QualType rightType, QualType wide);
  void addCast(const Expr *expression, QualType type);
  bool needsParentheses(const Expr *operand) const;
  bool isPlanned(const clang::Stmt *node) const;
  QualType promote(QualType type) const;
  std::string spell(QualType type) const;
  bool isSame(QualType a, QualType b) const {
    return clang::ASTContext::hasSameUnqualifiedType(a, b);
  }
  static QualType getWrittenType(const Expr *expression) {
    return getWritten(expression)->getType();
  }

  const clang::ASTContext &context;
  MainFile file;
  const NewTypes &types;
  EditList &edits;
  const clang::FunctionDecl *enclosing = nullptr;
  /// Expressions in places where a product needs no parentheses.
  llvm::DenseSet<const Expr *> loose;
  /// Expressions that were given a cast.
  llvm::DenseSet<const Expr *> wrapped;
  /// Calls of `pow` that became products without parentheses.
  llvm::DenseSet<const Expr *> bareProducts;
  /// Calls of `sqrt` that are to become `rsqrtf`.
  llvm::DenseSet<const Expr *> reciprocalRoots;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_BODYREWRITER_H
