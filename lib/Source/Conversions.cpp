//===- Conversions.cpp - Casts, where C++ needs them ----------------------===//

#include "BodyRewriter.h"

using namespace clang;

namespace gpurw {

QualType BodyRewriter::promote(QualType type) const {
  return context.isPromotableIntegerType(type)
             ? context.getPromotedIntegerType(type)
             : type;
}

std::string BodyRewriter::spell(QualType type) const {
  if (isFloat(type) && isGeneric())
    return change.precision;
  if (isSame(type, context.UnsignedIntTy))
    return "unsigned";
  // A typedef may be out of scope here, but these are everywhere.
  std::string name =
      type.getUnqualifiedType().getAsString(context.getPrintingPolicy());
  if (llvm::is_contained({"size_t", "int64_t", "uint64_t", "std::size_t"},
                         name))
    return name;
  return type.getCanonicalType().getUnqualifiedType().getAsString(
      context.getPrintingPolicy());
}

bool BodyRewriter::needsParentheses(const Expr *operand) const {
  operand = getWritten(operand);
  if (auto *call = dyn_cast<CXXOperatorCallExpr>(operand))
    return call->isInfixBinaryOp();
  return bareProducts.contains(operand) ||
         isa<BinaryOperator, AbstractConditionalOperator>(operand);
}

std::pair<std::string, std::string>
BodyRewriter::spellCast(const Expr *operand, QualType type) const {
  if (isFloat(type) && isGeneric() &&
      !(enclosing &&
        mayBeReadAsC(enclosing, text.getPath(enclosing->getLocation())))) {
    auto *group = dyn_cast<ParenExpr>(getWritten(operand));
    auto *inner =
        group ? dyn_cast<BinaryOperator>(getWritten(group->getSubExpr()))
              : nullptr;
    if (inner && !inner->isCommaOp() && group->getLParen().isFileID())
      return {spell(type), ""};
    return {spell(type) + "(", ")"};
  }
  if (needsParentheses(operand))
    return {"(" + spell(type) + ")(", ")"};
  return {"(" + spell(type) + ")", ""};
}

void BodyRewriter::addCast(const Expr *expression, QualType type) {
  wrapped.insert(getWritten(expression));
  const Expr *operand = text.getOperand(expression, change.reach);
  if (isFloat(type) && isDouble(operand->getType())) {
    auto *sign = dyn_cast<UnaryOperator>(operand);
    if (sign && sign->getOpcode() == UO_Minus && !isGeneric() &&
        text.isPlain(sign->getOperatorLoc()) && find(sign->getSubExpr()))
      operand = getWritten(sign->getSubExpr());
    if (useFloatCopy(operand))
      return;
  }
  std::optional<Piece> piece = find(operand);
  StringRef digits = piece ? piece->getText() : "";
  if (isa<IntegerLiteral>(operand) && isFloat(type) && !isGeneric() &&
      llvm::all_of(digits, llvm::isDigit) &&
      (digits == "0" || !digits.starts_with("0")))
    return edits.wrap(piece, "", ".0f");
  auto [before, after] = spellCast(operand, type);
  edits.wrap(piece, before, after);
}

bool BodyRewriter::isPlanned(const Stmt *node) const {
  if (!node)
    return false;
  auto *use = dyn_cast<DeclRefExpr>(node);
  return !types.get(node).isNull() ||
         (use && !types.get(use->getDecl()).isNull()) ||
         llvm::any_of(node->children(),
                      [&](const Stmt *child) { return isPlanned(child); });
}

void BodyRewriter::restore(const Expr *expression) {
  QualType now = rewrite(expression);
  // A type that was going to be converted to anyway selects the same overload.
  if (!isSame(now, getWrittenType(expression)) &&
      !isSame(now, expression->getType()))
    addCast(expression, getWrittenType(expression));
}

void BodyRewriter::assign(const Expr *expression, QualType target) {
  // The value is rounded to float anyway, so the arms of a choice may be first.
  bool roundsEarly = isFloat(target) && isDouble(getWrittenType(expression)) &&
                     isPlanned(expression);
  rewrite(expression, roundsEarly ? target : QualType());
}

bool BodyRewriter::isWider(QualType type, QualType narrow) const {
  if (narrow->isRealFloatingType())
    return type->isRealFloatingType() &&
           context.getFloatingTypeOrder(type, narrow) > 0;
  return !type->isIntegerType() || context.getTypeSize(type) > 32 ||
         (type->isUnsignedIntegerType() && narrow->isSignedIntegerType());
}

QualType BodyRewriter::narrowTo(const Expr *expression, QualType narrow) {
  QualType now = promote(rewrite(expression, narrow));
  if (!isWider(now, narrow))
    return now;
  addCast(expression, narrow);
  return narrow;
}

void BodyRewriter::makeExactly(const Expr *expression, QualType type) {
  bool isNarrow = context.getTypeSize(type) == 32;
  if (!isSame(rewrite(expression, isNarrow ? type : QualType()), type))
    addCast(expression, type);
}

void BodyRewriter::keepWide(const Expr *left, QualType leftType,
                            const Expr *right, QualType rightType,
                            QualType wide) {
  if (isSame(leftType, wide) || isSame(rightType, wide))
    return;
  // With the other side as wide as ever, or a float, a narrowed value converts
  // just as the wide one did.
  if (!isSame(leftType, getWrittenType(left)) &&
      isSame(getWrittenType(left), wide))
    addCast(left, getWrittenType(left));
  else if (!isSame(rightType, getWrittenType(right)) &&
           isSame(getWrittenType(right), wide))
    addCast(right, getWrittenType(right));
}

} // namespace gpurw
