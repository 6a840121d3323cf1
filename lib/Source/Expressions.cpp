//===- Expressions.cpp - Retypes literals, casts and choices --------------===//

#include "BodyRewriter.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace gpurw {

QualType BodyRewriter::rewrite(const Expr *expression, QualType wish) {
  expression = getWritten(expression);
  // Nothing inside a macro changes: a wish is met by a cast around all of it.
  if (!file.isWritten(expression->getExprLoc()))
    wish = {};
  if (auto *group = dyn_cast<ParenExpr>(expression)) {
    loose.insert(getWritten(group->getSubExpr()));
    return rewrite(group->getSubExpr(), wish);
  }
  if (isa<DeclRefExpr, ArraySubscriptExpr>(expression))
    return rewriteAccess(expression);
  if (isa<FloatingLiteral, IntegerLiteral>(expression))
    return rewriteLiteral(expression, wish);
  if (auto *op = dyn_cast<UnaryOperator>(expression))
    return rewriteUnary(op, wish);
  if (auto *op = dyn_cast<BinaryOperator>(expression))
    return rewriteBinary(op, wish);
  if (auto *call = dyn_cast<CallExpr>(expression))
    return rewriteCall(call);
  if (auto *cast = dyn_cast<ExplicitCastExpr>(expression))
    return rewriteCast(cast, wish);
  if (auto *choice = dyn_cast<ConditionalOperator>(expression))
    return rewriteChoice(choice, wish);
  rewriteChildren(expression);
  return expression->getType();
}

void BodyRewriter::rewriteChildren(const Expr *expression) {
  if (auto *lambda = dyn_cast<LambdaExpr>(expression)) {
    for (const Expr *capture : lambda->capture_inits())
      if (capture)
        restore(capture);
    if (!lambda->isGenericLambda())
      rewriteBody(lambda->getCallOperator());
    return;
  }
  // These hold two views of one text, or are never evaluated.
  if (isa<PseudoObjectExpr, UnaryExprOrTypeTraitExpr>(expression))
    return;
  for (const Stmt *child : expression->children()) {
    if (auto *operand = dyn_cast_if_present<Expr>(child))
      restore(operand);
    else
      rewriteStatement(child);
  }
}

QualType BodyRewriter::rewriteAccess(const Expr *access) {
  if (auto *element = dyn_cast<ArraySubscriptExpr>(access)) {
    rewrite(element->getBase());
    rewrite(element->getIdx());
  }
  const DeclRefExpr *use = getAccessedVariable(access);
  QualType narrow = use ? types.get(use->getDecl()) : QualType();
  return narrow.isNull() || !access->getType()->isRealType() ? access->getType()
                                                             : narrow;
}

QualType BodyRewriter::rewriteLiteral(const Expr *literal, QualType wish) {
  if (wish.isNull())
    return literal->getType();
  Span span = file.getSpan(literal->getSourceRange());
  StringRef spelling = file.getText(span);
  if (auto *real = dyn_cast<FloatingLiteral>(literal)) {
    double size = std::abs(real->getValueAsApproximateDouble());
    bool fits = size == 0 || (size >= 0x1p-149 && size <= 0x1.fffffep127);
    if (!isDouble(real->getType()) || !wish->isRealFloatingType() || !fits)
      return literal->getType();
    edits.replace(span, spellAsFloat(spelling, real->getValue()));
    return wish;
  }
  if (!isWideInteger(literal->getType(), context) || !wish->isIntegerType() ||
      !cast<IntegerLiteral>(literal)->getValue().isIntN(31))
    return literal->getType();
  edits.replace(span, (spelling.rtrim("uUlLzZ") +
                       (wish->isUnsignedIntegerType() ? "u" : ""))
                          .str());
  return wish;
}

QualType BodyRewriter::rewriteCast(const ExplicitCastExpr *cast,
                                   QualType wish) {
  const Expr *operand = cast->getSubExpr();
  QualType type = cast->getType();
  if (!type->isRealType() || cast->isGLValue() ||
      !getWrittenType(operand)->isRealType() || isa<BuiltinBitCastExpr>(cast) ||
      isa<InitListExpr>(operand)) {
    restore(operand);
    return type;
  }
  std::optional<Span> named =
      file.findTypeSpan(cast->getTypeInfoAsWritten()->getTypeLoc());
  bool narrows =
      !wish.isNull() && named && file.hasSpan(operand) &&
      (wish->isIntegerType() ? isWideInteger(type, context) : isDouble(type));
  if (!narrows) {
    assign(operand, type);
    return type;
  }
  QualType now = rewrite(operand, wish->isIntegerType() ? QualType() : wish);
  if (isSame(now, wish) &&
      (isa<CStyleCastExpr>(cast) ||
       isa<FloatingLiteral, DeclRefExpr>(getWritten(operand))) &&
      file.hasSpan(cast) && file.isWritten(operand->getExprLoc())) {
    Span all = file.getSpan(cast->getSourceRange());
    Span inner = file.getSpan(operand->getSourceRange());
    edits.replace({all.begin, inner.begin}, "");
    edits.replace({inner.end, all.end}, "");
  } else {
    edits.replace(*named, spell(wish));
  }
  return wish;
}

QualType BodyRewriter::rewriteChoice(const ConditionalOperator *choice,
                                     QualType wish) {
  const Expr *yes = choice->getTrueExpr();
  const Expr *no = choice->getFalseExpr();
  QualType type = choice->getType();
  rewrite(choice->getCond());
  if (!isDouble(type) && !isWideInteger(type, context)) {
    restore(yes);
    restore(no);
    return type;
  }
  loose.insert(getWritten(yes));
  loose.insert(getWritten(no));
  if (!wish.isNull() && wish->isIntegerType() == type->isIntegerType() &&
      file.isWritten(choice->getQuestionLoc()) && file.hasSpan(yes) &&
      file.hasSpan(no)) {
    QualType first = narrowTo(yes, wish);
    if (!isSame(narrowTo(no, wish), wish) && !isSame(first, wish))
      addCast(yes, wish);
    return wish;
  }
  QualType first = rewrite(yes);
  QualType second = rewrite(no);
  if (isSame(first, second))
    return first;
  keepWide(yes, first, no, second, type);
  return type;
}

} // namespace gpurw
