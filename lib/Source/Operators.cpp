//===- Operators.cpp - Edits of operators ---------------------------------===//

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
  if (op->getOpcode() == UO_LNot || op->getOpcode() == UO_AddrOf)
    rewrite(operand);
  else
    restore(operand);
  return op->getOpcode() == UO_Deref ? rewriteAccess(op, {}) : op->getType();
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

std::optional<Piece> BodyRewriter::findBeside(const BinaryOperator *op,
                                              const Expr *part) const {
  std::optional<Piece> sign =
      text.findSpelling(op->getOperatorLoc(), change.reach);
  return sign ? text.findIn(part->getSourceRange(), sign->layer) : std::nullopt;
}

/// `x += y` becomes `x = (float)x + y`, and `x /= y` may take the intrinsic.
QualType BodyRewriter::spellOut(const CompoundAssignOperator *op) {
  const Expr *right = op->getRHS();
  std::optional<Piece> target = findBeside(op, op->getLHS());
  size_t earlier = edits.size();
  QualType type = rewrite(op->getLHS());
  std::optional<std::string> name =
      target ? edits.takeText(earlier, *target) : std::nullopt;
  if (!name || StringRef(*name).contains('\n')) {
    edits.fail();
    return type;
  }
  edits.replace(target, *name);
  edits.replace(text.findSpelling(op->getOperatorLoc(), change.reach), "=");
  if (types.getCheaperMath(op).math) {
    rewrite(right, context.FloatTy);
    edits.wrap(findBeside(op, right), "__fdividef(" + *name + ", ", ")");
    return type;
  }
  BinaryOperatorKind sign =
      BinaryOperator::getOpForCompoundAssignment(op->getOpcode());
  narrowTo(right, context.FloatTy);
  auto *inner = dyn_cast<BinaryOperator>(getWritten(right));
  bool bindsTighter = BinaryOperator::isAdditiveOp(sign) &&
                      ((inner && inner->isMultiplicativeOp()) ||
                       bareProducts.contains(getWritten(right)));
  bool isBare = bindsTighter || !needsParentheses(right) ||
                wrapped.contains(getWritten(right));
  auto [before, after] = spellCast(op->getLHS(), context.FloatTy);
  edits.wrap(findBeside(op, right),
             before + *name + after + " " +
                 BinaryOperator::getOpcodeStr(sign).str() +
                 (isBare ? " " : " ("),
             isBare ? "" : ")");
  return type;
}

QualType BodyRewriter::rewriteUpdate(const CompoundAssignOperator *op) {
  if (types.getCheaperMath(op).math == Rule::FloatPair)
    return rewriteAsPair(op);
  const Expr *right = op->getRHS();
  QualType wide = op->getComputationLHSType();
  QualType narrow = types.get(op);
  const DeclRefExpr *use = getAccessedVariable(op->getLHS());
  bool staysDouble = isDouble(op->getLHS()->getType()) &&
                     (!use || types.get(use->getDecl()).isNull());
  if ((isFloat(narrow) && staysDouble) ||
      (types.getCheaperMath(op).math && (isFloat(narrow) || isFloat(wide))))
    return spellOut(op);

  QualType target = rewrite(op->getLHS());
  if (target->isPointerType() || op->isShiftAssignOp() ||
      isSame(target, wide)) {
    rewrite(right);
  } else if (!narrow.isNull() &&
             (isSame(promote(target), narrow) ||
              (narrow->isRealFloatingType() && target->isIntegerType()))) {
    if (!isSame(narrowTo(right, narrow), narrow) &&
        !isSame(promote(target), narrow))
      addCast(right, narrow);
  } else if (!isSame(target, op->getLHS()->getType())) {
    makeExactly(right, wide);
  } else {
    restore(right);
  }
  return target;
}

/// Where either 32-bit type would do, an operand that is unsigned already needs
/// no cast.
QualType BodyRewriter::chooseType(const BinaryOperator *op) const {
  auto isUnsigned = [&](const Expr *operand) {
    operand = operand->IgnoreParenImpCasts();
    if (auto *cast = dyn_cast<ExplicitCastExpr>(operand);
        cast && isWideInteger(cast->getType(), context))
      operand = cast->getSubExpr()->IgnoreParenImpCasts();
    auto *inner = dyn_cast<BinaryOperator>(operand);
    QualType type =
        inner && !inner->isAssignmentOp() && !inner->isComparisonOp()
            ? chooseType(inner)
            : QualType();
    return isSame(type.isNull() ? operand->getType() : type,
                  context.UnsignedIntTy);
  };
  QualType narrow = types.get(op);
  if (!narrow.isNull() && types.fitsUnsigned(op) && !op->isShiftOp() &&
      (isUnsigned(op->getLHS()) || isUnsigned(op->getRHS())))
    return context.UnsignedIntTy;
  return narrow;
}

QualType BodyRewriter::rewriteArithmetic(const BinaryOperator *op) {
  const Expr *left = op->getLHS();
  const Expr *right = op->getRHS();
  QualType narrow = chooseType(op);
  if (std::optional<Rule> math = types.getCheaperMath(op).math;
      math && (!narrow.isNull() || !isDouble(op->getType())))
    return math == Rule::ReciprocalRoot ? rewriteAsReciprocalRoot(op)
                                        : rewriteAsFastDivision(op);

  if (narrow.isNull() && op->isShiftOp()) {
    restore(left);
    rewrite(right);
  } else if (narrow.isNull()) {
    QualType leftType = rewrite(left);
    keepWide(left, leftType, right, rewrite(right), left->getType());
  } else if (op->isShiftOp()) {
    makeExactly(left, narrow);
    rewrite(right);
  } else {
    QualType leftType =
        addSuffixInMacro(left, right) ? narrow : narrowTo(left, narrow);
    QualType rightType =
        addSuffixInMacro(right, left) ? narrow : narrowTo(right, narrow);
    if (!isSame(rightType, narrow) && !isSame(leftType, narrow))
      addCast(isa<IntegerLiteral>(getWritten(right)) ? right : left, narrow);
  }
  return narrow.isNull() || op->isComparisonOp() ? op->getType() : narrow;
}

QualType BodyRewriter::rewriteAsReciprocalRoot(const BinaryOperator *op) {
  reciprocalRoots.insert(getRootDivisor(op));
  std::optional<Piece> dividend = findBeside(op, op->getLHS());
  std::optional<Piece> divisor = findBeside(op, op->getRHS());
  rewrite(op->getRHS());
  if (dividend && divisor &&
      llvm::is_contained({"1", "1.", "1.0", "1.f", "1.0f"},
                         dividend->getText()) &&
      dividend->with(dividend->span.end, divisor->span.begin)
              .getText()
              .trim(' ') == "/") {
    edits.replace(dividend->with(dividend->span.begin, divisor->span.begin),
                  "");
  } else {
    narrowTo(op->getLHS(), context.FloatTy);
    edits.replace(text.findSpelling(op->getOperatorLoc(), change.reach), "*");
  }
  return context.FloatTy;
}

QualType BodyRewriter::rewriteAsFastDivision(const BinaryOperator *op) {
  std::optional<Piece> slash =
      text.findSpelling(op->getOperatorLoc(), change.reach);
  std::optional<Piece> dividend = findBeside(op, op->getLHS());
  if (!dividend) {
    edits.fail();
    return context.FloatTy;
  }
  loose.insert(getWritten(op->getRHS()));
  for (const Expr *operand : {op->getLHS(), op->getRHS()}) {
    rewrite(operand, isDouble(op->getType()) ? context.FloatTy : QualType());
    auto *group = dyn_cast<ParenExpr>(getWritten(operand));
    auto *inner =
        group ? dyn_cast<BinaryOperator>(getWritten(group->getSubExpr()))
              : nullptr;
    if (inner && !inner->isCommaOp() && text.isPlain(group->getLParen()) &&
        text.isPlain(group->getRParen())) {
      edits.replace(text.findSpelling(group->getLParen()), "");
      edits.replace(text.findSpelling(group->getRParen()), "");
    }
  }
  if (slash->with(dividend->span.end, slash->span.begin)
          .getText()
          .trim(' ')
          .empty())
    slash->span.begin = dividend->span.end;
  edits.replace(slash,
                llvm::isSpace(slash->buffer[slash->span.end]) ? "," : ", ");
  edits.wrap(findBeside(op, op), "__fdividef(", ")");
  return context.FloatTy;
}

} // namespace gpurw
