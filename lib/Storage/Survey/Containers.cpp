//===- Containers.cpp - Vectors, iterators and smart pointers -------------===//

#include "Surveyor.h"

using namespace clang;

namespace gpurw::storage {

bool isOneOf(StringRef name, std::initializer_list<StringRef> names) {
  return llvm::is_contained(names, name);
}

/// The type before it is converted to a library's base class.
static QualType getOwnType(const Expr *expression) {
  while (auto *conversion = dyn_cast<ImplicitCastExpr>(getInner(expression))) {
    if (!llvm::is_contained(
            {CK_NoOp, CK_DerivedToBase, CK_UncheckedDerivedToBase},
            conversion->getCastKind()))
      break;
    expression = conversion->getSubExpr();
  }
  return expression->getType();
}

static StringRef getName(QualType type) {
  return type->getAsRecordDecl() ? type->getAsRecordDecl()->getName() : "";
}

static bool isOwner(QualType type) {
  return getName(type).contains("vector") || getName(type) == "array";
}

bool isGpuArray(QualType type) {
  return getName(type) == "array" && isWithin(type->getAsRecordDecl(), "gpurw");
}

bool isSequence(const Expr *expression) {
  return isSequence(getOwnType(expression)) ||
         expression->getType()->isArrayType();
}

QualType getElementType(const Expr *sequence) {
  QualType type = getOwnType(sequence);
  for (QualType element;; type = element) {
    if (type->isPointerType() || type->isArrayType())
      return QualType(type->getPointeeOrArrayElementType(), 0);
    if (getHolder(type, element) != Holder::Wrapper)
      return element;
  }
}

Shape Surveyor::getElement(const Expr *sequence) {
  Shape shape = getObject(sequence);
  QualType element;
  return sequence->getType()->isArrayType() ||
                 getHolder(getOwnType(sequence), element) == Holder::InPlace
             ? shape
             : shapes.getTarget(shape);
}

/// The shape of a container, an iterator or a reference for `element`. Zero for
/// a count or a test.
Shape Surveyor::makeSequence(Shape element, QualType type) {
  QualType inner;
  if (getHolder(type, inner) == Holder::InPlace)
    return element;
  return isSequence(type) ? shapes.addPointer(element) : 0;
}

/// Stores the last argument that is written. The others are counts and
/// positions.
void Surveyor::fill(const Call &call, Shape element, QualType type) {
  ArrayRef<const Expr *> arguments =
      call.arguments.take_until(llvm::IsaPred<CXXDefaultArgExpr>);
  for (const Expr *argument : arguments.drop_back())
    if (isSequence(argument))
      tie(element, getElement(argument), argument);
    else
      discard(argument);
  if (type->isArithmeticType())
    access(element, Access::Kind::Write, call.expression->getExprLoc());
  if (type->isArithmeticType() &&
      !arguments.back()->getType()->isArithmeticType())
    escape(element, "it is filled from an object",
           call.expression->getExprLoc());
  if (Expr::EvalResult constant;
      type->isFloatingType() && !arguments.back()->isValueDependent() &&
      arguments.back()->IgnoreImplicit()->EvaluateAsRValue(constant, context)) {
    Number number;
    number.scale = getScale(constant.Val);
    noteExtreme(element, number, arguments.back());
  }
  store(element, arguments.back()->getType(), arguments.back(),
        Binding::Converts, call.expression->getExprLoc());
}

void Surveyor::copySequence(Shape to, QualType toType, Shape from,
                            const Expr *source) {
  QualType fromType = getElementType(source);
  if (context.hasSameUnqualifiedType(toType, fromType)) {
    program.transfers.push_back(
        {Transfer::Kind::Native, to, from, locate(source)});
    return;
  }
  access(from, Access::Kind::Read, source->getExprLoc());
  access(to, Access::Kind::Write, source->getExprLoc());
  keepIntegers(to, "a library converts other values into it, unchecked",
               source->getExprLoc());
}

/// A constructor, `operator=`, `assign` or `insert`.
bool Surveyor::giveContents(const Call &call, Shape element, QualType type) {
  QualType elementType;
  getHolder(type, elementType);
  ArrayRef<const Expr *> arguments =
      call.arguments.take_until(llvm::IsaPred<CXXDefaultArgExpr>);
  if (arguments.empty())
    return true;
  const Expr *last = arguments.back();
  bool isElement =
      context.hasSameUnqualifiedType(last->getType(), elementType) ||
      last->getType()->isArithmeticType();
  if (getName(last->getType()) == "mapped") {
    receiveMap(element, last);
  } else if (isOwner(type) && isElement &&
             (arguments.size() > 1 || call.name == "fill")) {
    fill(call, element, elementType);
  } else if (isGpuArray(type) && isSequence(last) &&
             !context.hasSameUnqualifiedType(getElementType(last),
                                             elementType)) {
    return false;
  } else if (isGpuArray(type) && getName(last->getType()) == "vector") {
    for (const Expr *extents : arguments.drop_back())
      discard(extents);
    Shape from = getElement(last);
    Text where = findText(last);
    if (where && !isParameterHere(element) && !isParameterHere(from) &&
        !isa<InitListExpr, CXXConstructExpr>(last->IgnoreImplicit()))
      program.transfers.push_back({Transfer::Kind::Upload, element, from,
                                   locate(last), where, "", /*isUpload=*/true});
    else
      tie(element, from, last);
  } else if (isOwner(type) && isSequence(last) &&
             getName(last->getType()) != "initializer_list" &&
             !context.hasSameUnqualifiedType(type, getOwnType(last))) {
    Shape from = getElement(last);
    for (auto [index, argument] : llvm::enumerate(arguments.drop_back()))
      tie(index + 2 == arguments.size() ? from : element, getElement(argument),
          argument);
    copySequence(element, elementType, from, last);
  } else {
    return tieSequences(call, element);
  }
  return true;
}

/// Fails, having done nothing, if an argument is more than a sequence or a
/// count.
bool Surveyor::tieSequences(const Call &call, Shape element) {
  ArrayRef<const Expr *> arguments =
      call.arguments.take_until(llvm::IsaPred<CXXDefaultArgExpr>);
  if (!llvm::all_of(arguments, [](const Expr *argument) {
        return isSequence(argument) || argument->getType()->isIntegerType() ||
               argument->getType()->isNullPtrType();
      }))
    return false;
  for (const Expr *argument : arguments) {
    if (isSequence(argument))
      tie(element, getElement(argument), argument);
    else if (argument->isGLValue() && argument->getType()->isIntegerType())
      consume(argument, {/*converts=*/true});
    else
      discard(argument);
  }
  return true;
}

/// Thrust's stand-in for an element on the device.
Shape Surveyor::callReference(const Call &call, Shape element) {
  SourceLocation at = call.expression->getExprLoc();
  if (isa<CXXConversionDecl>(call.callee))
    return element;
  if (call.name == "operator=" &&
      call.arguments.front()->getType()->isArithmeticType()) {
    fill(call, element, call.arguments.front()->getType());
    return element;
  }
  if (call.name == "operator&")
    return shapes.addPointer(element);
  if (call.name != "operator=")
    keep(element, Depth::Layout, Rule::HostUse,
         "the host computes with it through '" + call.name + "'", at);
  for (const Expr *argument : call.arguments)
    if (argument->getType()->isArithmeticType()) {
      Number number = evaluateBound(argument);
      settle(number, {});
    } else {
      tie(element, getObject(argument), argument);
    }
  return element;
}

std::optional<Shape> Surveyor::callMember(const Call &call, Shape element,
                                          QualType type) {
  StringRef name = call.name;
  QualType result = call.expression->getType();
  QualType elementType;
  getHolder(type, elementType);
  if (getName(type) == "device_reference")
    return callReference(call, element);
  if (isGpuArray(type) && isOneOf(name, {"shape", "rank", "extent"}))
    return tieSequences(call, element) ? std::optional<Shape>(0) : std::nullopt;
  // These are not what a smart pointer or a vector means by them.
  if (isGpuArray(type) && isOneOf(name, {"get", "data"}))
    return std::nullopt;
  if (isOneOf(name, {"operator[]", "at", "front", "back", "operator*"})) {
    program.indexed.push_back(
        {HeldValue::Kind::Access, locate(call.expression), element});
    return tieSequences(call, element) ? std::optional(element) : std::nullopt;
  }
  if (name == "to_vector") {
    Shape copy = getImplied(elementType);
    if (Text where = findText(call.expression);
        where && !isParameterHere(element))
      program.transfers.push_back(
          {Transfer::Kind::Download, copy, element, locate(call.expression),
           where, elementType.getCanonicalType().getAsString()});
    else
      tie(copy, element, call.expression);
    return shapes.addPointer(copy);
  }
  if (name == "emplace_back" && getForm(elementType, context) == Form::Record) {
    keepIntegers(element, "'emplace_back' fills it, unchecked",
                 call.expression->getExprLoc());
    for (const Expr *argument : call.arguments)
      if (argument->getType()->isArithmeticType())
        consume(argument, {});
      else
        escape(argument, "it is passed to 'emplace_back'", Depth::Spelling);
    return element;
  }
  if (isOneOf(name, {"push_back", "emplace_back"}) &&
      call.arguments.size() == 1 &&
      !(elementType->isRecordType() &&
        call.arguments.front()->getType()->isArithmeticType())) {
    fill(call, element, elementType);
    return element;
  }
  bool isDone = false;
  if (isOneOf(name, {"operator=", "assign", "insert", "resize", "fill"}))
    isDone = giveContents(call, element, type);
  else if (isOneOf(name, {"size",    "empty",         "capacity", "reserve",
                          "clear",   "shrink_to_fit", "pop_back", "get_device",
                          "data",    "begin",         "end",      "cbegin",
                          "cend",    "rbegin",        "rend",     "get",
                          "release", "reset",         "base",     "erase",
                          "swap",    "subspan",       "first",    "last"}) ||
           name.starts_with("operator") || name.starts_with("~"))
    isDone = tieSequences(call, element);
  return isDone ? std::optional(makeSequence(element, result)) : std::nullopt;
}

std::optional<Shape> Surveyor::callContainerFunction(const Call &call) {
  QualType result = call.expression->getType();
  QualType element;
  if (isa<CXXConstructorDecl>(call.callee)) {
    if (getHolder(result, element) == Holder::None)
      return std::nullopt;
    Shape shape = getImplied(result);
    bool isInPlace = getHolder(result, element) == Holder::InPlace;
    if (isInPlace && call.arguments.size() == 1 &&
        context.hasSameUnqualifiedType(call.arguments.front()->getType(),
                                       result))
      return getObject(call.arguments.front());
    return giveContents(call, isInPlace ? shape : shapes.getTarget(shape),
                        result)
               ? std::optional(shape)
               : std::nullopt;
  }
  QualType type = call.object ? getOwnType(call.object) : QualType();
  if (!call.object ||
      getHolder(type->isPointerType() ? type->getPointeeType() : type,
                element) == Holder::None)
    return std::nullopt;
  Shape self = getObject(call.object);
  if (type->isPointerType()) {
    self = shapes.getTarget(self);
    type = type->getPointeeType();
  }
  if (std::optional<Shape> shape = callMember(
          call,
          getHolder(type, element) == Holder::InPlace ? self
                                                      : shapes.getTarget(self),
          type))
    return shape;
  keep(self, Depth::Spelling, Rule::Escape, "its '" + call.name + "' is called",
       call.expression->getExprLoc());
  return callUnknown(
      {call.expression, call.callee, nullptr, call.arguments, call.name});
}

} // namespace gpurw::storage
