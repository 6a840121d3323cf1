//===- Algorithms.cpp - Algorithms of the libraries -----------------------===//

#include "Surveyor.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace gpurw::storage {

bool isMap(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  return record && record->getName() == "mapped" && isWithin(record, "gpurw");
}

static SmallVector<const FunctionDecl *>
findCallOperators(const Expr *functor) {
  const Expr *named = functor->IgnoreImplicit()->IgnoreParenCasts();
  if (auto *reference = dyn_cast<DeclRefExpr>(named);
      reference && isa<FunctionDecl>(reference->getDecl()))
    return {cast<FunctionDecl>(reference->getDecl())};
  SmallVector<const FunctionDecl *> found;
  const CXXRecordDecl *record = functor->getType()->getAsCXXRecordDecl();
  if (!record || isLibrary(record))
    return found;
  for (const NamedDecl *member : record->lookup(
           record->getASTContext().DeclarationNames.getCXXOperatorName(
               OO_Call))) {
    if (auto *pattern = dyn_cast<FunctionTemplateDecl>(member))
      llvm::append_range(found, pattern->specializations());
    else if (auto *method = dyn_cast<FunctionDecl>(member))
      found.push_back(method);
  }
  return found;
}

/// Has the library call `functor` with an element of each input. A shape of
/// zero is some other value.
void Surveyor::bindFunctor(const Expr *functor, ArrayRef<Shape> inputs,
                           bool isKernel) {
  SmallVector<const FunctionDecl *> operators = findCallOperators(functor);
  SourceLocation at = functor->getExprLoc();
  if (functor->getType()->isRecordType() || operators.empty())
    discard(functor);
  // One such as `thrust::plus<double>` converts what it gets.
  auto *typed = dyn_cast_if_present<ClassTemplateSpecializationDecl>(
      functor->getType()->getAsRecordDecl());
  bool converts =
      typed && isLibrary(typed) &&
      typed->getTemplateArgs()[0].getKind() == TemplateArgument::Type &&
      typed->getTemplateArgs()[0].getAsType()->isArithmeticType();
  bool isOverloaded =
      operators.size() > 1 && !operators.front()->getPrimaryTemplate();
  for (Shape input : (operators.empty() && !converts) || isOverloaded
                         ? inputs
                         : ArrayRef<Shape>())
    keep(input, Depth::Spelling, Rule::Escape,
         "it is passed to a functor that is not followed", at);
  for (const FunctionDecl *function : operators) {
    FunctionId id = isLibrary(function) ? frame.id : getFunction(function);
    if (id != frame.id && isKernel &&
        (!context.getLangOpts().CUDA || function->hasAttr<CUDADeviceAttr>()))
      program.functions[id].isFunctor = true;
    for (auto [input, parameter] : llvm::zip(inputs, function->parameters())) {
      QualType type = parameter->getType();
      bool isValue = type.getNonReferenceType()->isArithmeticType() &&
                     (!type->isReferenceType() ||
                      type->getPointeeType().isConstQualified());
      if (!isValue || function->getPrimaryTemplate())
        shapes.tie(getDeclared(parameter),
                   input ? input
                         : getFixed(type, "it is also given other values", at),
                   locate(at));
      if (!input || !isValue)
        continue;
      anchor(HeldValue::Kind::Variable, input, parameter->getLocation());
      program.functions[id].isRepeated = true;
      program.accesses.push_back({input, id, locate(at), Access::Kind::Read});
      program.standIns.emplace_back(getDeclared(parameter), input);
    }
  }
}

void Surveyor::addMapped(Shape output, ArrayRef<Shape> inputs, const Expr *at) {
  keepIntegers(output, "a library's kernel fills it, unchecked",
               at->getExprLoc());
  program.anchors.push_back({HeldValue::Kind::Access, {}, output});
  steer(output, at->getExprLoc());
  for (Shape input : inputs)
    program.maps.push_back(
        {output, input, locate(at), frame.id, !frame.loops.empty()});
}

void Surveyor::addMapParts(const Expr *map, MapParts &parts) {
  Shape shape = getObject(map);
  bool isKnown = false;
  for (const auto &[result, own] : maps) {
    if (shapes.getGroup(result) != shapes.getGroup(shape))
      continue;
    isKnown = true;
    parts.hasUnknownInputs |= own.hasUnknownInputs;
    llvm::append_range(parts.inputs, own.inputs);
    llvm::append_range(parts.results, own.results);
  }
  parts.hasUnknownInputs |= !isKnown;
}

void Surveyor::receiveMap(Shape element, const Expr *map) {
  MapParts parts;
  addMapParts(map, parts);
  addMapped(element, parts.inputs, map);
  if (parts.hasUnknownInputs)
    keep(element, Depth::Layout, Rule::Escape,
         "it is assigned an expression that is more than a map of arrays",
         map->getExprLoc());
}

Shape Surveyor::addMap(const Call &call) {
  SmallVector<Shape> operands;
  MapParts parts;
  for (const Expr *argument : call.arguments.drop_front()) {
    QualType type = argument->getType();
    operands.push_back(isGpuArray(type) ? getElement(argument) : 0);
    if (operands.back()) {
      parts.inputs.push_back(operands.back());
    } else if (isMap(type)) {
      addMapParts(argument, parts);
    } else if (type->isArithmeticType()) {
      consume(argument, {});
    } else {
      escape(argument, "it is passed to 'map'", Depth::Spelling);
      parts.hasUnknownInputs = true;
    }
  }
  bindFunctor(call.arguments.front(), operands, /*isKernel=*/true);
  for (const FunctionDecl *function : findCallOperators(call.arguments.front()))
    if (!isLibrary(function))
      parts.results.push_back(getResult(function));
  maps.emplace_back(shapes.add(Form::Other), parts);
  return maps.back().first;
}

/// `transform`, `for_each` and the orderings, whose last argument is a functor.
Shape Surveyor::addTransform(const Call &call) {
  SmallVector<Shape> elements;
  for (const Expr *argument : call.arguments.drop_back())
    elements.push_back(getElement(argument));
  tie(elements[0], elements[1], call.expression);
  Shape output = call.name == "transform" ? elements.pop_back_val() : 0;
  // A comparison gets two of the same.
  if (output || call.name == "for_each")
    elements.erase(elements.begin());
  bool isThrust = isWithin(call.callee, "thrust");
  bindFunctor(call.arguments.back(), elements, isThrust);
  if (!output)
    return makeSequence(elements.front(), call.expression->getType());
  if (!isThrust)
    access(output, Access::Kind::Write, call.expression->getExprLoc());
  addMapped(output, elements, call.expression);
  return makeSequence(output, call.expression->getType());
}

/// The total has the type of its first value, so the elements are only read.
Shape Surveyor::addReduction(const Call &call) {
  Shape element = getElement(call.arguments[0]);
  tie(element, getElement(call.arguments[1]), call.expression);
  if (!isWithin(call.callee, "thrust"))
    access(element, Access::Kind::Read, call.expression->getExprLoc());
  bool transforms = call.name == "transform_reduce";
  if (transforms)
    bindFunctor(call.arguments[2], element, /*isKernel=*/true);
  Number first = consume(call.arguments[2 + transforms], {});
  keep(first.isTemplated ? first.shape : 0, Depth::Layout, Rule::RunningTotal,
       "it is the type of a total", call.expression->getExprLoc());
  // Thrust may combine two elements with each other.
  if (call.arguments.size() > 3U + transforms)
    bindFunctor(call.arguments.back(), {0, transforms ? 0 : element},
                isWithin(call.callee, "thrust"));
  return 0;
}

std::optional<Shape> Surveyor::callSequenceAlgorithm(const Call &call) {
  StringRef name = call.name;
  ArrayRef<const Expr *> arguments = call.arguments;
  size_t sequences = arguments
                         .take_while([](const Expr *argument) {
                           return isSequence(argument) &&
                                  !argument->getType()->isFunctionPointerType();
                         })
                         .size();
  QualType result = call.expression->getType();
  bool orders = isOneOf(
      name, {"sort", "stable_sort", "min_element", "max_element", "is_sorted"});
  if (sequences == 0)
    return std::nullopt;
  if (sequences + 1 == arguments.size() && sequences >= 2 &&
      (orders || name == "for_each" || (name == "transform" && sequences >= 3)))
    return addTransform(call);
  if (size_t first = name == "transform_reduce" ? 3 : 2;
      isOneOf(name, {"accumulate", "reduce", "transform_reduce"}) &&
      sequences == 2 && arguments.size() > first &&
      context.hasSameUnqualifiedType(arguments[first]->getType(), result) &&
      result->isArithmeticType() &&
      (name == "accumulate" || isWithin(call.callee, "thrust")))
    return addReduction(call);
  if (isOneOf(name, {"copy", "copy_n"}) && arguments.size() == 3 &&
      isSequence(arguments[2])) {
    Shape from = getElement(arguments[0]);
    Shape to = getElement(arguments[2]);
    tieSequences({call.expression, call.callee, nullptr, arguments.slice(1, 1)},
                 from);
    copySequence(to, getElementType(arguments[2]), from, arguments[0]);
    return makeSequence(to, result);
  }
  Shape element = shapes.add(Form::Unknown);
  if (isOneOf(name, {"fill", "fill_n", "uninitialized_fill"}) &&
      arguments.size() == 3) {
    tie(element, getElement(arguments[0]), call.expression);
    fill({call.expression, call.callee, nullptr, arguments.drop_front()},
         element, getElementType(arguments[0]));
    return makeSequence(element, result);
  }
  if (name == "sequence" && sequences == 2 && arguments.size() == 2 &&
      tieSequences(call, element)) {
    keepIntegers(element, "'sequence' fills it, unchecked",
                 call.expression->getExprLoc());
    return 0;
  }
  bool onlyMoves =
      isOneOf(name,
              {"begin", "end", "cbegin", "cend", "data", "size", "next", "prev",
               "distance", "advance", "reverse", "rotate", "swap_ranges",
               "raw_pointer_cast", "device_pointer_cast", "device_free"}) ||
      name.starts_with("operator");
  if ((!orders && !onlyMoves) || !tieSequences(call, element))
    return std::nullopt;
  return makeSequence(element, result);
}

Shape Surveyor::addSmartAllocation(const Call &call) {
  Shape element =
      getWrittenHere(getWrittenArguments(call).front().getTypeSourceInfo());
  if (!getWrittenArguments(call)
           .front()
           .getArgument()
           .getAsType()
           ->isArrayType() &&
      call.name != "device_malloc" && !call.arguments.empty())
    keepIntegers(element, "'" + call.name + "' fills it, unchecked",
                 call.expression->getExprLoc());
  for (const Expr *argument : call.arguments)
    if (argument->getType()->isArithmeticType())
      consume(argument, {});
    else
      escape(argument, "it is passed to '" + call.name + "'", Depth::Spelling);
  return shapes.addPointer(element);
}

/// Only `map` and a whole `sum` are followed.
std::optional<Shape> Surveyor::callArrayFunction(const Call &call) {
  QualType result = call.expression->getType();
  if (call.name == "map")
    return addMap(call);
  if (call.name == "sum" && call.arguments.size() == 1 &&
      isGpuArray(call.arguments.front()->getType())) {
    Shape element = getElement(call.arguments.front());
    // Integers are added up in 64 bits, whatever their type.
    return shapes.getForm(element) == Form::Double ? element : 0;
  }
  if (isa<CXXConstructorDecl>(call.callee) && isMap(result) &&
      call.arguments.size() == 1)
    return getObject(call.arguments.front());
  // What a map gives to any other array may come back to its inputs.
  MapParts parts;
  for (const Expr *argument : call.arguments)
    if (isMap(argument->getType()) && !result->isArithmeticType())
      addMapParts(argument, parts);
  for (Shape input : parts.inputs)
    keep(input, Depth::Layout, Rule::Escape,
         "a map of it is passed to '" + call.name + "'",
         call.expression->getExprLoc());
  return std::nullopt;
}

std::optional<Shape> Surveyor::callAlgorithm(const Call &call) {
  StringRef name = call.name;
  if (isWithin(call.callee, "gpurw"))
    return callArrayFunction(call);
  if (call.object || isa<CXXConstructorDecl>(call.callee) ||
      (!isWithin(call.callee, "std") && !isWithin(call.callee, "thrust") &&
       !isWithin(call.callee, "__gnu_cxx")))
    return std::nullopt;
  if (isOneOf(name, {"move", "forward", "as_const"}) &&
      call.arguments.size() == 1)
    return getObject(call.arguments.front());
  if (name == "addressof")
    return shapes.addPointer(getObject(call.arguments.front()));
  if (name == "swap" && call.arguments.size() == 2) {
    Shape first = getObject(call.arguments[0]);
    tie(first, getObject(call.arguments[1]), call.expression);
    return 0;
  }
  if (isOneOf(name, {"make_unique", "make_shared", "device_malloc"}) &&
      getWrittenArguments(call).size() == 1)
    return addSmartAllocation(call);
  if (!getWrittenArguments(call).empty())
    return std::nullopt;
  // An execution policy comes first, and says nothing of types.
  Call rest = call;
  const RecordDecl *first =
      call.arguments.empty()
          ? nullptr
          : call.arguments.front()->getType()->getAsRecordDecl();
  if (first && first->getName().contains("execution_policy"))
    discard(rest.arguments.consume_front());
  return callSequenceAlgorithm(rest);
}

} // namespace gpurw::storage
