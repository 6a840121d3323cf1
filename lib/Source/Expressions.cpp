//===- Expressions.cpp - Edits of expressions -----------------------------===//

#include "BodyRewriter.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace gpurw {

QualType BodyRewriter::rewrite(const Expr *expression, QualType wish) {
  expression = getWritten(expression);
  // Where nothing may change, a wish is met by a cast around all of it.
  if ((change.reach == MacroReach::None &&
       !text.isPlain(expression->getExprLoc())) ||
      (change.reach == MacroReach::Bodies &&
       text.isWholeArgument(expression->getSourceRange())))
    wish = {};
  if (isFloat(wish) && isLiteralArithmetic(expression))
    return rewriteLiterals(expression) ? wish : expression->getType();
  if (auto *group = dyn_cast<ParenExpr>(expression)) {
    loose.insert(getWritten(group->getSubExpr()));
    return rewrite(group->getSubExpr(), wish);
  }
  if (isa<DeclRefExpr, ArraySubscriptExpr>(expression) ||
      (isa<MemberExpr>(expression) && getAccessedVariable(expression)))
    return rewriteAccess(expression, wish);
  if (auto *literal = dyn_cast<IntegerLiteral>(expression))
    return rewriteInteger(literal, wish);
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
  if (auto *lambda = dyn_cast<LambdaExpr>(expression))
    rewriteLambda(lambda);
  else if (auto *construction = dyn_cast<CXXConstructExpr>(expression))
    rewriteConstruction(construction);
  else if (auto *list = dyn_cast<InitListExpr>(expression))
    rewriteList(list);
  else if (auto *values = dyn_cast<CXXStdInitializerListExpr>(expression))
    rewriteChildren(values->getSubExpr()->IgnoreImplicit());
  else
    rewriteChildren(expression);
  return expression->getType();
}

void BodyRewriter::rewriteLambda(const LambdaExpr *lambda) {
  for (auto [capture, value] :
       llvm::zip(lambda->captures(), lambda->capture_inits()))
    if (value && lambda->isInitCapture(&capture))
      restore(cast<VarDecl>(capture.getCapturedVar())->getInit());
  if (const FunctionDecl *function = lambda->getCallOperator();
      types.getChange(function).isPartOfOwner) {
    rewriteSignature(function, function);
    rewriteBody(function);
  }
}

/// A float may stand for a double between braces, unless a type is deduced from
/// it.
void BodyRewriter::rewriteList(const InitListExpr *list) {
  bool mayDeduce = list->getType()->isScalarType() ||
                   isa_and_present<ClassTemplateSpecializationDecl>(
                       list->getType()->getAsCXXRecordDecl());
  for (const Expr *element : list->inits()) {
    loose.insert(getWritten(element));
    if (!mayDeduce && isDouble(element->getType()) && element->isPRValue() &&
        isDouble(getWrittenType(element)))
      rewrite(element);
    else
      restore(element);
  }
}

void BodyRewriter::rewriteChildren(const Expr *expression) {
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

QualType BodyRewriter::rewriteAccess(const Expr *access, QualType wish) {
  if (auto *element = dyn_cast<ArraySubscriptExpr>(access)) {
    loose.insert(getWritten(element->getIdx()));
    rewrite(element->getBase());
    rewrite(element->getIdx());
  }
  const DeclRefExpr *use = getAccessedVariable(access);
  if (!use || !access->getType()->isRealType())
    return access->getType();
  if (isFloat(wish)) {
    usesAsFloat.insert(use);
    if (use == access && rewriteGlobalConstant(use))
      return wish;
  }
  QualType narrow = getNewType(cast<VarDecl>(use->getDecl()));
  return narrow.isNull() ? access->getType() : narrow;
}

bool BodyRewriter::removeCast(const ExplicitCastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  std::optional<Piece> open =
      text.findSpelling(cast->getBeginLoc(), change.reach);
  std::optional<Piece> all =
      open ? text.findIn(cast->getSourceRange(), open->layer) : std::nullopt;
  std::optional<Piece> inner =
      all ? text.findIn(operand->getSourceRange(), all->layer) : std::nullopt;
  // The parentheses of `static_cast<double>(a + b)` are the cast's own.
  if (!inner || (!isa<CStyleCastExpr>(cast) && needsParentheses(operand)))
    return false;
  StringRef gap = all->with(all->span.begin, inner->span.begin).getText();
  if (gap.contains('\n') || gap.contains("/*"))
    return false;
  edits.replace(all->with(all->span.begin, inner->span.begin), "");
  edits.replace(all->with(inner->span.end, all->span.end), "");
  return true;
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
  std::optional<Piece> named =
      text.findType(cast->getTypeInfoAsWritten()->getTypeLoc(), change.reach);
  bool isOfPrecision =
      named && isGeneric() && named->getText() == change.precision;
  bool narrows =
      !wish.isNull() && named &&
      (wish->isIntegerType() ? isWideInteger(type, context) : isDouble(type)) &&
      (!isGeneric() || isOfPrecision ||
       !type->getAs<SubstTemplateTypeParmType>());
  if (!narrows) {
    if (isOfPrecision && change.rebinds)
      edits.replace(named, "double");
    assign(operand, type);
    return type;
  }
  QualType now =
      promote(rewrite(operand, wish->isIntegerType() ? QualType() : wish));
  bool isNeedless = wish->isIntegerType() ? !isWider(now, wish)
                                          : isSame(now, wish) && !isGeneric();
  if (isNeedless && removeCast(cast))
    return now;
  edits.replace(named, spell(wish));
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
      text.findOperand(yes, change.reach) &&
      text.findOperand(no, change.reach)) {
    QualType first = narrowTo(yes, wish);
    if (!isSame(narrowTo(no, wish), wish) && !isSame(first, wish))
      addCast(yes, wish);
    return wish;
  }
  // Next to a float, a constant that loses nothing may be one too.
  auto isExact = [&](const Expr *arm) {
    auto *literal = dyn_cast<FloatingLiteral>(arm->IgnoreParenImpCasts());
    return literal &&
           static_cast<float>(literal->getValueAsApproximateDouble()) ==
               literal->getValueAsApproximateDouble();
  };
  if (isExact(yes))
    std::swap(yes, no);
  QualType first = rewrite(yes);
  bool followsFirst = isFloat(first) && isDouble(getWrittenType(yes)) &&
                      isExact(no) && text.findOperand(no, change.reach);
  QualType second = followsFirst ? narrowTo(no, first) : rewrite(no);
  if (isSame(first, second))
    return first;
  keepWide(yes, first, no, second, type);
  return type;
}

} // namespace gpurw
