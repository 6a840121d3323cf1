//===- Objects.cpp - Lvalues, pointers and records ------------------------===//

#include "Surveyor.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw::storage {

static bool isNumber(const Expr *expression) {
  return expression->isPRValue() &&
         (expression->getType()->isArithmeticType() ||
          expression->getType()->isEnumeralType());
}

void Surveyor::discard(const Expr *expression) {
  expression = expression->IgnoreParens();
  // In C these are values, but nothing reads them here.
  if (auto *op = dyn_cast<BinaryOperator>(expression); op && op->isCommaOp()) {
    discard(op->getLHS());
    discard(op->getRHS());
  } else if (op && op->isAssignmentOp()) {
    assign(op);
  } else if (auto *step = dyn_cast<UnaryOperator>(expression);
             step && step->isIncrementDecrementOp()) {
    update(step, step->getSubExpr(), nullptr);
  } else if (auto *full = dyn_cast<FullExpr>(expression)) {
    discard(full->getSubExpr());
  } else if (isa<CallExpr>(expression)) {
    call(expression);
  } else if (isNumber(expression)) {
    consume(expression, {/*converts=*/true});
  } else {
    getObject(expression);
  }
}

void Surveyor::escape(const Expr *expression, const Twine &reason,
                      Depth depth) {
  if (isMap(expression->getType())) {
    MapParts parts;
    addMapParts(expression, parts);
    for (Shape result : parts.results)
      keep(result, Depth::Spelling, Rule::Tie,
           "a generic functor makes it the type of a map's results; give the "
           "functor a result type",
           expression->getExprLoc());
    return;
  }
  if (isNumber(expression))
    consume(expression, {});
  else
    keep(getObject(expression), depth, Rule::Escape, reason,
         expression->getExprLoc());
}

void Surveyor::keepInspected(const TypeSourceInfo *type) {
  if (type)
    keep(getWrittenHere(type), Depth::Spelling, Rule::Tie,
         "the code asks which type it has", type->getTypeLoc().getBeginLoc());
}

Shape Surveyor::getUnknown(const Expr *expression) {
  if (auto *identity = dyn_cast<CXXTypeidExpr>(expression);
      identity && identity->isTypeOperand())
    keepInspected(identity->getTypeOperandSourceInfo());
  for (const Stmt *child : expression->children()) {
    if (auto *part = dyn_cast_if_present<Expr>(child))
      escape(part, "it is used in a way that is not followed");
    else
      addStatement(child);
  }
  return getFixed(expression->getType(),
                  "it comes from an expression that is not followed",
                  expression->getExprLoc());
}

Shape Surveyor::getReferenced(const DeclRefExpr *reference) {
  const ValueDecl *declaration = reference->getDecl();
  if (auto *function = dyn_cast<FunctionDecl>(declaration)) {
    takeAddress(function, reference->getLocation());
    return 0;
  }
  if (auto *binding = dyn_cast<BindingDecl>(declaration);
      binding && binding->getBinding())
    return getObject(binding->getBinding());
  if (TypeLoc scope = reference->hasQualifier()
                          ? reference->getQualifierLoc().getAsTypeLoc()
                          : TypeLoc())
    getWritten(scope);
  for (const TemplateArgumentLoc &argument : reference->template_arguments())
    if (argument.getArgument().getKind() == TemplateArgument::Type)
      keepInspected(argument.getTypeSourceInfo());
  Shape shape = getDeclared(declaration);
  mention(shape, reference->getLocation());
  if (isWide(shapes.getForm(shape)))
    anchor(HeldValue::Kind::Variable, shape, reference->getLocation());
  return shape;
}

Shape Surveyor::getPointee(Shape pointer, const Expr *expression) {
  Shape target = shapes.getTarget(pointer);
  return target ? target
                : getFixed(expression->getType(), "its pointer is not followed",
                           expression->getExprLoc());
}

Shape Surveyor::getMember(const MemberExpr *member) {
  Shape base = getObject(member->getBase());
  auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
  if (field && countLanes(context.getCanonicalTagType(field->getParent())) > 0)
    return member->isArrow() ? getPointee(base, member) : base;
  Shape shape = getDeclared(member->getMemberDecl());
  mention(shape, member->getMemberLoc());
  return shape;
}

/// A number that is given an address.
Shape Surveyor::getTemporary(const Expr *expression) {
  if (!isNumber(expression))
    return getObject(expression);
  Shape shape = getImplied(expression->getType());
  store(shape, expression->getType(), expression, Binding::Deduces,
        expression->getExprLoc());
  return shape;
}

Shape Surveyor::getConverted(const CastExpr *conversion) {
  const Expr *operand = conversion->getSubExpr();
  auto *written = dyn_cast<ExplicitCastExpr>(conversion);
  Shape shape = 0;
  switch (conversion->getCastKind()) {
  case CK_ToVoid:
    discard(operand);
    return 0;
  case CK_ArrayToPointerDecay:
    shape = shapes.addPointer(getObject(operand));
    break;
  case CK_NullToPointer:
    break;
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived:
  case CK_Dynamic: {
    shape = getObject(operand);
    QualType source = operand->getType()->isPointerType()
                          ? operand->getType()->getPointeeType()
                          : operand->getType();
    if (getForm(source, context) == Form::Record)
      shape = getImplied(conversion->getType());
    break;
  }
  case CK_LValueToRValue:
    shape = getObject(operand);
    if (!operand->getType()->isPointerType())
      anchor(HeldValue::Kind::Access, shape, operand->getExprLoc());
    break;
  case CK_NoOp:
  case CK_BitCast:
  case CK_LValueBitCast:
  case CK_AddressSpaceConversion:
  case CK_ConstructorConversion:
  case CK_UserDefinedConversion:
  case CK_FunctionToPointerDecay:
    shape = getObject(operand);
    break;
  default:
    escape(operand, "its bits are taken for another type");
    shape =
        getFixed(conversion->getType(), "its pointer is made from an integer",
                 conversion->getExprLoc());
  }
  if (!written || isa<BuiltinBitCastExpr>(written))
    return shape;
  Shape target = getWrittenHere(written->getTypeInfoAsWritten());
  tie(target, shape, conversion);
  return target;
}

Shape Surveyor::getWrittenHere(const TypeSourceInfo *type) {
  llvm::SaveAndRestore<const Decl *> inside(owner, nullptr);
  return getWritten(type->getTypeLoc());
}

/// Pointer arithmetic is in elements, unless the pointer is to bytes.
Shape Surveyor::getMoved(Shape pointer, QualType type, const Expr *distance,
                         SourceLocation at) {
  Shape target = shapes.getTarget(pointer);
  bool isInBytes = type->isPointerType() &&
                   getForm(type->getPointeeType(), context) == Form::Unknown;
  if (isInBytes && distance) {
    useBytes(distance, CountUse::Kind::Offset, target);
    return pointer;
  }
  if (distance)
    consume(distance, {/*converts=*/true});
  if (isInBytes ||
      (type->isPointerType() && type->getPointeeType()->isArithmeticType() &&
       !isWide(getForm(type->getPointeeType(), context)) &&
       shapes.getForm(target) != Form::Other))
    keep(target, Depth::Layout, Rule::ByteCount,
         "a pointer of another type steps through it", at);
  if (isWide(shapes.getForm(target)))
    program.indexed.push_back({HeldValue::Kind::Access, locate(at), target});
  return pointer;
}

Shape Surveyor::getUnaryObject(const UnaryOperator *op) {
  const Expr *operand = op->getSubExpr();
  if (op->isIncrementDecrementOp())
    return update(op, operand, nullptr);
  if (op->getOpcode() == UO_Deref)
    return getPointee(getObject(operand), op);
  if (op->getOpcode() == UO_Extension || op->getOpcode() == UO_Plus)
    return getObject(operand);
  if (op->getOpcode() != UO_AddrOf)
    return getUnknown(op);
  Shape shape = getObject(operand);
  if (op->getType()->isMemberPointerType())
    escape(shape, "a pointer to a member leads to it", op->getExprLoc());
  if (auto *member = dyn_cast<MemberExpr>(operand->IgnoreParens());
      member && operand->getType()->isArithmeticType())
    if (auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
        field && !isLibrary(field))
      program.addressedFields.emplace_back(getRecord(field->getParent()),
                                           shape);
  return shapes.addPointer(shape);
}

Shape Surveyor::getBinaryObject(const BinaryOperator *op) {
  if (op->isAssignmentOp())
    return assign(op);
  if (op->isCommaOp()) {
    discard(op->getLHS());
    return getObject(op->getRHS());
  }
  if (!op->isAdditiveOp() || !op->getType()->isPointerType())
    return getUnknown(op);
  bool isLeft = op->getLHS()->getType()->isPointerType();
  return getMoved(getObject(isLeft ? op->getLHS() : op->getRHS()),
                  op->getType(), isLeft ? op->getRHS() : op->getLHS(),
                  op->getExprLoc());
}

Shape Surveyor::getAllocated(const CXXNewExpr *allocation) {
  Shape element = getWrittenHere(allocation->getAllocatedTypeSourceInfo());
  if (const Expr *count = allocation->getArraySize().value_or(nullptr)) {
    if (getForm(allocation->getAllocatedType(), context) == Form::Unknown)
      useBytes(count, CountUse::Kind::Length, element);
    else
      consume(count, {/*converts=*/true});
  }
  for (const Expr *argument : allocation->placement_arguments()) {
    if (argument->getType()->isPointerType())
      tie(element, shapes.getTarget(getObject(argument)), allocation);
    else
      discard(argument);
  }
  if (const Expr *value = allocation->getInitializer())
    initialize(element, value->getType(), value, Binding::Converts);
  return shapes.addPointer(element);
}

Shape Surveyor::getChoice(const ConditionalOperator *choice) {
  addCondition(choice);
  Shape first = getObject(choice->getTrueExpr());
  Shape second = getObject(choice->getFalseExpr());
  tie(first, second, choice);
  return first ? first : second;
}

/// What stands for `expression` without changing it.
static const Expr *unwrap(const Expr *expression) {
  if (auto *full = dyn_cast<FullExpr>(expression))
    return full->getSubExpr();
  if (auto *bound = dyn_cast<CXXBindTemporaryExpr>(expression))
    return bound->getSubExpr();
  if (auto *argument = dyn_cast<CXXDefaultArgExpr>(expression))
    return argument->getExpr();
  if (auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expression))
    return rewritten->getSemanticForm();
  if (auto *property = dyn_cast<PseudoObjectExpr>(expression);
      property && property->getResultExpr())
    return property->getResultExpr();
  if (auto *opaque = dyn_cast<OpaqueValueExpr>(expression);
      opaque && opaque->getSourceExpr())
    return opaque->getSourceExpr();
  if (auto *loop = dyn_cast<ArrayInitLoopExpr>(expression))
    return loop->getCommonExpr();
  if (auto *parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(expression))
    return parameter->getReplacement();
  return expression->IgnoreParens();
}

const Expr *getInner(const Expr *expression) {
  while (unwrap(expression) != expression)
    expression = unwrap(expression);
  return expression;
}

Shape Surveyor::getObject(const Expr *expression) {
  expression = getInner(expression);
  if (isNumber(expression))
    return getTemporary(expression);
  if (auto *reference = dyn_cast<DeclRefExpr>(expression))
    return getReferenced(reference);
  if (auto *member = dyn_cast<MemberExpr>(expression))
    return getMember(member);
  if (auto *conversion = dyn_cast<CastExpr>(expression))
    return getConverted(conversion);
  if (auto *element = dyn_cast<ArraySubscriptExpr>(expression))
    return getPointee(getMoved(getObject(element->getBase()),
                               element->getBase()->getType(), element->getIdx(),
                               element->getExprLoc()),
                      element);
  if (auto *op = dyn_cast<UnaryOperator>(expression))
    return getUnaryObject(op);
  if (auto *op = dyn_cast<BinaryOperator>(expression))
    return getBinaryObject(op);
  if (isa<CallExpr, CXXConstructExpr>(expression))
    return call(expression);
  if (auto *choice = dyn_cast<ConditionalOperator>(expression))
    return getChoice(choice);
  if (auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expression))
    return getObject(temporary->getSubExpr());
  if (auto *list = dyn_cast<CXXStdInitializerListExpr>(expression))
    return shapes.addPointer(getObject(list->getSubExpr()));
  if (auto *allocation = dyn_cast<CXXNewExpr>(expression))
    return getAllocated(allocation);
  if (auto *literal = dyn_cast<CompoundLiteralExpr>(expression)) {
    Shape shape = getWrittenHere(literal->getTypeSourceInfo());
    initialize(shape, literal->getType(), literal->getInitializer(),
               Binding::Converts);
    return shape;
  }
  if (isa<InitListExpr, CXXParenListInitExpr>(expression)) {
    Shape shape = getImplied(expression->getType());
    initialize(shape, expression->getType(), expression, Binding::Converts);
    return shape;
  }
  if (auto *lambda = dyn_cast<LambdaExpr>(expression)) {
    for (const LambdaCapture &capture : lambda->captures())
      if (lambda->isInitCapture(&capture))
        addVariable(cast<VarDecl>(capture.getCapturedVar()));
    return getImplied(lambda->getType());
  }
  if (auto *release = dyn_cast<CXXDeleteExpr>(expression))
    discard(release->getArgument());
  if (isa<CXXThisExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr,
          CXXDefaultInitExpr, StringLiteral, PredefinedExpr,
          CXXNullPtrLiteralExpr, GNUNullExpr, CXXDeleteExpr>(expression))
    return getImplied(expression->getType());
  return getUnknown(expression);
}

} // namespace gpurw::storage
