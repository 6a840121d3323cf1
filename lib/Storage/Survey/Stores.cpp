//===- Stores.cpp - Where values enter memory -----------------------------===//

#include "../../Source/Syntax.h"
#include "Surveyor.h"
#include "gpu-rewrite/Source/Sites.h"
#include <cfloat>

using namespace clang;

namespace gpurw::storage {

static constexpr double smallestFloatScale = FLT_MIN_EXP - 1;
static constexpr double largestFloatScale = FLT_MAX_EXP;

/// The wide type, as a cast would spell it anywhere.
static std::string spellWide(QualType type, const ASTContext &context) {
  if (type->isFloatingType() || countLanes(type) > 0)
    return "double";
  for (auto *alias = type->getAs<TypedefType>(); alias;
       alias = alias->desugar()->getAs<TypedefType>())
    if (StringRef name = alias->getDecl()->getName();
        name == "size_t" || name == "int64_t" || name == "uint64_t")
      return name.str();
  return type.getCanonicalType().getUnqualifiedType().getAsString(
      context.getPrintingPolicy());
}

void Surveyor::repair(Repair::Kind kind, Shape shape, const Expr *expression,
                      Shape notWith) {
  Text where = findText(expression);
  // The template's other instances have no use for the edit.
  if (isParameterHere(shape) ||
      (kind == Repair::Kind::CheckUpdate && !context.getLangOpts().CPlusPlus))
    where = {};
  program.repairs.push_back({kind, shape, where, locate(expression), frame.id,
                             spellWide(expression->getType(), context), 0,
                             notWith});
}

/// Whether every value of `expression` is one of `int`, or of `unsigned`.
static bool fits(const Expr *expression, bool isSigned,
                 const ASTContext &context) {
  expression = getInner(expression);
  if (Expr::EvalResult result; !expression->isValueDependent() &&
                               expression->EvaluateAsInt(result, context))
    return isSigned ? result.Val.getInt().isRepresentableByInt64() &&
                          llvm::isInt<32>(result.Val.getInt().getExtValue())
                    : result.Val.getInt().isNonNegative() &&
                          result.Val.getInt().isIntN(32);
  QualType type = expression->getType();
  if (!type->isIntegralOrEnumerationType())
    return false;
  unsigned width = context.getIntWidth(type);
  if (type->isSignedIntegerOrEnumerationType() ? isSigned && width <= 32
                                               : width + isSigned <= 32)
    return true;
  auto isSmall = [&](const Expr *limit) {
    return fits(limit, true, context) && fits(limit, false, context);
  };
  if (auto *conversion = dyn_cast<CastExpr>(expression);
      conversion &&
      llvm::is_contained({CK_IntegralCast, CK_NoOp}, conversion->getCastKind()))
    return width == 64 &&
           (type->isSignedIntegerType() || !isSigned ||
            isSmall(conversion->getSubExpr())) &&
           fits(conversion->getSubExpr(), isSigned, context);
  if (auto *choice = dyn_cast<ConditionalOperator>(expression))
    return fits(choice->getTrueExpr(), isSigned, context) &&
           fits(choice->getFalseExpr(), isSigned, context);
  auto *op = dyn_cast<BinaryOperator>(expression);
  if (op && op->getOpcode() == BO_Rem)
    return (isSigned || type->isUnsignedIntegerType()) &&
           fits(op->getRHS(), isSigned, context);
  return op && op->getOpcode() == BO_And &&
         (isSmall(op->getLHS()) || isSmall(op->getRHS()));
}

void Surveyor::noteStored(Shape target, const Number &number,
                          const Expr *value) {
  if (number.count)
    program.storedCounts.emplace_back(target, number.count);
  else if (value->getType()->isIntegerType())
    program.storedCounts.emplace_back(target, 0);
  Form form = shapes.getForm(target);
  if (!isWide(form))
    return;
  for (Shape origin : number.origins)
    if ((shapes.getForm(origin) == Form::Double) == (form == Form::Double))
      program.flows.emplace_back(origin, target);
  auto taint = [&](StringRef reason) {
    program.taints.push_back(
        {target, Rule::IntegerRange, reason.str(), locate(value)});
  };
  if (form == Form::Double) {
    if (number.scale < smallestFloatScale || number.scale >= largestFloatScale)
      program.taints.push_back(
          {target, Rule::Magnitude,
           "it is given a value outside the range of float", locate(value)});
    return;
  }
  if (!number.taint.empty())
    taint(number.taint);
  else if (!value->isValueDependent() && value->isEvaluatable(context) &&
           !fits(value, form == Form::Signed, context))
    taint("it is given a constant that does not fit 32 bits");
  else if (number.scale >= 31 + (form == Form::Unsigned))
    taint("its constants take it beyond 32 bits");
  else if (number.hasProduct && llvm::is_contained(number.origins, target))
    taint("it is multiplied again and again, like a hash");
}

Number Surveyor::evaluateBound(const Expr *value) {
  value = getInner(value);
  if (auto *temporary = dyn_cast<MaterializeTemporaryExpr>(value))
    return evaluate(temporary->getSubExpr());
  if (auto *conversion = dyn_cast<ImplicitCastExpr>(value);
      conversion && conversion->getCastKind() == CK_NoOp)
    return evaluateBound(conversion->getSubExpr());
  return value->isGLValue() ? load(getObject(value), value) : evaluate(value);
}

void Surveyor::storeNumber(Shape target, Number number, const Expr *value,
                           Binding binding, SourceLocation at,
                           Access::Kind use) {
  Form form = shapes.getForm(target);
  Shape source = shapes.getForm(number.shape) == form ? number.shape : 0;
  bool isDeduced = binding == Binding::Deduces;
  // The variable of a range-based loop has no text for its value.
  if (source &&
      ((number.isTemplated && (isDeduced || binding == Binding::Matches)) ||
       (isDeduced && isInHiddenText)))
    tie(target, source, value);
  else if (isDeduced)
    keep(target, Depth::Layout, Rule::Uneditable,
         "its type is deduced from a value", at);
  if (number.load && isa<MemberExpr>(number.load->IgnoreParenImpCasts()))
    anchor(HeldValue::Kind::Variable, number.shape, at);
  bool converts =
      binding == Binding::Converts || (isDeduced && isInHiddenText) ||
      (binding == Binding::Braces && source && form == Form::Double);
  settle(number, {converts, use, target, 0,
                  isDeduced || binding == Binding::Chooses ? 0 : target});
  noteStored(target, number, value);
  if (!isWide(form) || isDeduced)
    return;
  bool isConstant = !value->isValueDependent() && value->isEvaluatable(context);
  bool isSmall =
      form == Form::Double
          ? gpurw::getWritten(value)->getType()->isSpecificBuiltinType(
                BuiltinType::Float)
          : fits(value, form == Form::Signed, context);
  if (form != Form::Double && !isSmall)
    repair(Repair::Kind::Check, target, value, source);
  else if (binding == Binding::Matches ||
           (binding == Binding::Braces && !isConstant &&
            context.getTypeSize(gpurw::getWritten(value)->getType()) == 64))
    repair(Repair::Kind::Narrow, target, value, source);
}

void Surveyor::store(Shape target, QualType type, const Expr *value,
                     Binding binding, SourceLocation at, Access::Kind use) {
  if (!type->isArithmeticType() && !type->isEnumeralType())
    return tie(target, getObject(value), value);
  storeNumber(target, evaluateBound(value), value, binding, at, use);
}

void Surveyor::initializeList(Shape target, QualType type,
                              ArrayRef<Expr *> values, Binding binding) {
  auto add = [&](Shape part, const Expr *value) {
    if (value)
      initialize(part, value->getType(), value, binding);
  };
  auto *record = type->getAsRecordDecl();
  QualType element;
  if (record && getForm(type, context) == Form::Record) {
    auto *derived = dyn_cast<CXXRecordDecl>(record);
    for (unsigned base = 0;
         derived && base < derived->getNumBases() && !values.empty(); ++base)
      discard(values.consume_front());
    for (const FieldDecl *field : record->fields()) {
      if (field->isUnnamedBitField() || values.empty())
        continue;
      const Expr *value = values.consume_front();
      if (record->isUnion())
        escape(value, "it is part of a union");
      else
        initialize(getDeclared(field), field->getType(), value, binding);
    }
  } else if (record && countLanes(type) == 0 &&
             getHolder(type, element) != Holder::InPlace) {
    for (const Expr *value : values)
      escape(value, "it is put into a library's '" + record->getName() + "'");
  } else {
    for (const Expr *value : values)
      add(target, value);
  }
}

void Surveyor::initialize(Shape target, QualType type, const Expr *value,
                          Binding binding) {
  const Expr *inner = getInner(value);
  if (isa<ImplicitValueInitExpr, CXXDefaultInitExpr, NoInitExpr>(inner))
    return;
  if (auto *list = dyn_cast<InitListExpr>(inner)) {
    if (list->isTransparent() &&
        (list->isGLValue() || list->getType()->isRecordType()))
      return initialize(target, type, list->getInit(0), binding);
    if (binding != Binding::Deduces)
      binding =
          context.getLangOpts().CPlusPlus ? Binding::Braces : Binding::Converts;
    return initializeList(target, list->getType(), list->inits(), binding);
  }
  if (auto *list = dyn_cast<CXXParenListInitExpr>(inner))
    return initializeList(target, list->getType(), list->getInitExprs(),
                          Binding::Converts);
  if (type->isReferenceType() && !isa<MaterializeTemporaryExpr>(inner))
    return tie(target, getObject(value), value);
  type = type.getNonReferenceType();
  SourceLocation at = initialized.isValid() ? initialized : value->getExprLoc();
  if (type->isArithmeticType())
    access(target, Access::Kind::Write, value->getExprLoc());
  store(target, type, value, binding, at);
}

/// Bytes that are read or written one by one have no other width.
void Surveyor::checkBytes(Shape shape, const Expr *place) {
  Form form = getForm(place->getType(), context);
  if ((form == Form::Unknown || form == Form::Other) &&
      shapes.getForm(shape) != Form::Other)
    keep(shape, Depth::Everything, Rule::BitPattern,
         "its bytes are accessed as '" +
             place->getType().getUnqualifiedType().getAsString() + "'",
         place->getExprLoc());
}

/// Whether `place` is another element for each value of `counter`, as `a[i]`
/// and `a[n * i + j].x` are.
static bool movesWith(const Expr *place, const Decl *counter) {
  place = place->IgnoreParenImpCasts();
  if (auto *member = dyn_cast<MemberExpr>(place))
    return isElement(member) && movesWith(member->getBase(), counter);
  if (auto *element = dyn_cast<ArraySubscriptExpr>(place))
    return movesWith(element->getIdx(), counter) ||
           movesWith(element->getBase(), counter);
  if (auto *op = dyn_cast<BinaryOperator>(place))
    return (op->getOpcode() == BO_Add || op->getOpcode() == BO_Mul) &&
           (movesWith(op->getLHS(), counter) ||
            movesWith(op->getRHS(), counter));
  auto *reference = dyn_cast<DeclRefExpr>(place);
  return reference && reference->getDecl() == counter &&
         reference->getType()->isIntegerType();
}

void Surveyor::noteWrite(Shape target, const Expr *place, SourceLocation at) {
  size_t before = program.accesses.size();
  access(target, Access::Kind::Write, at);
  // With several loops, as in `a[i + j]`, two rounds could still meet.
  if (program.accesses.size() > before && frame.loops.size() == 1 &&
      isElement(place) && movesWith(place, frame.loops.front()))
    program.accesses.back().isRepeated = false;
}

/// The rules take the elements of an array to be of order one.
void Surveyor::noteExtreme(Shape element, const Number &number,
                           const Expr *value) {
  if (shapes.getForm(element) == Form::Double &&
      std::abs(2 * number.scale) > largestFloatScale)
    program.taints.push_back({element, Rule::Magnitude,
                              "the host stores a constant whose square is "
                              "outside the range of float",
                              locate(value), frame.id});
}

/// A variable that the host steps on by other variables, as in `t += dt`.
void Surveyor::noteClock(Shape target, const Expr *place, const Number &step) {
  if (shapes.getForm(target) == Form::Double && !step.readsElements &&
      isa<DeclRefExpr, MemberExpr>(place->IgnoreParens()) && !isElement(place))
    program.taints.push_back(
        {target, Rule::RunningTotal,
         "it carries a clock or a total that the host adds to", locate(place),
         frame.id});
}

Shape Surveyor::update(const Expr *op, const Expr *target, const Expr *value) {
  Shape shape = getObject(target);
  QualType type = target->getType();
  if (type->isPointerType())
    return getMoved(shape, type, value, op->getExprLoc());
  auto *binary = dyn_cast<BinaryOperator>(op);
  Number old = load(shape, target);
  Number step;
  if (value) {
    step = evaluate(value);
    anchor(HeldValue::Kind::SecondOperand, step.shape, op->getExprLoc());
    bool converts = type->isFloatingType() ||
                    (isWide(getForm(type, context)) &&
                     context.hasSameUnqualifiedType(
                         type, gpurw::getWritten(value)->getType()));
    // The check computes in 64 bits, so only a template's integers are in
    // danger.
    settle(step, {converts && !binary->isShiftAssignOp()});
  }
  anchor(HeldValue::Kind::FirstOperand, shape, op->getExprLoc());
  if (old.isTemplated && type->isFloatingType())
    access(shape, Access::Kind::TemplateArithmetic, op->getExprLoc());
  access(shape, Access::Kind::Read, op->getExprLoc());
  noteWrite(shape, target, op->getExprLoc());
  if (!binary || binary->getOpcode() == BO_AddAssign ||
      binary->getOpcode() == BO_SubAssign)
    noteClock(shape, target, step);
  if (!type->isIntegerType())
    return shape;
  Number result = step;
  result.origins.push_back(shape);
  result.count = binary ? combineCounts(binary, old.count, step.count) : 0;
  if (binary)
    judgeIntegers(binary, old, step, result);
  noteStored(shape, result, op);
  if (isWide(shapes.getForm(shape)))
    repair(Repair::Kind::CheckUpdate, shape, target);
  return shape;
}

Shape Surveyor::assign(const BinaryOperator *op) {
  const Expr *target = op->getLHS();
  if (op->isCompoundAssignmentOp())
    return update(op, target, op->getRHS());
  Shape shape = getObject(target);
  if (!target->getType()->isPointerType()) {
    checkBytes(shape, target);
    noteWrite(shape, target, op->getExprLoc());
  }
  if (!target->getType()->isArithmeticType()) {
    store(shape, target->getType(), op->getRHS(), Binding::Converts,
          op->getExprLoc());
    return shape;
  }
  Number number = evaluate(op->getRHS());
  if (isElement(target))
    noteExtreme(shape, number, op->getRHS());
  if (!number.load && llvm::is_contained(number.origins, shape))
    noteClock(shape, target, number);
  auto *variable = dyn_cast<DeclRefExpr>(target->IgnoreParens());
  storeNumber(
      shape, number, op->getRHS(), Binding::Converts,
      (variable ? variable->getDecl()->getLocation() : op->getExprLoc()),
      Access::Kind::Read);
  return shape;
}

} // namespace gpurw::storage
