//===- Numbers.cpp - Arithmetic around stored values ----------------------===//

#include "../../Source/Syntax.h"
#include "Surveyor.h"
#include "llvm/Support/SaveAndRestore.h"
#include <cmath>

using namespace clang;

namespace gpurw::storage {

bool isElement(const Expr *place) {
  place = place->IgnoreParenImpCasts();
  if (auto *member = dyn_cast<MemberExpr>(place))
    return isElement(member->getBase());
  return isa<ArraySubscriptExpr, CallExpr>(place);
}

double getScale(const APValue &value) {
  double size = 0;
  if (value.isInt())
    size = value.getInt().roundToDouble(value.getInt().isSigned());
  else if (value.isFloat() &&
           llvm::APFloat::getSizeInBits(value.getFloat().getSemantics()) <= 64)
    size = value.getFloat().convertToDouble();
  // Zero, infinity and NaN are the same in float.
  return std::isfinite(size) && size != 0 ? std::log2(std::abs(size)) : 0;
}

/// For an integer that is known to be small.
static void forgetWidth(Number &number) {
  number.origins.clear();
  number.taint = {};
  number.scale = 0;
}

CountId Surveyor::addCount(Count count) {
  program.counts.push_back(std::move(count));
  return program.counts.size() - 1;
}

void Surveyor::useCount(CountId count, CountUse::Kind kind, const Expr *at) {
  if (count && program.counts[count].kind != Count::Kind::Zero)
    program.countUses.push_back({kind, count, locate(at)});
}

void Surveyor::useBytes(const Expr *expression, CountUse::Kind kind,
                        Shape memory, Shape otherMemory) {
  Number number = take(expression, {/*converts=*/true});
  program.countUses.push_back({kind, number.count, locate(expression), memory,
                               findText(expression), otherMemory});
}

Number Surveyor::load(Shape shape, const Expr *place) {
  Number number;
  checkBytes(shape, place);
  number.readsElements = isElement(place);
  if (shape && place->getType()->isIntegerType())
    number.count = addCount({Count::Kind::Stored, shape});
  if (auto *reference = dyn_cast<DeclRefExpr>(place->IgnoreParens()))
    if (auto *constant = dyn_cast<VarDecl>(reference->getDecl());
        constant && constant->getType().isConstQualified() &&
        !isa<ParmVarDecl>(constant) && constant->hasInit() &&
        !constant->getInit()->isValueDependent() && constant->evaluateValue())
      number.scale = getScale(*constant->evaluateValue());
  if (!isWide(getForm(place->getType(), context)) ||
      !isWide(shapes.getForm(shape)))
    return number;
  number.shape = shape;
  number.load = place;
  number.isTemplated = isParameterHere(shape);
  number.origins.push_back(shape);
  return number;
}

void Surveyor::settle(Number &number, const Use &use) {
  const Expr *place = std::exchange(number.load, nullptr);
  if (!place)
    return;
  access(number.shape, use.access, place->getExprLoc(), use.destination);
  if (use.converts || (number.isTemplated &&
                       (use.notWith || place->getType()->isFloatingType())))
    return;
  repair(Repair::Kind::Widen, number.shape, place, use.notWith);
  program.repairs.back().onlyWith = use.onlyWith;
}

Number Surveyor::take(const Expr *expression, const Use &use) {
  Number number = evaluate(expression);
  settle(number, use);
  return number;
}

Number Surveyor::consume(const Expr *expression, const Use &use) {
  Number number = take(expression, use);
  useCount(number.count,
           use.access == Access::Kind::Look ? CountUse::Kind::Shown
                                            : CountUse::Kind::Other,
           expression);
  return number;
}

/// With `promotes`, one wide operand is enough to keep the operation wide.
Number Surveyor::combine(const Expr *op, MutableArrayRef<Number> operands,
                         ArrayRef<const Expr *> expressions, bool promotes) {
  auto isWideOperand = [&](size_t index) {
    QualType type = gpurw::getWritten(expressions[index])->getType();
    return isWide(getForm(type, context)) &&
           context.hasSameUnqualifiedType(type,
                                          expressions[index]->getType()) &&
           !operands[index].isTemplated;
  };
  Number result;
  bool hasWideOperand = false;
  for (size_t index = 0; index < operands.size(); ++index)
    hasWideOperand |=
        isWideOperand(index) && expressions[index]->getType()->isFloatingType();
  for (auto [index, operand] : llvm::enumerate(operands)) {
    anchor(HeldValue::getOperand(index), operand.shape, op->getExprLoc());
    Use use;
    if (promotes && isWideOperand(1 - index)) {
      use.onlyWith = index == 0 && operands[1].load ? operands[1].shape : 0;
      use.converts = !use.onlyWith;
    }
    // An integer becomes the same floating-point value from either width.
    use.converts |= promotes &&
                    expressions[index]->getType()->isFloatingType() &&
                    shapes.getForm(operand.shape) != Form::Double;
    settle(operand, use);
    result.readsElements |= operand.readsElements;
    if (!operand.isTemplated || (hasWideOperand && promotes) ||
        shapes.getForm(operand.shape) != Form::Double)
      continue;
    anchor(HeldValue::Kind::Operation, operand.shape, op->getExprLoc());
    access(operand.shape, Access::Kind::TemplateArithmetic, op->getExprLoc());
    tie(result.shape, operand.shape, op);
    if (op->getType()->isSpecificBuiltinType(BuiltinType::Double) &&
        !hasWideOperand) {
      result.shape = operand.shape;
      result.isTemplated = true;
    }
  }
  return result;
}

CountId Surveyor::combineCounts(const BinaryOperator *op, CountId left,
                                CountId right) {
  using enum Count::Kind;
  BinaryOperatorKind opcode =
      op->isCompoundAssignmentOp()
          ? BinaryOperator::getOpForCompoundAssignment(op->getOpcode())
          : op->getOpcode();
  if (!left && !right)
    return 0;
  if (op->getType()->isIntegerType() &&
      llvm::is_contained({BO_Mul, BO_Add, BO_Sub, BO_Div}, opcode)) {
    if (opcode == BO_Div && right)
      program.countUses.push_back(
          {CountUse::Kind::Ratio, left, locate(op), 0, {}, 0, right});
    return addCount({opcode == BO_Mul   ? Product
                     : opcode == BO_Div ? Quotient
                                        : Sum,
                     0, left, right});
  }
  if (op->isRelationalOp())
    program.countUses.push_back(
        {CountUse::Kind::Compared, left, locate(op), 0, {}, 0, right});
  else
    for (CountId count : {left, right})
      useCount(count, CountUse::Kind::Other, op);
  return 0;
}

void Surveyor::judgeIntegers(const BinaryOperator *op, const Number &left,
                             const Number &right, Number &result) {
  BinaryOperatorKind opcode =
      op->isCompoundAssignmentOp()
          ? BinaryOperator::getOpForCompoundAssignment(op->getOpcode())
          : op->getOpcode();
  bool isLong = context.getTypeSize(op->getType()) >= 64;
  // The scale of a shift's distance is its logarithm, and zero if it is
  // unknown.
  bool isFarShift = BinaryOperator::isShiftOp(opcode) &&
                    (right.scale >= 4 || !op->getRHS()->isEvaluatable(context));
  bool mixesBits =
      opcode == BO_Xor || opcode == BO_Or || isFarShift ||
      (opcode == BO_And && std::max(left.scale, right.scale) >= 32);
  bool isBounded = opcode == BO_Rem || opcode == BO_And || opcode == BO_Shr;
  if (isLong && mixesBits) {
    for (Shape origin : left.origins)
      if (origin == left.shape)
        program.taints.push_back(
            {origin, Rule::IntegerRange,
             "it is a pattern of 64 bits, such as a hash or a mask",
             locate(op)});
  }
  if (!isLong || (isBounded && right.scale < 31 && opcode != BO_Shr)) {
    return forgetWidth(result);
  }
  result.hasProduct = left.hasProduct || right.hasProduct || opcode == BO_Mul ||
                      opcode == BO_Shl;
  result.taint = left.taint.empty() ? right.taint : left.taint;
  if (mixesBits || (opcode == BO_Rem && right.scale >= 31))
    result.taint = "it is a pattern of 64 bits, such as a hash or a mask";
}

/// A marker that float cannot hold, or an exact check of results, would no
/// longer match.
void Surveyor::noteEquality(const BinaryOperator *op,
                            ArrayRef<Number> operands) {
  for (const Expr *side : {op->getLHS(), op->getRHS()})
    if (llvm::APFloat value(0.0);
        !side->isValueDependent() && side->EvaluateAsFloat(value, context)) {
      bool losesDigits = false;
      value.convert(llvm::APFloat::IEEEsingle(),
                    llvm::APFloat::rmNearestTiesToEven, &losesDigits);
      if (!losesDigits)
        return;
    }
  // `x != x` only asks for NaN.
  if (Expr::isSameComparisonOperand(op->getLHS(), op->getRHS()))
    return;
  for (const Number &operand : operands)
    for (Shape origin : operand.origins)
      if (shapes.getForm(origin) == Form::Double)
        program.taints.push_back({origin, Rule::Convergence,
                                  "the host tests it for equality", locate(op),
                                  frame.id, /*goesBack=*/true});
}

Number Surveyor::evaluateBinary(const BinaryOperator *op) {
  if (op->isAssignmentOp())
    return load(assign(op), op);
  if (op->isCommaOp()) {
    discard(op->getLHS());
    Number number = take(op->getRHS(), {});
    number.shape = number.isTemplated ? number.shape : 0;
    return number;
  }
  if (op->isLogicalOp() || !op->getLHS()->getType()->isArithmeticType() ||
      !op->getRHS()->getType()->isArithmeticType()) {
    if (op->isLogicalOp() || !op->getLHS()->getType()->isPointerType() ||
        !op->getRHS()->getType()->isPointerType()) {
      discard(op->getLHS());
      discard(op->getRHS());
      return {};
    }
    Shape pointer = getObject(op->getLHS());
    tie(pointer, getObject(op->getRHS()), op);
    if (op->isAdditiveOp())
      getMoved(pointer, op->getLHS()->getType(), nullptr, op->getExprLoc());
    return {};
  }
  Number operands[] = {evaluate(op->getLHS()), evaluate(op->getRHS())};
  const auto &[left, right] = operands;
  Number result =
      combine(op, operands, {op->getLHS(), op->getRHS()}, !op->isShiftOp());
  result.count = combineCounts(op, left.count, right.count);
  if (op->isEqualityOp() && op->getLHS()->getType()->isFloatingType())
    noteEquality(op, operands);
  if (op->isComparisonOp())
    return result;
  if (op->isAdditiveOp() || op->getType()->isIntegerType())
    for (const Number &operand : operands)
      llvm::append_range(result.origins,
                         ArrayRef(operand.origins).take_front(8));
  if (op->getOpcode() == BO_Mul || op->getOpcode() == BO_Div)
    result.scale =
        left.scale + (op->getOpcode() == BO_Mul ? right.scale : -right.scale);
  else
    result.scale = std::max(left.scale, right.scale);
  if (op->getType()->isIntegerType())
    judgeIntegers(op, left, right, result);
  return result;
}

Number Surveyor::evaluateUnary(const UnaryOperator *op) {
  const Expr *operand = op->getSubExpr();
  if (op->isIncrementDecrementOp())
    return load(update(op, operand, nullptr), op);
  if (op->getOpcode() == UO_LNot || !operand->getType()->isArithmeticType() ||
      operand->isGLValue()) {
    discard(operand);
    return {};
  }
  Number number = evaluate(operand);
  // A float's sign flips exactly, so its cast can wait.
  if (op->getType()->isFloatingType() && number.load) {
    anchor(HeldValue::Kind::Access, number.shape, number.load->getExprLoc());
    number.load = op;
    return number;
  }
  settle(number, {});
  number.shape = number.isTemplated ? number.shape : 0;
  if (op->getOpcode() == UO_Not)
    number.taint = "it is a pattern of 64 bits, such as a hash or a mask";
  return number;
}

Number Surveyor::evaluateCast(const CastExpr *conversion) {
  const Expr *operand = conversion->getSubExpr();
  auto *written = dyn_cast<ExplicitCastExpr>(conversion);
  Number number;
  if (conversion->getCastKind() == CK_LValueToRValue) {
    number = load(getObject(operand), operand);
  } else if (conversion->getCastKind() == CK_PointerToBoolean) {
    discard(operand);
  } else if (operand->isGLValue() || !(operand->getType()->isArithmeticType() ||
                                       operand->getType()->isEnumeralType())) {
    keep(getObject(operand), Depth::Everything,
         operand->getType()->isPointerType() ? Rule::Escape : Rule::BitPattern,
         operand->getType()->isPointerType()
             ? "its address is turned into an integer"
             : "its bits are taken for another type",
         operand->getExprLoc());
    number.taint = "it holds an address or a pattern of bits";
  } else {
    number = evaluate(operand);
  }
  if (!conversion->getType()->isIntegerType())
    useCount(std::exchange(number.count, 0), CountUse::Kind::Shown, conversion);
  else if (context.getTypeSize(conversion->getType()) < 64)
    forgetWidth(number);
  if (!written)
    return number;
  settle(number, {/*converts=*/true});
  number.shape = 0;
  number.isTemplated = false;
  if (Shape shape = getWrittenHere(written->getTypeInfoAsWritten());
      isWide(shapes.getForm(shape))) {
    number.isTemplated = isParameterHere(shape);
    number.shape = number.isTemplated ? shape : 0;
    if (number.isTemplated)
      keepIntegers(shape,
                   "a value is cast to its type, which no check could follow",
                   conversion->getExprLoc());
    // This is a type that follows a buffer's, as `decltype` does, or that a
    // macro also gives to one.
    else if (!context.hasSameUnqualifiedType(written->getTypeAsWritten(),
                                             conversion->getType()) ||
             !isa<BuiltinType, TypedefType>(written->getTypeAsWritten()) ||
             written->getBeginLoc().isMacroID())
      keep(shape, Depth::Layout, Rule::Uneditable,
           "a cast of a value has its type too", conversion->getExprLoc());
  }
  return number;
}

Number Surveyor::evaluateSize(const UnaryExprOrTypeTraitExpr *size) {
  Shape shape = 0;
  if (size->isArgumentType()) {
    llvm::SaveAndRestore measuring(isMeasuring, true);
    shape = getWrittenHere(size->getArgumentTypeInfo());
  } else {
    shape = getTypeOf(size->getArgumentExpr());
  }
  Number number;
  if (Form form = shapes.getForm(shape);
      size->getKind() == UETT_SizeOf && (isWide(form) || form == Form::Record))
    number.count = addCount({Count::Kind::Size, shape});
  return number;
}

Number Surveyor::evaluateChoice(const ConditionalOperator *choice) {
  addCondition(choice);
  Number arms[] = {evaluate(choice->getTrueExpr()),
                   evaluate(choice->getFalseExpr())};
  for (auto [arm, value] : llvm::zip(
           arms, std::array{choice->getTrueExpr(), choice->getFalseExpr()}))
    if (Expr::EvalResult constant; !value->isValueDependent() &&
                                   value->getType()->isIntegerType() &&
                                   value->EvaluateAsInt(constant, context))
      arm.scale = getScale(constant.Val);
  Number result =
      combine(choice, arms, {choice->getTrueExpr(), choice->getFalseExpr()},
              /*promotes=*/true);
  for (const Number &arm : arms) {
    llvm::append_range(result.origins, ArrayRef(arm.origins).take_front(8));
    result.scale =
        std::abs(arm.scale) > std::abs(result.scale) ? arm.scale : result.scale;
    result.taint = arm.taint.empty() ? result.taint : arm.taint;
  }
  if (arms[0].count || arms[1].count)
    result.count =
        addCount({Count::Kind::Either, 0, arms[0].count, arms[1].count});
  return result;
}

Number Surveyor::evaluate(const Expr *expression) {
  expression = getInner(expression);
  Number number;
  if (expression->isGLValue())
    return load(getObject(expression), expression);
  if (auto *conversion = dyn_cast<CastExpr>(expression))
    return evaluateCast(conversion);
  if (auto *op = dyn_cast<BinaryOperator>(expression))
    return evaluateBinary(op);
  if (auto *op = dyn_cast<UnaryOperator>(expression))
    return evaluateUnary(op);
  if (auto *invocation = dyn_cast<CallExpr>(expression))
    return evaluateCall(invocation);
  if (auto *choice = dyn_cast<ConditionalOperator>(expression))
    return evaluateChoice(choice);
  if (auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expression))
    return evaluateSize(size);
  if (auto *member = dyn_cast<MemberExpr>(expression))
    return load(getMember(member), member);
  if (auto *list = dyn_cast<InitListExpr>(expression);
      list && list->getNumInits() == 1)
    return evaluate(list->getInit(0));
  if (auto *offset = dyn_cast<OffsetOfExpr>(expression)) {
    keep(getWrittenHere(offset->getTypeSourceInfo()), Depth::Layout,
         Rule::ByteCount, "'offsetof' measures it", offset->getBeginLoc());
  } else if (auto *real = dyn_cast<FloatingLiteral>(expression)) {
    number.scale = getScale(APValue(real->getValue()));
  } else if (auto *integer = dyn_cast<IntegerLiteral>(expression)) {
    uint64_t value = integer->getValue().getLimitedValue();
    number.scale = getScale(APValue(llvm::APSInt(integer->getValue())));
    if (value == 0)
      number.count = addCount({Count::Kind::Zero});
    else if ((value == 8 || value == 16 || value == 32) &&
             !sources.isMacroBodyExpansion(integer->getLocation()))
      number.count =
          addCount({Count::Kind::Literal, 0, 0, 0, static_cast<unsigned>(value),
                    findText(integer->getSourceRange())});
  } else if (auto *trait = dyn_cast<TypeTraitExpr>(expression)) {
    for (const TypeSourceInfo *type : trait->getArgs())
      keepInspected(type);
  } else if (!expression->children().empty() &&
             !isa<CXXNoexceptExpr>(expression)) {
    getUnknown(expression);
  }
  return number;
}

} // namespace gpurw::storage
