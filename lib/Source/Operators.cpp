//===- Operators.cpp - Retypes operators ----------------------------------===//

#include "BodyRewriter.h"

using namespace clang;

namespace gpurw {

QualType BodyRewriter::rewriteUnary(const UnaryOperator *op, QualType wish) {
  const Expr *operand = op->getSubExpr();
  if (op->isIncrementDecrementOp())
    return rewrite(operand);
  // A change of sign is the same before and after rounding.
  if (isDouble(op->getType()) &&
      (op->getOpcode() == UO_Minus || op->getOpcode() == UO_Plus))
    return rewrite(operand, wish);
  if (op->getOpcode() == UO_LNot)
    rewrite(operand);
  else
    restore(operand);
  return op->getType();
}

QualType BodyRewriter::rewriteBinary(const BinaryOperator *op, QualType wish) {
  const Expr *left = op->getLHS();
  const Expr *right = op->getRHS();
  if (!op->isMultiplicativeOp())
    loose.insert(getWritten(right));
  if (op->isMultiplicativeOp() || op->isAdditiveOp() || op->isComparisonOp())
    loose.insert(getWritten(left));

  if (auto *update = dyn_cast<CompoundAssignOperator>(op))
    return rewriteUpdate(update);
  if (op->getOpcode() == BO_Assign) {
    QualType target = rewrite(left);
    if (isSame(target, left->getType()))
      assign(right, target);
    else
      rewriteInitializer(right, target, /*mustBeExact=*/false);
    return target;
  }
  if (op->isCommaOp()) {
    rewrite(left);
    return rewrite(right, wish);
  }
  if (!op->isLogicalOp() && left->getType()->isRealType() &&
      right->getType()->isRealType())
    return rewriteArithmetic(op);
  // Truth values and pointer offsets only care for the value.
  for (const Expr *operand : {left, right}) {
    if (op->isLogicalOp() || op->getType()->isPointerType())
      rewrite(operand);
    else
      restore(operand);
  }
  return op->getType();
}

QualType BodyRewriter::rewriteUpdate(const CompoundAssignOperator *op) {
  const Expr *right = op->getRHS();
  QualType target = rewrite(op->getLHS());
  QualType wide = op->getComputationLHSType();
  QualType narrow = types.get(op);
  bool targetIsNarrowed = !isSame(target, op->getLHS()->getType());
  if (target->isPointerType() || op->isShiftAssignOp() ||
      isSame(target, wide)) {
    rewrite(right);
  } else if (!narrow.isNull() &&
             (isSame(promote(target), narrow) ||
              (narrow->isRealFloatingType() && target->isIntegerType()))) {
    if (!isSame(narrowTo(right, narrow), narrow) &&
        !isSame(promote(target), narrow))
      addCast(right, narrow);
  } else if (targetIsNarrowed) {
    makeExactly(right, wide);
  } else {
    restore(right);
  }
  return target;
}

QualType BodyRewriter::rewriteArithmetic(const BinaryOperator *op) {
  const Expr *left = op->getLHS();
  const Expr *right = op->getRHS();
  QualType narrow = types.get(op);
  bool isFastDivision = types.getCheaperMath(op) &&
                        (!narrow.isNull() || !isDouble(op->getType()));
  if (isFastDivision && types.getCheaperMath(op)->rule == Rule::ReciprocalRoot)
    return rewriteAsReciprocalRoot(op);
  if (isFastDivision)
    loose.insert(getWritten(right));
  if (narrow.isNull()) {
    if (op->isShiftOp()) {
      restore(left);
      rewrite(right);
    } else {
      QualType leftType = rewrite(left);
      keepWide(left, leftType, right, rewrite(right), left->getType());
    }
  } else if (op->isShiftOp()) {
    makeExactly(left, narrow);
    rewrite(right);
  } else {
    QualType leftType = narrowTo(left, narrow);
    if (!isSame(narrowTo(right, narrow), narrow) && !isSame(leftType, narrow))
      addCast(isa<IntegerLiteral>(getWritten(right)) ? right : left, narrow);
  }
  if (isFastDivision)
    rewriteAsFastDivision(op);
  return narrow.isNull() || op->isComparisonOp() ? op->getType() : narrow;
}

QualType BodyRewriter::rewriteAsReciprocalRoot(const BinaryOperator *op) {
  reciprocalRoots.insert(getRootDivisor(op));
  rewrite(op->getRHS());
  Span dividend = file.getSpan(op->getLHS()->getSourceRange());
  if (llvm::is_contained({"1", "1.", "1.0", "1.f", "1.0f"},
                         file.getText(dividend))) {
    edits.replace(
        {dividend.begin, file.getSpan(op->getRHS()->getSourceRange()).begin},
        "");
  } else {
    narrowTo(op->getLHS(), context.FloatTy);
    edits.replace(file.getSpan(op->getOperatorLoc()), "*");
  }
  return context.FloatTy;
}

void BodyRewriter::rewriteAsFastDivision(const BinaryOperator *op) {
  Span slash = file.getSpan(op->getOperatorLoc());
  Span before{file.getSpan(op->getLHS()->getSourceRange()).end, slash.begin};
  if (file.getText(before).trim(' ').empty())
    slash.begin = before.begin;
  for (const Expr *operand : {op->getLHS(), op->getRHS()}) {
    auto *group = dyn_cast<ParenExpr>(getWritten(operand));
    auto *inner =
        group ? dyn_cast<BinaryOperator>(getWritten(group->getSubExpr()))
              : nullptr;
    if (inner && !inner->isCommaOp() && file.isWritten(group->getLParen()) &&
        !wrapped.contains(group)) {
      edits.replace(file.getSpan(group->getLParen()), "");
      edits.replace(file.getSpan(group->getRParen()), "");
    }
  }
  edits.replace(slash,
                file.getText().substr(slash.end).starts_with(" ") ? "," : ", ");
  edits.wrap(file.getSpan(op->getSourceRange()), "__fdividef(", ")");
}

} // namespace gpurw
