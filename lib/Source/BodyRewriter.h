//===- BodyRewriter.h - Applies the changes to one function -----*- C++ -*-===//
//
// Each expression is edited bottom-up and reports the type that its text now
// has. Its parent then adds a cast only if C++ would otherwise compute in
// another type than the plan says, or pick another overload. So any plan gives
// text that means what the plan means.
//
// In text that also serves double, float is written as the name of the
// precision, such as `T`. With double for `T`, every edit then comes to
// nothing.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_SOURCE_BODYREWRITER_H
#define GPU_REWRITE_LIB_SOURCE_BODYREWRITER_H

#include "Editor.h"
#include "NewTypes.h"
#include "Syntax.h"

namespace gpurw {

class BodyRewriter {
public:
  BodyRewriter(const SourceText &text, const NewTypes &types,
               const FunctionChange &change, Editor &edits)
      : context(types.unit.context), text(text), types(types), change(change),
        edits(edits) {}

  /// `declaration` is one of those that hold the text of `function`.
  void rewriteSignature(const clang::FunctionDecl *declaration,
                        const clang::FunctionDecl *function);
  void rewriteDefinition(const clang::FunctionDecl *function);

private:
  using Expr = clang::Expr;
  using QualType = clang::QualType;

  // Statements.cpp
  void rewriteBody(const clang::FunctionDecl *function);
  void rewriteStatement(const clang::Stmt *statement);
  void rewriteDeclarations(const clang::DeclStmt *statement);
  void splitBefore(const clang::Decl *previous,
                   const clang::DeclStmt *statement, const std::string &type);
  void rewriteVariable(const clang::VarDecl *variable);
  void rewriteInitializer(const Expr *initializer, QualType type,
                          bool mustBeExact);
  void rewriteReturn(const Expr *value);
  QualType getNewType(const clang::VarDecl *variable) const;

  // Expressions.cpp
  /// Edits `expression` and returns its new type. With a `wish`, literals and
  /// casts take that type; the value must then be meant to be narrowed.
  QualType rewrite(const Expr *expression, QualType wish = {});
  QualType rewriteAccess(const Expr *access, QualType wish);
  QualType rewriteCast(const clang::ExplicitCastExpr *cast, QualType wish);
  bool removeCast(const clang::ExplicitCastExpr *cast);
  QualType rewriteChoice(const clang::ConditionalOperator *choice,
                         QualType wish);
  void rewriteLambda(const clang::LambdaExpr *lambda);
  void rewriteList(const clang::InitListExpr *list);
  void rewriteChildren(const Expr *expression);

  // Constants.cpp
  void findLocalConstants(const clang::FunctionDecl *function);
  QualType rewriteInteger(const clang::IntegerLiteral *literal, QualType wish);
  /// These return whether the constant is a float now.
  bool rewriteLiterals(const Expr *constant);
  bool respell(const Expr *constant, const Layer *macro);
  bool rewriteGlobalConstant(const clang::DeclRefExpr *use);
  bool addSuffixInMacro(const Expr *literal, const Expr *neighbour);

  // Operators.cpp
  QualType rewriteUnary(const clang::UnaryOperator *op, QualType wish);
  QualType rewriteBinary(const clang::BinaryOperator *op, QualType wish);
  QualType rewriteUpdate(const clang::CompoundAssignOperator *op);
  QualType spellOut(const clang::CompoundAssignOperator *op);
  QualType rewriteArithmetic(const clang::BinaryOperator *op);
  QualType chooseType(const clang::BinaryOperator *op) const;
  QualType rewriteAsFastDivision(const clang::BinaryOperator *op);
  QualType rewriteAsReciprocalRoot(const clang::BinaryOperator *op);
  /// The text of `part` where the sign of `op` is written.
  std::optional<Piece> findBeside(const clang::BinaryOperator *op,
                                  const Expr *part) const;

  // Calls.cpp
  QualType rewriteCall(const clang::CallExpr *call);
  QualType rewriteUserCall(const clang::CallExpr *call,
                           const clang::FunctionDecl *callee);
  QualType rewriteMathCall(const clang::CallExpr *call,
                           const MathFunction &function);
  bool rewriteAsProduct(const clang::CallExpr *call, int exponent);
  void rewriteConstruction(const clang::CXXConstructExpr *construction);
  /// Edits an argument for a parameter that stays, so that the call chooses as
  /// before.
  void pass(const Expr *argument, const clang::FunctionDecl *callee,
            unsigned index);

  // Pairs.cpp
  bool isPaired(const clang::VarDecl *variable) const;
  void declarePair(const clang::VarDecl *variable);
  QualType rewriteAsPair(const clang::CompoundAssignOperator *op);

  // VectorEdits.cpp
  /// Edits `value`, a `double2` or one of its kin, so that it ends up in float
  /// or in double.
  void rewriteVector(const Expr *value, bool toFloat);
  bool isFloatVector(const Expr *source) const;
  /// What to declare with in place of `old`.
  std::string spellLike(QualType old, QualType narrow) const;

  // FloatCopies.cpp
  /// Counts a cast of `operand` to float. Returns whether a copy serves
  /// instead.
  bool useFloatCopy(const Expr *operand);
  /// Returns whether more parameters are to have a copy.
  bool addFloatCopies(const clang::FunctionDecl *function);
  void declareFloatCopies(const clang::FunctionDecl *function);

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
  /// What goes before and after `operand` to cast it.
  std::pair<std::string, std::string> spellCast(const Expr *operand,
                                                QualType type) const;
  bool isWider(QualType type, QualType narrow) const;
  bool needsParentheses(const Expr *operand) const;
  bool isPlanned(const clang::Stmt *node) const;
  QualType promote(QualType type) const;
  std::string spell(QualType type) const;

  std::optional<Piece> find(const clang::Stmt *node) const {
    return text.find(node->getSourceRange(), change.reach);
  }
  bool isGeneric() const { return !change.precision.empty(); }
  bool isFloat(QualType type) const {
    return !type.isNull() && isSame(type, context.FloatTy);
  }
  static bool isSame(QualType a, QualType b) {
    return clang::ASTContext::hasSameUnqualifiedType(a, b);
  }
  static QualType getWrittenType(const Expr *expression) {
    return getWritten(expression)->getType();
  }

  const clang::ASTContext &context;
  const SourceText &text;
  const NewTypes &types;
  const FunctionChange &change;
  Editor &edits;
  const clang::FunctionDecl *enclosing = nullptr;
  /// The local constants that become floats, on the chance that all their uses
  /// want that.
  llvm::DenseSet<const clang::Decl *> floatConstants;
  llvm::DenseSet<const Expr *> usesAsFloat;
  /// The names of the floats that stand for parameters which stay double.
  llvm::DenseMap<const clang::Decl *, std::string> floatCopies;
  llvm::DenseMap<const clang::Decl *, unsigned> castsOfParameter;
  bool isInBody = false;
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
